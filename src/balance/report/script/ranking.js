// The tables: the ranking with its search, the picked entrant, the equilibrium and the dominated.

import {
  boundsText,
  byId,
  capital,
  countersOf,
  data,
  doubtOf,
  element,
  entrants,
  grouped,
  isSampled,
  noun,
  nouns,
  opponents,
  percent,
  rangeText,
  ranked,
  share,
} from "./data.js";
import { sortableTable } from "./table.js";
import { choose, nameButton, picked, roving, view, watch } from "./view.js";

/** @typedef {import("./data.js").Entrant} Ranked */

/** @type {Map<number, number>} */
const sharingRank = new Map();
for (const { rank } of entrants) sharingRank.set(rank, (sharingRank.get(rank) ?? 0) + 1);

/** @param {number} rank */
const rankText = (rank) => `${sharingRank.get(rank) === 1 ? "" : "="}${grouped(rank)}`;
const MERIT = data.fight ? "Win rate" : "Score";

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Ranked} which
 * @returns {import("./table.js").Column<Row>}
 */
const nameColumn = (title, which) => ({ title, value: (row) => which(row).name, entrant: which });

/** @type {import("./table.js").Column<Ranked>[]} */
const typeColumns = data.types.length ? [{ title: "Types", value: (one) => one.typing }] : [];

/** @type {import("./table.js").Column<Ranked>[]} */
const boundsColumns = isSampled
  ? [{ title: "Bounds", value: (one) => one.bounds[0], format: (_, one) => rangeText(one.bounds) }]
  : [];

/** @type {import("./table.js").Column<Ranked>[]} */
const doubtColumns = [
  { title: "Unsure", value: (one) => one.unsure },
  { title: "Never met", value: (one) => one.estimated },
  { title: "Unfinished", value: (one) => one.unfinished, format: percent },
];

/**
 * Without case, accents or punctuation, so that `ho-oh`, `Ho-Oh` and `hooh` find each other.
 * @param {string} text
 */
const plain = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}\p{P}\p{Z}]/gu, "");

export function drawRanking() {
  byId("ranking-note").textContent = data.fight
    ? "The win rate is the part of its fights that it wins. Look at the top for what to weaken, " +
      "and at the bottom for what to strengthen."
    : "A score is the average chance of winning against the others, and 50% is even. Weaken what " +
      "is far above that, and strengthen what is far below.";
  if (isSampled) {
    byId("ranking-note").append(
      " Where bounds overlap, the order is not sure. A matchup is unsure if 50% is within its bounds.",
    );
  }
  const show = sortableTable(
    "ranking",
    ranked,
    [
      { title: "#", value: (one) => one.rank, lowFirst: true, format: rankText },
      nameColumn(capital(noun), (one) => one),
      { title: MERIT, value: (one) => one.merit, meter: 1 },
      ...boundsColumns,
      { title: "Won", value: (one) => one.wins },
      { title: "Lost", value: (one) => one.losses },
      { title: "Drawn", value: (one) => one.draws },
      ...doubtColumns.filter((column) => entrants.some(column.value)),
      ...typeColumns,
      ...data.columns.map((title, at) => ({
        title,
        value: (/** @type {Ranked} */ one) => one.cells[at],
      })),
    ],
    (sort) => choose({ sort }),
  );
  const texts = entrants.map(({ name, typing, cells }) =>
    [name, typing, ...cells.filter((cell) => typeof cell === "string")].map(plain).join(" "),
  );
  let shown = ranked;
  watch(["search", "sort"], () => {
    const words = view.search.split(/\s+/).map(plain);
    shown = show(view.sort, (one) => words.every((word) => texts[one.id].includes(word)));
    const found = `${grouped(shown.length)} of ${grouped(entrants.length)} match.`;
    byId("found").textContent = view.search ? found : "";
  });
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  search.placeholder = search.ariaLabel = `Search the ${nouns}`;
  search.addEventListener("input", () => choose({ search: search.value }));
  search.addEventListener("keydown", ({ key }) => {
    const best = shown.find((one) => plain(one.name) === plain(view.search)) ?? shown[0];
    if (key === "Enter" && best) choose({ pick: best.name });
  });
}

/**
 * The list that `other` is in when `one` is picked.
 * @param {Ranked} one
 * @param {Ranked} other
 */
function sideOf(one, other) {
  const { isSure, isEstimated } = doubtOf(one.id, other.id);
  return isEstimated ? 3 : isSure ? Math.sign(share(one, other) - 0.5) : 2;
}

/** Who beats the picked entrant, whom it beats, and all the rest, most decisive first. */
export function drawDetail() {
  const sides = {
    "Beaten by": -1,
    Beats: 1,
    "Draws with": 0,
    "Unsure against": 2,
    "Never met": 3,
  };
  const possible = Object.entries(sides).filter(([, side]) => isSampled || side < 2);
  const lists = possible.map(([title, side]) => {
    const [heading, whose, list] = [element("h4"), element("small"), element("ul")];
    const box = element("div", { id: `side${side}` }, heading, whose, list);
    byId("sides").append(box);
    return { title, side, heading, whose, list, box, enter: roving(list) };
  });
  byId("detail-hint").textContent =
    `Pick a name anywhere on the page to see who beats that ${noun}, and whom it beats.`;
  watch(["pick"], () => {
    const one = picked();
    for (const button of document.querySelectorAll("[data-id]")) {
      button.ariaPressed = String(Number(button.getAttribute("data-id")) === one?.id);
    }
    byId("detail-hint").hidden = one !== undefined;
    byId("sides").hidden = byId("detail-name").hidden = !one;
    if (!one) return;
    const record = `rank ${rankText(one.rank)}, ${MERIT.toLowerCase()} ${percent(one.merit)}`;
    const bounds = isSampled ? ` (${rangeText(one.bounds)})` : "";
    byId("detail-name").replaceChildren(one.name, " ", element("small", {}, record, bounds));
    const best = ranked.toSorted((a, b) => share(one, b) - share(one, a));
    for (const { title, side, heading, whose, list, box, enter } of lists) {
      const all = side < 0 ? countersOf(one) : best;
      const found = all.filter((other) => other !== one && sideOf(one, other) === side);
      heading.textContent = `${title} ${grouped(found.length)}`;
      const hasFigures = data.steps > 2 && found.length > 0;
      const owner = side < 0 ? `Their share against ${one.name}` : `${one.name}’s share`;
      whose.textContent = hasFigures ? `${owner}${side === 3 ? ", estimated" : ""}` : "";
      box.toggleAttribute("hidden", Math.abs(side) !== 1 && found.length === 0);
      list.replaceChildren();
      for (const other of found) {
        const [own, against] = side < 0 ? [other, one] : [one, other];
        const texts = [percent(share(own, against)), boundsText(own, against)];
        const figure = hasFigures
          ? texts.filter(Boolean).map((it) => element("small", {}, it))
          : [];
        list.append(element("li", {}, nameButton(other), ...figure.flatMap((it) => [" ", it])));
      }
      list.scrollTop = 0;
      enter();
    }
  });
}

export function drawAdvice() {
  const viable = ranked.toSorted((a, b) => b.pick - a.pick || b.edge - a.edge);
  byId("equilibrium-note").textContent =
    `What good players would use: pick at random at these rates, and no ${noun} beats you on ` +
    "average. If a few fill the mix, they are the ones to weaken. The edge is wins less losses for " +
    "each game against the mix: of those never picked, the nearest to 0 need the least help.";
  if (isSampled) {
    byId("equilibrium-note").append(
      " This takes the shares as they are; more games may change it.",
    );
  }
  sortableTable("equilibrium", viable, [
    nameColumn(capital(noun), (one) => one),
    { title: "Picked", value: (one) => one.pick, meter: viable[0].pick },
    {
      title: "Edge",
      value: (one) => one.edge,
      format: (edge) => (Math.round(edge * 100) / 100 + 0).toFixed(2),
    },
    ...typeColumns,
  ]);

  byId("dominated-title").textContent = `Dominated ${nouns}`;
  byId("dominated-note").textContent = data.dominated.length
    ? "Each has a replacement that does at least as well against every opponent, so nobody has a " +
      "reason to pick it. Give it a matchup of its own to win, or make it cheaper."
    : `There are none: no ${noun} is shown to do at least as well as another against everyone.`;
  sortableTable("dominated", data.dominated, [
    { title: "#", value: (row) => entrants[row.id].rank, lowFirst: true, format: rankText },
    nameColumn(capital(noun), (row) => entrants[row.id]),
    nameColumn("Replacement", (row) => entrants[row.by]),
    {
      title: "Better against",
      value: (row) => row.better,
      format: (count) => `${grouped(count)} of ${grouped(opponents)}`,
    },
  ]);

  const [first, ...rest] = ranked;
  const isRival = (/** @type {Ranked} */ one) =>
    isSampled ? one.bounds[1] >= first.bounds[0] : one.rank === 1;
  const rivals = rest.filter(isRival).length;
  const more = `${grouped(rivals)} ${rivals === 1 ? "other" : "others"}`;
  const summary = {
    Strongest:
      isSampled && rivals
        ? `Not sure: ${first.name} or ${more}`
        : `${first.name}${rivals ? ` and ${grouped(rivals)} more` : ""}, ${percent(first.merit)}`,
    "In the equilibrium": grouped(viable.filter((one) => one.pick > 0).length),
    Dominated: `${grouped(data.dominated.length)} of ${grouped(entrants.length)}`,
  };
  for (const [term, value] of Object.entries(summary)) {
    byId("summary").append(element("div", {}, element("dt", {}, term), element("dd", {}, value)));
  }
}
