// What the page is given, and how its figures are written.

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
 * @property {string | null} clock
 * @property {Sighting[]} events
 * @property {Measure[]} measures
 * @property {Kept[]} kept
 */

/**
 * @typedef {object} Sighting
 * @property {string} name
 * @property {boolean} pooled
 * @property {number} plays
 * @property {number} share
 * @property {number} first
 * @property {number[]} firsts Its five quantiles.
 * @property {number} times
 * @property {Estimate | null} with
 * @property {Estimate | null} without
 * @property {Estimate | null} effect
 */

/**
 * @typedef {[at: number, plays: number, mean: number, quantiles: number[]]} Moment
 * @typedef {object} Measure
 * @property {string} name
 * @property {number} plays
 * @property {Estimate | null} value
 * @property {[from: number, to: number, plays: number][]} bars
 * @property {Moment[]} series
 */

/**
 * @typedef {{done: string, new: string[], gone: string[], board: string | null}} Step
 * @typedef {{name: string, number: number, ticks: number, steps: Step[]}} Kept
 * @typedef {{name: string, values: string[]}} Knob
 */

/** @param {string} selector */
export const $ = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** @type {{title: string, files: string, runs: Run[], knobs: Knob[]}} */
export const { title, files, runs, knobs } = JSON.parse($("#data").textContent ?? "");
export const names = [...new Set(runs.flatMap((run) => run.players.map((player) => player.name)))];

/** @param {number | null} value */
export function number(value) {
  if (value === null) return "–";
  if (Math.abs(value) >= 1e16) return Number(value.toPrecision(4)).toExponential();
  const digits = Math.abs(value) < 1000 ? { maximumSignificantDigits: 4 } : {};
  return value.toLocaleString("en", { maximumFractionDigits: 0, ...digits });
}

/** @param {number} plays */
export const counted = (plays) => `${number(plays)} ${plays === 1 ? "play" : "plays"}`;

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(1)}%`;

/**
 * A count as a percentage, with as many decimals as keep it from seeming all or none.
 * @param {number} count
 * @param {number} all
 */
export function share(count, all) {
  const value = (100 * count) / (all || 1);
  let decimals = 1;
  while (count % (all || 1) && Number(value.toFixed(decimals)) % 100 === 0) decimals += 1;
  return `${value.toFixed(decimals)}%`;
}

/**
 * @param {number} count
 * @param {number} all
 */
export const withShare = (count, all) => `${number(count)} (${share(count, all)})`;

/** @param {Estimate} estimate */
export const bounds = ({ texts }) => `${texts[1]} to ${texts[2]}`;
