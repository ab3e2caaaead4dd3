/**
 * @typedef {object} Estimate
 * @property {number} mean
 * @property {number | null} low
 * @property {number | null} high
 * @property {[string, string, string]} texts The three as they are shown.
 */

/**
 * @typedef {object} Move
 * @property {string} player
 * @property {string} move
 * @property {number} offered
 * @property {number} chosen
 * @property {number} plays
 * @property {number | null} mean
 * @property {Estimate | null} lead
 */

/**
 * @typedef {{name: string, kind: string, wins: number, score: Estimate | null}} Player
 * @typedef {object} Run
 * @property {string} name
 * @property {string} seed
 * @property {number} ticks
 * @property {number} plays
 * @property {number} unfinished
 * @property {number} deadEnds
 * @property {number} draws
 * @property {boolean} partial
 * @property {string[]} verdict
 * @property {number | null} gap How far the best seat is ahead of the worst.
 * @property {number | null} meanLength
 * @property {[number, number][]} lengths Each length, in order, with its plays.
 * @property {Player[]} players
 * @property {Move[]} moves
 */

const MOST_BARS = 40;
const MOST_MOVES = 500;
// These stay apart under every kind of colour blindness, and the shapes alternate too.
const COLOURS = ["#0b62a4", "#d97a00", "#00876c", "#b0559a", "#1b2430", "#56b4e9"];

/** @param {string} selector */
const $ = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {{title: string, files: string, runs: Run[]}} */
const { title, files, runs } = JSON.parse($("#data").textContent ?? "");
const names = [...new Set(runs.flatMap((run) => run.players.map((player) => player.name)))];
const view = { run: 0, column: 2, descending: true };
// Each spelling drops some of what people type differently: spaces, and then brackets and commas.
const SPELLINGS = [
  (/** @type {string} */ text) => text.toLowerCase().replace(/\s+/g, ""),
  (/** @type {string} */ text) => text.toLowerCase().replace(/[\s(),]+/g, " "),
];

/**
 * The one way in which text enters the page: strings become text nodes.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(string | Node)[]} children
 */
function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {number | null} value */
function number(value) {
  if (value === null) return "–";
  if (Math.abs(value) >= 1e16) return Number(value.toPrecision(4)).toExponential();
  const digits = Math.abs(value) < 1000 ? { maximumSignificantDigits: 4 } : {};
  return value.toLocaleString("en", { maximumFractionDigits: 0, ...digits });
}

/** @param {number} share */
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/**
 * A count as a percentage, with as many decimals as keep it from seeming all or none.
 * @param {number} count
 * @param {number} all
 */
function share(count, all) {
  const value = (100 * count) / (all || 1);
  let decimals = 1;
  while (count % (all || 1) && Number(value.toFixed(decimals)) % 100 === 0) decimals += 1;
  return `${value.toFixed(decimals)}%`;
}

/**
 * @param {number} count
 * @param {number} all
 */
const withShare = (count, all) => `${number(count)} (${share(count, all)})`;

/** @param {Estimate} estimate */
const bounds = ({ texts }) => `${texts[1]} to ${texts[2]}`;

/** @param {string} name */
function look(name) {
  const at = names.indexOf(name);
  return `--mark: ${COLOURS[at % COLOURS.length]}; --round: ${at % 2 ? "1px" : "50%"};`;
}

/**
 * A scale that holds 0 and the bounds of all these, with its axis.
 * @param {(Estimate | null)[]} estimates
 */
function scale(estimates) {
  let [least, most] = [0, 0];
  for (const one of estimates) {
    least = Math.min(least, one?.low ?? one?.mean ?? 0);
    most = Math.max(most, one?.high ?? one?.mean ?? 0);
  }
  /** @param {number} value */
  const place = (value) => (value - least) / (most - least || 1);
  /**
   * @param {string} name
   * @param {Estimate | null} score
   */
  const track = (name, score) => {
    const marks = make("span", { class: "track", style: look(name) });
    if (!score) return marks;
    const [low, high] = [place(score.low ?? least), place(score.high ?? most)];
    marks.append(
      make("i", { class: "zero", style: `left: ${percent(place(0))}` }),
      make("i", { class: "bounds", style: `left: ${percent(low)}; width: ${percent(high - low)}` }),
      make("i", { class: "dot", style: `left: ${percent(place(score.mean))}` }),
    );
    return marks;
  };
  const labels = [least, most].map((end) => make("span", {}, number(end)));
  return { track, axis: make("div", { class: "axis" }, ...labels) };
}

/**
 * @param {string} tag
 * @param {string} name
 * @param {Node[]} tracks
 * @param {string} figure
 */
function row(tag, name, tracks, figure) {
  const label = make("span", { class: "name" }, name);
  const words = make("span", { class: "figure" }, figure);
  return make(tag, { class: "row" }, label, make("span", {}, ...tracks), words);
}

/**
 * @param {number} width
 * @param {string} style
 */
function bar(width, style) {
  const fill = make("i", { class: "fill", style: `width: ${percent(width)}` });
  return make("span", { class: "track", style }, fill);
}

/**
 * Makes some buttons one stop for Tab, among which the arrow keys move.
 * @param {HTMLElement[]} buttons
 * @param {string} state The attribute that marks the chosen one.
 * @param {(at: number) => void} onChoice
 */
function group(buttons, state, onChoice) {
  /** @param {number} at */
  const choose = (at) => {
    for (const [other, button] of buttons.entries()) {
      button.tabIndex = other === at ? 0 : -1;
      button.setAttribute(state, String(other === at));
    }
    onChoice(at);
  };
  for (const [at, button] of buttons.entries()) {
    const [before, after, last] = [at - 1, at + 1, buttons.length - 1];
    /** @type {Record<string, number>} */
    const keys = { ArrowLeft: before, ArrowUp: before, ArrowRight: after, ArrowDown: after };
    Object.assign(keys, { Home: 0, End: last });
    button.addEventListener("click", () => choose(at));
    button.addEventListener("keydown", (event) => {
      const to = keys[event.key];
      if (!buttons[to]) return;
      event.preventDefault();
      buttons[to].focus();
      choose(to);
    });
  }
  return choose;
}

/**
 * @param {string} selector
 * @param {string[][]} pairs
 */
function define(selector, pairs) {
  $(selector).replaceChildren(
    ...pairs.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))),
  );
}

/** @param {string} kind */
function manner(kind) {
  if (kind === "random") return "at random";
  return kind === "rules" ? "by the rules' script" : `by ${kind.replace(":", " with ")} trials`;
}

/** @param {Run} run */
function showSummary(run) {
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
    ["Mean ticks", number(run.meanLength)],
  ]);
  $("#verdict").replaceChildren(...run.verdict.map((line) => make("p", {}, line)));
}

/** @param {Run} run */
function showPlayers({ players, plays, unfinished, deadEnds, ticks, draws }) {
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
function showLengths({ lengths, plays }) {
  const [least, most] = [lengths[0]?.[0] ?? 0, lengths.at(-1)?.[0] ?? -1];
  const width = Math.ceil((most - least + 1) / MOST_BARS) || 1;
  const counts = Array(Math.ceil((most - least + 1) / width)).fill(0);
  for (const [ticks, count] of lengths) counts[Math.floor((ticks - least) / width)] += count;
  const peak = Math.max(...counts);
  const readings = counts.map((count, at) => {
    const from = least + at * width;
    const ticks = width > 1 ? `${number(from)} to ${number(from + width - 1)}` : number(from);
    return `${ticks} ticks: ${number(count)} plays (${share(count, plays)})`;
  });
  const bars = counts.map((count, at) => {
    const fill = count ? `max(1px, ${percent(count / peak)})` : "0px";
    return make("button", { style: `--fill: ${fill}`, "aria-label": readings[at] });
  });
  const choose = group(bars, "aria-current", (at) => {
    $("#reading").textContent = readings[at] ?? "No play finished.";
  });
  for (const [at, one] of bars.entries()) one.addEventListener("mouseenter", () => choose(at));
  choose(counts.indexOf(peak));
  $("#lengths").replaceChildren(...bars);
  const ends = bars.length ? [least, least + bars.length * width - 1] : [];
  $("#length-axis").replaceChildren(...ends.map((end) => make("span", {}, number(end))));
}

/**
 * What each column sorts a move by. A lead counts for as much of it as is sure.
 * @param {Move} one
 */
function sortKeys({ player, move, lead, plays, mean, offered, chosen }) {
  const sure = lead && (view.descending ? lead.low : lead.high);
  return [player, move, sure, plays, mean, offered, chosen, chosen / offered];
}

function showMoves() {
  const { moves } = runs[view.run];
  const wanted = /** @type {HTMLInputElement} */ ($("#filter")).value.trim();
  const rows = moves.filter(({ player, move }) =>
    SPELLINGS.some((spelt) => spelt(`${player} ${move}`).includes(spelt(wanted))),
  );
  rows.sort((one, other) => {
    const [a, b] = [sortKeys(one)[view.column], sortKeys(other)[view.column]];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order =
      typeof a === "number" ? a - Number(b) : a.localeCompare(String(b), "en", { numeric: true });
    return view.descending ? -order : order;
  });
  const { track } = scale(moves.map((one) => one.lead));
  const shown = rows.slice(0, MOST_MOVES).map((one) => {
    const { player, move, lead, plays, mean, offered, chosen } = one;
    const words = lead ? [lead.texts[0], " ", make("small", {}, `(${bounds(lead)})`)] : ["–"];
    const figures = [...[plays, mean, offered, chosen].map(number), share(chosen, offered)];
    const cells = [player, move, ...figures].map((text) => make("td", {}, text));
    cells.splice(2, 0, make("td", {}, ...words, track(player, lead)));
    return make("tr", {}, ...cells);
  });
  $("#move-section").hidden = moves.length === 0;
  $("#moves tbody").replaceChildren(...shown);
  $(".scroll").scrollTop = 0;
  const counts = `${number(rows.length)} of ${number(moves.length)} moves`;
  $("#move-count").textContent =
    rows.length > MOST_MOVES ? `${counts}; the first ${MOST_MOVES} are shown` : counts;
}

function setUpMoves() {
  const titles = ["Player", "Move", "Lead", "Plays", "Mean", "Offered", "Chosen", "Share"];
  const heads = titles.map((text) => make("th", { scope: "col" }, make("button", {}, text)));
  heads[view.column].setAttribute("aria-sort", "descending");
  for (const [at, head] of heads.entries()) {
    head.addEventListener("click", () => {
      view.descending = view.column === at ? !view.descending : at > 1;
      view.column = at;
      for (const other of heads) other.removeAttribute("aria-sort");
      head.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
      showMoves();
    });
  }
  $("#moves thead tr").append(...heads);
  $("#filter").addEventListener("input", showMoves);
}

function setUpRuns() {
  const { track, axis } = scale(runs.flatMap((run) => run.players.map((player) => player.score)));
  const gaps = runs.map((run) => run.gap ?? Infinity);
  const least = new Set(gaps).size > 1 ? Math.min(...gaps) : Infinity;
  const rows = runs.map(({ name, players, gap, plays, unfinished }) => {
    const figures = players.map(({ name, score }) => `${name} ${score?.texts[0] ?? "–"}`);
    if (players.length === 1) figures.push(`${share(players[0].wins, plays)} won`);
    if (unfinished) figures.push(`${share(unfinished, plays)} unfinished`);
    const tracks = players.map((player) => track(player.name, player.score));
    const button = row("button", name, tracks, figures.join(", "));
    if (gap === least) button.firstElementChild?.append(" ", make("mark", {}, "most even"));
    return button;
  });
  $("#even").hidden = least === Infinity;
  /** @param {string} name */
  const key = (name) => make("span", { style: look(name) }, make("i", { class: "dot" }), " ", name);
  $("#legend").append(...names.map(key));
  $("#runs").append(...rows, axis);
  $("#compare").hidden = runs.length < 2;
  return group(rows, "aria-pressed", (at) => {
    view.run = at;
    if (runs.length > 1) history.replaceState(null, "", `#run=${at + 1}`);
    for (const show of [showSummary, showPlayers, showLengths, showMoves]) show(runs[at]);
  });
}

document.title = title ? `Playtest: ${title}` : "Playtest";
$("#title").textContent = document.title;
setUpMoves();
if (runs.length) {
  const choose = setUpRuns();
  const follow = () => {
    const at = Number(new URLSearchParams(location.hash.slice(1)).get("run")) - 1;
    choose(runs[at] ? at : 0);
  };
  addEventListener("hashchange", follow);
  follow();
}
