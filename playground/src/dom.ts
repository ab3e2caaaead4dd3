// The elements that the page is made of.

export type Child = Node | string | false | null | undefined;
type Attribute = string | number | boolean | undefined | (() => unknown);

/** The most characters of one text that are drawn. Laying out many more would freeze the page. */
const LONGEST = 200_000;

/** The one way in which text enters the page: strings become text nodes. A function is a listener. */
export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Record<string, Attribute> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  fill(element, ...children);
  return element;
}

export function button(
  label: string,
  click: () => unknown,
  attributes: Record<string, Attribute> = {},
): HTMLButtonElement {
  return make("button", { type: "button", click, ...attributes }, label);
}

export function fill(element: Element, ...children: Child[]): void {
  const cut = (child: Node | string) =>
    typeof child === "string" && child.length > LONGEST ? `${child.slice(0, LONGEST)}…` : child;
  element.replaceChildren(...children.flatMap((child) => (child ? [cut(child)] : [])));
}

const drawnFrom = new WeakMap<Element, string>();
/** The control that had the focus, which may be back soon. Its key can be a secret move. */
const awaited = new WeakMap<Element, string | undefined>();

/**
 * Fills an element anew only if `data` has changed, so that a press or an open menu is not lost.
 * The focus goes to the control of the same `data-key`, or else stays in the element.
 */
export function redraw(element: HTMLElement, data: unknown, draw: () => Child[]): void {
  const key = JSON.stringify([data]);
  if (drawnFrom.get(element) === key) return;
  drawnFrom.set(element, key);
  const focused = element.contains(document.activeElement) ? document.activeElement : null;
  fill(element, ...draw());
  if (!(focused instanceof HTMLElement)) return;
  const controls = [...element.querySelectorAll<HTMLElement>("[data-key]")];
  element.tabIndex = -1;
  const wanted = focused === element ? awaited.get(element) : focused.dataset.key;
  awaited.set(element, wanted);
  const same = controls.find((it) => it.dataset.key === wanted);
  (same ?? controls[0] ?? element).focus({ preventScroll: true });
}

export function byId(id: string): HTMLElement {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

export function select<T extends string>(
  options: [value: T, label: string][],
  chosen: T,
  change: (value: T) => void,
): HTMLSelectElement {
  const each = options.map(([value, label]) =>
    make("option", { value, selected: value === chosen }, label),
  );
  const element: HTMLSelectElement = make(
    "select",
    { change: () => change(element.value as T) },
    ...each,
  );
  return element;
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Rules can make a text of any length, and the page must be able to draw many. */
export const brief = (text: string): string =>
  text.length > 500 ? `${text.slice(0, 500)}…` : text;

export const counted = (count: number, word: string): string =>
  `${count.toLocaleString("en")} ${word}${count === 1 ? "" : "s"}`;

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
