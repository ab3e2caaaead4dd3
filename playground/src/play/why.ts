// The sheet that says why a fact holds.

import { button, type Child, fill, make, messageOf } from "../dom";
import { Dropped } from "../engine";
import type { Table } from "./table";

export type Jump = (file: string, line: number) => void;

export class WhySheet {
  readonly #table: Table;
  readonly #jump?: Jump;
  readonly #goal = make("input", {
    "aria-label": "Fact or goal",
    placeholder: "a fact or a goal, such as over",
    autocapitalize: "off",
    spellcheck: "false",
  });
  readonly #proof = make("pre", { tabindex: 0, "aria-live": "polite" });
  #opener: Element | null = null;
  readonly element: HTMLFormElement;

  constructor(table: Table, jump?: Jump) {
    [this.#table, this.#jump] = [table, jump];
    const close = button("×", () => this.close(), { class: "quiet icon", "aria-label": "Close" });
    this.element = make(
      "form",
      { class: "why", "aria-label": "Why", hidden: true },
      make("header", {}, make("h3", {}, "Why"), this.#goal, make("button", {}, "Ask"), close),
      this.#proof,
    );
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.explain(this.#goal.value);
    });
    this.element.addEventListener("keydown", (event) => event.key === "Escape" && this.close());
  }

  async explain(goal: string): Promise<void> {
    if (!this.element.contains(document.activeElement)) this.#opener = document.activeElement;
    [this.element.hidden, this.#goal.value] = [false, goal];
    fill(this.#proof, goal.trim() && "…");
    (goal.trim() ? this.#proof : this.#goal).focus({ preventScroll: true });
    if (!goal.trim()) return;
    try {
      fill(this.#proof, ...this.#linked(await this.#table.why(goal)));
    } catch (error) {
      if (!(error instanceof Dropped)) fill(this.#proof, messageOf(error));
    }
  }

  close(): void {
    if (this.element.contains(document.activeElement) && this.#opener instanceof HTMLElement) {
      this.#opener.focus({ preventScroll: true });
    }
    [this.element.hidden, this.#goal.value] = [true, ""];
    fill(this.#proof);
  }

  /** The command line's text, in which each place leads to its rule. */
  #linked(text: string): Child[] {
    return text.split(/(\S+:\d+)(?=\s|$)/).map((part) => {
      const [, file, line] = /^(\S+):(\d+)$/.exec(part) ?? [];
      const jump = this.#jump;
      if (!jump || !file || !this.#table.project.files.some((it) => it.name === file)) return part;
      return button(part, () => jump(file, Number(line)), { class: "link" });
    });
  }
}
