// Dialogs, and notices that stay until they are dealt with.

import { button, byId, type Child, make } from "./dom";

export function dialog(title: string, ...children: Child[]): HTMLDialogElement {
  const close = button("×", () => element.close(), { class: "quiet icon", "aria-label": "Close" });
  const element: HTMLDialogElement = make(
    "dialog",
    { "aria-label": title, close: () => element.remove() },
    make("div", {}, make("header", {}, make("h2", {}, title), close), ...children),
  );
  element.addEventListener("mousedown", (event) => event.target === element && element.close());
  document.body.append(element);
  element.showModal();
  return element;
}

/** Whether the person agrees to something that cannot be taken back. */
export function agrees(question: string, detail: string, yes: string): Promise<boolean> {
  const element = dialog(
    question,
    make("p", {}, detail),
    make(
      "footer",
      {},
      button("Cancel", () => element.close(), { autofocus: true }),
      button(yes, () => element.close("yes"), { class: "danger" }),
    ),
  );
  return new Promise((resolve) =>
    element.addEventListener("close", () => resolve(element.returnValue === "yes")),
  );
}

/** Says something under the header, in place of the last notice. */
export function notify(text: string, tone: "info" | "bad" = "info"): void {
  const dismiss = button("×", () => notice.remove(), {
    class: "quiet icon",
    "aria-label": "Dismiss",
  });
  const notice: HTMLElement = make("div", { class: `note ${tone}` }, make("p", {}, text), dismiss);
  byId("notices").replaceChildren(notice);
}
