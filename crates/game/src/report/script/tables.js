// The tables of moves and of events, which can be sorted and filtered.

import { $, bounds, number, share } from "./data.js";
import { make, scale } from "./marks.js";

/** @import { Estimate, Move, Run, Sighting } from "./data.js" */

const MOST_ROWS = 500;
// Each spelling drops some of what people type differently: spaces, and then brackets and commas.
const SPELLINGS = [
  (/** @type {string} */ text) => text.toLowerCase().replace(/\s+/g, ""),
  (/** @type {string} */ text) => text.toLowerCase().replace(/[\s(),]+/g, " "),
];

/**
 * A cell: what it sorts by, and what it shows. An estimate counts for as much of it as is sure.
 * @typedef {[string | number | Estimate | null, ...(string | Node)[]]} Cell
 */

/**
 * Sets up a table whose first columns are names, and gives the function that fills it.
 * @param {string} noun
 * @param {string} filter
 * @param {number} named How many columns are names.
 */
function sortable(noun, filter, named) {
  const view = { column: -1, descending: true, titles: "", rows: /** @type {Cell[][]} */ ([]) };
  /** @param {Cell[]} cells */
  const key = (cells) => {
    const [own] = cells[view.column];
    return own && typeof own === "object" ? (view.descending ? own.low : own.high) : own;
  };
  const draw = () => {
    const wanted = /** @type {HTMLInputElement} */ ($(filter)).value.trim();
    const rows = view.rows.filter((cells) => {
      const text = cells.slice(0, named).map((cell) => cell[0]);
      return SPELLINGS.some((spelt) => spelt(text.join(" ")).includes(spelt(wanted)));
    });
    rows.sort((one, other) => {
      const [a, b] = [key(one), key(other)];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      const order =
        typeof a === "number" ? a - Number(b) : a.localeCompare(String(b), "en", { numeric: true });
      return view.descending ? -order : order;
    });
    const shown = rows.slice(0, MOST_ROWS).map((cells) => {
      return make("tr", {}, ...cells.map(([, ...content]) => make("td", {}, ...content)));
    });
    $(`#${noun}s tbody`).replaceChildren(...shown);
    $(`#${noun}-section .scroll`).scrollTop = 0;
    for (const [at, head] of [...$(`#${noun}s thead tr`).children].entries()) {
      if (at !== view.column) head.removeAttribute("aria-sort");
      else head.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    }
    const counts = `${number(rows.length)} of ${number(view.rows.length)} ${noun}s`;
    $(`#${noun}-count`).textContent =
      rows.length > MOST_ROWS ? `${counts}; the first ${MOST_ROWS} are shown` : counts;
  };
  $(filter).addEventListener("input", draw);
  /**
   * @param {string[]} titles The first after the names is that by which it starts sorted.
   * @param {Cell[][]} rows
   * @param {boolean} descending
   */
  return (titles, rows, descending) => {
    if (view.titles !== titles.join()) {
      Object.assign(view, { column: named, descending, titles: titles.join() });
      const heads = titles.map((text) => make("th", { scope: "col" }, make("button", {}, text)));
      for (const [at, head] of heads.entries()) {
        head.addEventListener("click", () => {
          view.descending = view.column === at ? !view.descending : at >= named;
          view.column = at;
          draw();
        });
      }
      $(`#${noun}s thead tr`).replaceChildren(...heads);
    }
    view.rows = rows;
    $(`#${noun}-section`).hidden = rows.length === 0;
    draw();
  };
}

/** @type {(value: number | null) => Cell} */
const plain = (value) => [value, number(value)];

/** @type {(estimate: Estimate | null, ...more: Node[]) => Cell} */
const sure = (estimate, ...more) =>
  estimate
    ? [estimate, estimate.texts[0], " ", make("small", {}, `(${bounds(estimate)})`), ...more]
    : [null, "–"];

const [fillMoves, fillEvents] = [
  sortable("move", "#filter", 2),
  sortable("event", "#event-filter", 1),
];

/** @param {Run} run */
export function showMoves({ moves }) {
  const { track } = scale(moves.map((one) => one.lead));
  /** @type {(one: Move) => Cell[]} */
  const cells = ({ player, move, lead, plays, mean, offered, chosen }) => [
    [player, player],
    [move, move],
    sure(lead, track(player, lead)),
    ...[plays, mean, offered, chosen].map(plain),
    [chosen / offered, share(chosen, offered)],
  ];
  const titles = ["Player", "Move", "Lead", "Plays", "Mean", "Offered", "Chosen", "Share"];
  fillMoves(titles, moves.map(cells), true);
}

/** @param {Run} run */
export function showEvents({ events, plays, players }) {
  const hasEffects = events.some((one) => one.effect);
  /** @type {(one: Sighting) => Estimate} */
  const band = ({ first, firsts: [low, , , , high] }) => {
    return { mean: first, low, high, texts: [number(first), number(low), number(high)] };
  };
  const { track } = scale(events.map((one) => (hasEffects ? one.effect : band(one))));
  /** @type {(one: Sighting) => Cell[]} */
  const cells = (one) => {
    const [, ...first] = sure(band(one), ...(hasEffects ? [] : [track("", band(one))]));
    /** @type {Cell[]} */
    const scores = [one.with, one.without].map((it) => [it?.mean ?? null, it?.texts[0] ?? "–"]);
    return [
      [one.name, one.name],
      ...(hasEffects ? [sure(one.effect, track("", one.effect)), ...scores] : []),
      [one.first, ...first],
      plain(one.plays),
      [one.share, share(one.plays, plays * (one.pooled ? players.length : 1))],
      plain(one.times),
    ];
  };
  const scores = hasEffects ? ["Effect", "With", "Without"] : [];
  $("#effects").hidden = !hasEffects;
  fillEvents(
    ["Event", ...scores, "First", "Plays", "Share", "Times"],
    events.map(cells),
    hasEffects,
  );
}
