// How a run was made, who won it, and how long its plays were.

import { $, bounds, counted, files, number, share, withShare } from "./data.js";
import { bar, define, histogram, label, look, make, row, scale } from "./marks.js";

/** @import { Run } from "./data.js" */

const MOST_BARS = 40;

/** @param {string} kind */
function manner(kind) {
  if (kind === "random") return "at random";
  if (kind === "policy") return "by a policy";
  return kind === "rules" ? "by the rules' script" : `by ${kind.replace(":", " with ")} trials`;
}

/** @param {Run} run */
export function showSummary(run) {
  define("#setup", [
    ...(files ? [["Files", files]] : []),
    ["Players", run.players.map(({ name, kind }) => `${name} ${manner(kind)}`).join("; ")],
    ["Seed", run.seed],
  ]);
  $("#run-name").textContent = run.name || "Summary";
  define("#summary", [
    [run.partial ? "Plays before it was stopped" : "Plays", number(run.plays)],
    ["Unfinished", withShare(run.unfinished, run.plays)],
    ["Draws", withShare(run.draws, run.plays)],
    [`Mean ${run.clock ?? "ticks"}`, number(run.meanLength)],
  ]);
  $("#verdict").replaceChildren(...run.verdict.map((line) => make("p", {}, line)));
}

/** @param {Run} run */
export function showPlayers({ players, plays, unfinished, deadEnds, ticks, draws }) {
  const { track, axis } = scale(players.map((player) => player.score));
  const scores = players.map(({ name, score }) =>
    row("div", name, [track(name, score)], score ? `${score.texts[0]} (${bounds(score)})` : "–"),
  );
  $("#scores").replaceChildren(...scores, axis);

  const losses = players.reduce((left, player) => left - player.wins, plays - unfinished - draws);
  const grey = "--mark: #8b95a3";
  const others = [
    { name: "losses", count: losses, style: grey },
    { name: "unfinished at a dead end", count: deadEnds, style: grey },
    { name: `unfinished after ${number(ticks)} ticks`, count: unfinished - deadEnds, style: grey },
  ];
  const results = [
    ...players.map(({ name, wins }) => ({ name: `${name} wins`, count: wins, style: look(name) })),
    ...(players.length > 1 ? [{ name: "draws", count: draws, style: grey }] : []),
    ...others.filter(({ count }) => count > 0),
  ];
  $("#results").replaceChildren(
    ...results.map(({ name, count, style }) =>
      row("div", name, [bar(count / (plays || 1), style)], withShare(count, plays)),
    ),
  );
}

/** @param {Run} run */
export function showLengths({ lengths, plays, clock }) {
  const [least, most] = [lengths[0]?.[0] ?? 0, lengths.at(-1)?.[0] ?? -1];
  const width = Math.ceil((most - least + 1) / MOST_BARS) || 1;
  const counts = Array(Math.ceil((most - least + 1) / width)).fill(0);
  for (const [ticks, count] of lengths) counts[Math.floor((ticks - least) / width)] += count;
  const readings = counts.map((count, at) => {
    const from = least + at * width;
    const ticks = width > 1 ? `${number(from)} to ${number(from + width - 1)}` : number(from);
    return `${clock ? `${clock} ${ticks}` : `${ticks} ticks`}: ${counted(count)} (${share(count, plays)})`;
  });
  histogram("#lengths", "#reading", counts, readings);
  label("#length-axis", counts.length ? [least, least + counts.length * width - 1] : []);
}
