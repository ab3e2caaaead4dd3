// The page's data, and the few helpers that every part uses. Names only ever enter it as text.

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {number[]} types
 * @property {(number | string | null)[]} cells one for each of the roster's columns
 * @property {number} rank
 * @property {number} wins
 * @property {number} losses
 * @property {number} draws
 * @property {number} score its mean share
 * @property {[number, number]} bounds on the score
 * @property {number} unsure how many of its matchups are too close to call
 * @property {number} estimated how many opponents it never met
 * @property {number} unfinished the part of its plays that did not end
 * @property {number} pick its part in the equilibrium
 * @property {number} edge its mean payoff against that mix
 *
 * @typedef {Entry & {id: number, typing: string, merit: number}} Entrant
 *
 * @typedef {object} Data
 * @property {string} title
 * @property {[string, string]} nouns
 * @property {boolean} fight whether the matchups are those of the bundled fight
 * @property {string | null} origin
 * @property {number | null} level
 * @property {string[]} types
 * @property {number[][]} chart
 * @property {string[]} columns
 * @property {Entry[]} entrants
 * @property {number} steps
 * @property {string} shares
 * @property {string | null} doubts unless every share is exact
 * @property {string[] | null} counters unless there are too many entrants
 * @property {string[]} notes what was assumed, estimated or cut short
 * @property {number[]} levels
 * @property {number[][]} winsByLevel
 * @property {{id: number, by: number, better: number}[]} dominated
 */

/** @type {Data} */
export const data = JSON.parse(byId("data").textContent);
export const [noun, nouns] = data.nouns;
export const opponents = Math.max(data.entrants.length - 1, 1);

/** @type {Entrant[]} */
export const entrants = data.entrants.map((entry, id) => ({
  ...entry,
  id,
  typing: entry.types.map((type) => data.types[type]).join(" / "),
  merit: data.fight ? entry.wins / opponents : entry.score,
}));
export const ranked = entrants.toSorted((a, b) => a.rank - b.rank);

export const isSampled = data.doubts !== null;

/**
 * The number in two characters of base 64, which has `>` in place of the backslash.
 * @type {(text: string, at: number) => number}
 */
const twoDigits = (text, at) => 64 * digit(text.charCodeAt(at)) + digit(text.charCodeAt(at + 1));
/** @param {number} code */
const digit = (code) => (code === 62 ? 29 : code - 63);

/** @type {(later: number, earlier: number) => number} */
const pairAt = (later, earlier) => (later * (later - 1)) / 2 + earlier;

/**
 * The share of `row` against `column`, in steps from 0 to `data.steps`.
 * @param {number} row
 * @param {number} column
 * @returns {number}
 */
export function stepsOf(row, column) {
  if (row <= column) return row === column ? data.steps / 2 : data.steps - stepsOf(column, row);
  const [at, text] = [pairAt(row, column), data.shares];
  if (data.steps > 2) return twoDigits(text, 2 * at);
  const digits = text.charCodeAt((at / 3) | 0) - 64;
  return ((digits / (at % 3 === 0 ? 1 : at % 3 === 1 ? 3 : 9)) | 0) % 3;
}

/** @type {(row: Entrant, column: Entrant) => number} */
export const share = (row, column) => stepsOf(row.id, column.id) / data.steps;

const EXACT = { margin: 0, unfinished: 0, isSure: true, isEstimated: false };

/**
 * How far a pair's share may be off, and why.
 * @param {number} row
 * @param {number} column
 */
export function doubtOf(row, column) {
  if (data.doubts === null || row === column) return EXACT;
  const [at, text] = [5 * pairAt(Math.max(row, column), Math.min(row, column)), data.doubts];
  return {
    margin: twoDigits(text, at) / 1000,
    unfinished: twoDigits(text, at + 2) / 1000,
    isSure: text[at + 4] === "s",
    isEstimated: text[at + 4] === "e",
  };
}

/**
 * Those with a share above ½ against `one`, in the order of the command `counters`.
 * @param {Entrant} one
 */
export function countersOf(one) {
  const ids = data.counters?.[one.id];
  if (ids !== undefined)
    return Array.from({ length: ids.length / 2 }, (_, at) => entrants[twoDigits(ids, 2 * at)]);
  const found = (data.fight ? ranked : entrants).filter((other) => share(other, one) > 0.5);
  return found.sort((a, b) => share(b, one) - share(a, one));
}

/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = ["path", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Only all and none are 100.0% and 0.0%.
 * @param {number} fraction
 */
export function percent(fraction) {
  const text = `${(fraction * 100).toFixed(1)}%`;
  if (text === "100.0%" && fraction < 1) return ">99.9%";
  return text === "0.0%" && fraction > 0 ? "<0.1%" : text;
}

/**
 * The bounds of a share, with what else is to be said of it; or nothing, if it is exact.
 * @param {Entrant} row
 * @param {Entrant} column
 */
export function boundsText(row, column) {
  const [own, { margin, unfinished }] = [share(row, column), doubtOf(row.id, column.id)];
  if (margin === 0) return "";
  const bounds = rangeText([Math.max(own - margin, 0), Math.min(own + margin, 1)]);
  return `(${bounds}${unfinished ? `; ${percent(unfinished)} of plays did not end` : ""})`;
}

/** @param {number[]} ends */
export const rangeText = (ends) => ends.map(percent).join("–");
/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en", { maximumFractionDigits: 4 });
/** @param {string} word */
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);
