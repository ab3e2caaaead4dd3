// A kept play, one tick at a time.

import { $, number } from "./data.js";
import { make, offer } from "./marks.js";

/** @import { Kept, Run } from "./data.js" */

const MOST_FACTS = 300;

/**
 * @param {Kept} play
 * @param {number} tick
 */
function showTick({ steps, ticks }, tick) {
  const facts = new Set(/** @type {string[]} */ ([]));
  let board = "";
  for (const step of steps.slice(0, tick + 1)) {
    for (const fact of step.gone) facts.delete(fact);
    for (const fact of step.new) facts.add(fact);
    board = step.board ?? board;
  }
  const cut = tick === steps.length - 1 && tick < ticks ? " The rest is not shown." : "";
  const done = tick ? steps[tick].done || "a cascade goes on" : "the start";
  $("#done").textContent = `Tick ${number(tick)} of ${number(ticks)}: ${done}.${cut}`;
  $("#board").textContent = board;
  $("#board").hidden = !board;
  const fresh = new Set(tick ? steps[tick].new : []);
  const all = [...facts].sort(new Intl.Collator("en", { numeric: true }).compare);
  const shown = all.filter((fact, at) => at < MOST_FACTS || fresh.has(fact));
  const items = shown.map((fact) =>
    make("li", {}, fresh.has(fact) ? make("mark", {}, fact) : fact),
  );
  if (shown.length < all.length)
    items.push(make("li", {}, `and ${number(all.length - shown.length)} more`));
  $("#state").replaceChildren(...items);
}

/** @param {Run} run */
export function showPlays({ kept }) {
  $("#play-section").hidden = kept.length === 0;
  if (kept.length === 0) return;
  const menu = offer(
    "#play",
    kept.map((one) => `${one.name}: play ${one.number}`),
  );
  const slider = /** @type {HTMLInputElement} */ ($("#tick"));
  /** @param {number} tick */
  const go = (tick) => {
    slider.max = String(kept[menu.selectedIndex].steps.length - 1);
    slider.valueAsNumber = tick;
    showTick(kept[menu.selectedIndex], slider.valueAsNumber);
  };
  menu.onchange = () => go(0);
  slider.oninput = () => go(slider.valueAsNumber);
  $("#back").onclick = () => go(slider.valueAsNumber - 1);
  $("#forth").onclick = () => go(slider.valueAsNumber + 1);
  go(0);
}
