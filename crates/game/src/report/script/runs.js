// Compares the runs: in rows, or for two varied facts, in a heat map.

import { $, knobs, names, number, runs, share } from "./data.js";
import { group, look, make, offer, row, scale } from "./marks.js";

/** @import { Run } from "./data.js" */

/** The least gap of any run, unless all have the same. */
const gaps = runs.map((run) => run.gap ?? Infinity);
const leastGap = new Set(gaps).size > 1 ? Math.min(...gaps) : Infinity;

function drawRows() {
  const { track, axis } = scale(runs.flatMap((run) => run.players.map((player) => player.score)));
  const rows = runs.map(({ name, players, gap, plays, unfinished }) => {
    const figures = players.map(({ name, score }) => `${name} ${score?.texts[0] ?? "–"}`);
    if (players.length === 1) figures.push(`${share(players[0].wins, plays)} won`);
    if (unfinished) figures.push(`${share(unfinished, plays)} unfinished`);
    const tracks = players.map((player) => track(player.name, player.score));
    const button = row("button", name, tracks, figures.join(", "));
    if (gap === leastGap) button.firstElementChild?.append(" ", make("mark", {}, "most even"));
    return button;
  });
  /** @param {string} name */
  const key = (name) => make("span", { style: look(name) }, make("i", { class: "dot" }), " ", name);
  $("#legend").append(...names.map(key));
  $("#runs").append(...rows, axis);
  return rows;
}

/** @returns {[string, (run: Run) => number | null | undefined][]} What a heat map can show. */
function shades() {
  const measures = [...new Set(runs.flatMap((run) => run.measures.map((one) => one.name)))];
  /** @type {ReturnType<typeof shades>} */
  const all = names.length > 1 ? [["gap between the seats", (run) => run.gap]] : [];
  for (const name of names) {
    all.push([
      `mean score of ${name}`,
      (run) => run.players.find((it) => it.name === name)?.score?.mean,
    ]);
  }
  for (const name of measures) {
    all.push([
      `mean of ${name}`,
      (run) => run.measures.find((it) => it.name === name)?.value?.mean,
    ]);
  }
  all.push(["mean length", (run) => run.meanLength]);
  all.push(["share unfinished", (run) => run.unfinished / run.plays]);
  return all;
}

function drawMap() {
  const [[down, across], all] = [knobs, shades()];
  const cells = runs.map((run) => make("button", run.gap === leastGap ? { class: "even" } : {}));
  const heads = across.values.map((value) => make("th", { scope: "col" }, value));
  const rows = down.values.map((value, at) => {
    const own = cells.slice(at * heads.length, (at + 1) * heads.length);
    return make(
      "tr",
      {},
      make("th", { scope: "row" }, value),
      ...own.map((cell) => make("td", {}, cell)),
    );
  });
  $("#map").append(make("tr", {}, make("td", {}), ...heads), ...rows);
  $("#map-axes").textContent = `Down: ${down.name}. Across: ${across.name}. Darker is more.`;
  const menu = offer(
    "#shade",
    all.map((one) => one[0]),
  );
  const paint = () => {
    const values = runs.map((run) => all[menu.selectedIndex][1](run) ?? null);
    const known = values.filter((value) => value !== null);
    const [low, high] = [Math.min(...known), Math.max(...known)];
    for (const [at, value] of values.entries()) {
      const light = value === null ? 100 : 96 - (68 * (value - low)) / (high - low || 1);
      cells[at].style.background = `hsl(206 70% ${light}%)`;
      cells[at].style.color = light < 44 ? "#fff" : "#000";
      cells[at].textContent = number(
        value === null || Math.abs(value) >= 1000 ? value : Number(value.toPrecision(3)),
      );
      cells[at].setAttribute("aria-label", `${runs[at].name}: ${number(value)}`);
    }
  };
  menu.onchange = paint;
  paint();
  return cells;
}

/**
 * Gives the function that chooses a run.
 * @param {(at: number) => void} onChoice
 */
export function setUpRuns(onChoice) {
  const isMap = knobs.length === 2;
  $("#compare").hidden = runs.length < 2 || isMap;
  $("#heat").hidden = !isMap;
  for (const note of ["#even", "#map-even"]) $(note).hidden = leastGap === Infinity;
  if (isMap) return group(drawMap(), "aria-pressed", onChoice, knobs[1].values.length);
  return group(drawRows(), "aria-pressed", onChoice);
}
