// The board, and the clicks and keys that make moves on it.

import { fill, make } from "../dom";
import type { Board, Move } from "./scene";

const COLOURS = ["red", "yellow", "blue", "green", "orange", "purple", "black", "white"];
const SHAPES = new Map([
  ["", "blank"],
  [".", "dot"],
  ["#", "wall"],
  ["x", "cross"],
  ["o", "ring"],
  ["@", "hero"],
  ["$", "crate"],
  ...COLOURS.map((colour): [string, string] => [colour, `disc ${colour}`]),
]);

/** The class that gives a player's name its colour. */
export function colourOf(who: string, players: string[]): string {
  const usual = ["blue", "orange", "green", "purple"][Math.max(players.indexOf(who), 0) % 4];
  return COLOURS.includes(who) ? who : who === "x" ? "blue" : who === "o" ? "orange" : `${usual}`;
}

interface Listeners {
  move: (text: string) => void;
  explain: (fact: string) => void;
  /** Fewer or more moves fit the clicks so far. */
  narrow: () => void;
}

export class BoardView {
  readonly element = make("div", { class: "board", role: "group", "aria-label": "Board" });
  readonly #on: Listeners;
  #board?: Board;
  #buttons: HTMLButtonElement[] = [];
  #moves: Move[] = [];
  #picked: number[] = [];

  constructor(listeners: Listeners) {
    this.#on = listeners;
    this.element.addEventListener("keydown", (event) => this.#press(event));
    this.element.addEventListener("pointerleave", () => this.preview(undefined));
  }

  /** The moves that fit the clicks so far. */
  get fitting(): Move[] {
    return this.#fit(this.#picked);
  }

  get isNarrowed(): boolean {
    return this.#picked.length > 0;
  }

  show(board: Board | undefined, moves: Move[]): void {
    const before = this.#board;
    const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
    const keepsGrid = isSame([before?.columns, before?.rows], [board?.columns, board?.rows]);
    if (!keepsGrid || !isSame(moves, this.#moves)) this.#picked = [];
    [this.#board, this.#moves] = [board, moves];
    this.element.hidden = !board;
    if (!keepsGrid) this.#layOut(board);
    const differs = (at: number) => board?.cells[at]?.text !== before?.cells[at]?.text;
    if (board && (!keepsGrid || board.cells.some((_, at) => differs(at)))) {
      const longest = Math.max(
        ...board.cells.map(({ text }) => (SHAPES.has(text) ? 1 : text.length)),
      );
      this.element.classList.toggle("wordy", longest > 4);
      this.element.style.setProperty("--letters", String(Math.min(longest, 14)));
      board.cells.forEach(({ text }, at) => {
        const [cell, shape] = [this.#buttons[at], SHAPES.get(text)];
        cell?.classList.toggle("fresh", keepsGrid && differs(at));
        if (cell && (!keepsGrid || differs(at))) {
          fill(cell, make("span", { class: shape ?? "word" }, shape ? "" : text));
        }
      });
    }
    this.#mark();
  }

  /** Lights the cells of a move. */
  preview(move: Move | undefined): void {
    const lit = new Set(move?.clicks.flat());
    for (const [at, cell] of this.#buttons.entries()) cell.classList.toggle("lit", lit.has(at));
  }

  unpick(): void {
    this.#pick([]);
  }

  #fit(picked: number[]): Move[] {
    return this.#moves.filter((move) => picked.every((cell, i) => move.clicks[i]?.includes(cell)));
  }

  #pick(picked: number[]): void {
    this.#picked = picked;
    this.#mark();
    this.#on.narrow();
  }

  #layOut(board: Board | undefined): void {
    const hadFocus = this.element.contains(document.activeElement);
    const { columns = [], rows = [], cells = [] } = board ?? {};
    this.#buttons = cells.map((_, at) =>
      make("button", {
        type: "button",
        class: "cell",
        tabindex: at === 0 ? 0 : -1,
        click: () => this.#click(at),
        focus: () => this.#rove(at),
        pointerenter: () => this.#hover(at),
      }),
    );
    const hasNames = (axis: string[]) => axis.some((name) => !/^-?\d+$/.test(name));
    // Squares such as `c3` need both.
    const hasTop = hasNames(columns);
    const hasSide = hasNames(rows) || (hasTop && columns.every((name) => name.length === 1));
    const label = (name: string) => make("span", { class: "axis" }, name);
    const lines = rows.flatMap((row, y) => [
      hasSide && label(row),
      ...this.#buttons.slice(y * columns.length, (y + 1) * columns.length),
    ]);
    const top = hasTop ? [hasSide && label(""), ...columns.map(label)] : [];
    fill(this.element, ...top, ...lines);
    this.element.classList.toggle("sided", hasSide);
    this.element.style.setProperty("--columns", String(columns.length));
    this.element.style.setProperty("--rows", String(rows.length));
    if (hadFocus) this.#buttons[0]?.focus({ preventScroll: true });
  }

  #mark(): void {
    const { columns = [], rows = [], cells = [] } = this.#board ?? {};
    const next = new Set(this.fitting.flatMap((move) => move.clicks[this.#picked.length] ?? []));
    this.element.classList.toggle("narrowed", this.isNarrowed);
    this.element.classList.toggle("sparse", next.size < cells.length / 2);
    this.#buttons.forEach((cell, at) => {
      const place = `${columns[at % columns.length]}, ${rows[Math.floor(at / columns.length)]}`;
      const text = cells[at]?.text ?? "";
      cell.ariaLabel = `${place}: ${text === "." || !text ? "empty" : text}`;
      cell.classList.toggle("open", next.has(at));
      cell.classList.toggle("picked", this.#picked.includes(at));
      cell.classList.remove("lit");
    });
  }

  /** The board is one stop for the Tab key. */
  #rove(to: number): void {
    for (const [at, cell] of this.#buttons.entries()) cell.tabIndex = at === to ? 0 : -1;
  }

  #hover(at: number): void {
    const [only, other] = this.#fit([...this.#picked, at]);
    this.preview(other || only?.clicks.length !== this.#picked.length + 1 ? undefined : only);
  }

  #click(at: number): void {
    for (const picked of [[...this.#picked, at], this.#picked.includes(at) ? [] : [at]]) {
      const [first, second] = picked.length > 0 ? this.#fit(picked) : [];
      if (!first) continue;
      if (second || first.clicks.length > picked.length) this.#pick(picked);
      else this.#on.move(first.text);
      return;
    }
    const fact = this.#board?.cells[at]?.fact;
    if (this.isNarrowed) this.unpick();
    else if (fact) this.#on.explain(fact);
  }

  #press(event: KeyboardEvent): void {
    if (event.key === "Escape") this.unpick();
    // Where arrows are moves, they do not move the focus.
    if (this.#moves.some((move) => move.key)) return;
    const width = this.#board?.columns.length ?? 1;
    const at = this.#buttons.indexOf(event.target as HTMLButtonElement);
    const step = {
      ArrowLeft: at % width > 0 ? -1 : 0,
      ArrowRight: at % width < width - 1 ? 1 : 0,
      ArrowUp: -width,
      ArrowDown: width,
    }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    this.#buttons[at + step]?.focus();
    if (this.#buttons[at + step]) this.#hover(at + step);
  }
}
