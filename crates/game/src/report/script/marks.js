// The elements that charts are made of.

import { $, names, number, percent } from "./data.js";

/** @import { Estimate } from "./data.js" */

// These stay apart under every kind of colour blindness, and the shapes alternate too.
const COLOURS = ["#0b62a4", "#d97a00", "#00876c", "#b0559a", "#1b2430", "#56b4e9"];

/**
 * The one way in which text enters the page: strings become text nodes.
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(string | Node)[]} children
 */
export function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @param {string} name */
export function look(name) {
  const at = Math.max(names.indexOf(name), 0);
  return `--mark: ${COLOURS[at % COLOURS.length]}; --round: ${at % 2 ? "1px" : "50%"};`;
}

/**
 * A scale that holds 0 and the bounds of all these, with its axis.
 * @param {(Estimate | null)[]} estimates
 */
export function scale(estimates) {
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
export function row(tag, name, tracks, figure) {
  const title = make("span", { class: "name" }, name);
  const words = make("span", { class: "figure" }, figure);
  return make(tag, { class: "row" }, title, make("span", {}, ...tracks), words);
}

/**
 * @param {number} width
 * @param {string} style
 */
export function bar(width, style) {
  const fill = make("i", { class: "fill", style: `width: ${percent(width)}` });
  return make("span", { class: "track", style }, fill);
}

/**
 * Makes some buttons one stop for Tab, among which the arrow keys move.
 * @param {HTMLElement[]} buttons
 * @param {string} state The attribute that marks the chosen one.
 * @param {(at: number) => void} onChoice
 * @param {number} width How many stand in a row, if they make a grid.
 */
export function group(buttons, state, onChoice, width = 1) {
  /** @param {number} at */
  const choose = (at) => {
    for (const [other, button] of buttons.entries()) {
      button.tabIndex = other === at ? 0 : -1;
      button.setAttribute(state, String(other === at));
    }
    onChoice(at);
  };
  for (const [at, button] of buttons.entries()) {
    /** @type {Record<string, number>} */
    const keys = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: buttons.length - 1 };
    Object.assign(keys, { ArrowUp: at - width, ArrowDown: at + width });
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
export function define(selector, pairs) {
  $(selector).replaceChildren(
    ...pairs.map(([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))),
  );
}

/**
 * Draws a histogram, and says in `reading` what the bar under the pointer or the keys counts.
 * @param {string} selector
 * @param {string} reading
 * @param {number[]} counts
 * @param {string[]} readings
 */
export function histogram(selector, reading, counts, readings) {
  const peak = Math.max(...counts);
  const bars = counts.map((count, at) => {
    const fill = count ? `max(1px, ${percent(count / peak)})` : "0px";
    return make("button", { style: `--fill: ${fill}`, "aria-label": readings[at] });
  });
  const choose = group(bars, "aria-current", (at) => {
    $(reading).textContent = readings[at] ?? "No play finished.";
  });
  for (const [at, one] of bars.entries()) one.addEventListener("mouseenter", () => choose(at));
  choose(counts.indexOf(peak));
  $(selector).replaceChildren(...bars);
}

/**
 * @param {string} selector
 * @param {number[]} values
 */
export function label(selector, values) {
  $(selector).replaceChildren(...values.map((value) => make("span", {}, number(value))));
}

/**
 * Fills a menu, and keeps its choice if that is still there.
 * @param {string} selector
 * @param {string[]} texts
 */
export function offer(selector, texts) {
  const menu = /** @type {HTMLSelectElement} */ ($(selector));
  const old = texts.indexOf(menu.selectedOptions[0]?.textContent ?? "");
  menu.replaceChildren(...texts.map((text) => make("option", {}, text)));
  menu.selectedIndex = Math.max(old, 0);
  return menu;
}
