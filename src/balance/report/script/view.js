// What the reader has chosen. It lives in the address, and every control and chart is drawn from
// it, so Back, Forward and a copied link all agree.

import { byId, element, entrants } from "./data.js";

export const view = { pick: "", search: "", order: "rank", sort: "" };
const DEFAULTS = { ...view };

/** @type {{keys: (keyof typeof view)[], draw: () => void, drawn?: string}[]} */
const watchers = [];

export const picked = () => entrants.find((one) => one.name === view.pick);

/**
 * Has `draw` run at the start, and whenever one of these choices changes.
 * @param {(keyof typeof view)[]} keys
 * @param {() => void} draw
 */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

function redraw() {
  for (const watcher of watchers) {
    const now = JSON.stringify(watcher.keys.map((key) => view[key]));
    if (now !== watcher.drawn) watcher.draw();
    watcher.drawn = now;
  }
  for (const key of /** @type {const} */ (["search", "order"])) {
    const control = /** @type {HTMLInputElement} */ (byId(key));
    if (control.value !== view[key]) control.value = view[key];
  }
}

/**
 * A pick is a step that Back undoes. Typing and sorting only amend the step.
 * @param {Partial<typeof view>} choices
 */
export function choose(choices) {
  const isStep = choices.pick !== undefined && choices.pick !== view.pick;
  Object.assign(view, choices);
  const defaults = new URLSearchParams(DEFAULTS);
  const chosen = Object.entries(view).filter(([key, value]) => value !== defaults.get(key));
  redraw();
  // A frame that is sandboxed has no history to write to, and the page works without.
  try {
    history[isStep ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(chosen)}`);
  } catch {}
}

export function followAddress() {
  const read = () => {
    Object.assign(view, DEFAULTS, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
    if (!["type", "file"].includes(view.order)) view.order = "rank";
    redraw();
  };
  addEventListener("popstate", read);
  addEventListener("pageshow", read);
  read();
}

/**
 * A name that picks its entrant.
 * @param {import("./data.js").Entrant} one
 */
export function nameButton(one) {
  const state = { "data-id": one.id, "aria-pressed": String(one.name === view.pick) };
  const button = element("button", { type: "button", tabindex: -1, ...state }, one.name);
  button.addEventListener("click", () => {
    const isInDetail = byId("detail").contains(button);
    choose({ pick: one.name === view.pick ? "" : one.name });
    if (isInDetail) byId("detail-name").focus();
    if (view.pick) byId("detail").scrollIntoView({ block: "nearest" });
  });
  return button;
}

/**
 * Makes a group of buttons one stop for Tab, within which the arrow keys move.
 * @param {Element} group
 * @param {() => void} [complete] adds the buttons that are not there yet, for End
 * @returns {() => void} to call when the buttons have been replaced
 */
export function roving(group, complete) {
  const buttons = () => [...group.querySelectorAll("button")];
  group.addEventListener("focusin", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    for (const button of buttons()) button.tabIndex = button === target ? 0 : -1;
  });
  group.addEventListener("keydown", (event) => {
    const [all, { key, target }] = [buttons(), /** @type {KeyboardEvent} */ (event)];
    const at = all.indexOf(/** @type {HTMLButtonElement} */ (target));
    const to = { Up: at - 1, Left: at - 1, Down: at + 1, Right: at + 1, Home: 0, End: -1 }[
      key.replace("Arrow", "")
    ];
    if (to === undefined || at < 0) return;
    event.preventDefault();
    if (key === "End") complete?.();
    (key === "End" ? buttons().at(-1) : all[to])?.focus();
  });
  return () => group.querySelector("button")?.setAttribute("tabindex", "0");
}

/**
 * Shows what `describe` says about the place under the pointer.
 * @param {HTMLElement} target
 * @param {(event: MouseEvent) => string | undefined} describe
 */
export function explainOnHover(target, describe) {
  const tip = byId("tip");
  target.addEventListener("pointermove", (event) => {
    tip.textContent = (event.pointerType === "mouse" && describe(event)) || "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
  });
  for (const type of ["pointerleave", "click", "wheel"]) {
    target.addEventListener(type, () => tip.toggleAttribute("hidden", true), { passive: true });
  }
}
