// Lays out the facts of `show` as a grid, and finds the cells that a move's arguments point at.

import { type Input, show, Term, Tuple, type Value } from "ludolog";
import { brief } from "../dom";
import type { Board, Move } from "../play/scene";

/** A larger board is not drawn, and a wider range of numbers keeps only those that are used. */
export const MOST_CELLS = 10_000;
const WIDEST_RANGE = 100;
/** A text on more cells is terrain, which a move may name but does not point at. */
const MOST_ALIKE = 20;

const ARROWS = new Map<string, [key: string, dx: number, dy: number]>(
  (
    [
      ["up", "north", "ArrowUp", 0, -1],
      ["down", "south", "ArrowDown", 0, 1],
      ["left", "west", "ArrowLeft", -1, 0],
      ["right", "east", "ArrowRight", 1, 0],
    ] as const
  ).flatMap(([a, b, key, dx, dy]) => [a, b].map((word) => [word, [key, dx, dy]])),
);

const label = (value: Input): string => brief(typeof value === "string" ? value : show(value));

function axis(values: Value[]): string[] {
  const distinct = [...new Set(values.map(label))];
  if (!values.every(Number.isInteger)) {
    return distinct.sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  }
  const numbers = distinct.map(Number).sort((a, b) => a - b);
  const [least = 0, most = 0] = [numbers[0], numbers.at(-1)];
  if (most - least >= WIDEST_RANGE) return numbers.map(String);
  return Array.from({ length: most - least + 1 }, (_, at) => String(least + at));
}

export function layOut(shown: [Value, Value, Value][], explains: boolean): Board | undefined {
  const [columns, rows] = [axis(shown.map((it) => it[0])), axis(shown.map((it) => it[1]))];
  if (shown.length === 0 || columns.length * rows.length > MOST_CELLS) return undefined;
  const cells: Board["cells"] = Array(columns.length * rows.length).fill({ text: "" });
  for (const args of shown) {
    const at = rows.indexOf(label(args[1])) * columns.length + columns.indexOf(label(args[0]));
    const text = brief([cells[at]?.text, label(args[2])].filter(Boolean).join(" "));
    cells[at] = { text, fact: explains ? show(new Term("show", args)) : undefined };
  }
  return { columns, rows, cells };
}

function atoms(value: Input): string[] {
  if (value instanceof Term) return value.args.flatMap(atoms);
  if (value instanceof Tuple) return value.items.flatMap(atoms);
  return Array.isArray(value) ? value.flatMap(atoms) : [label(value)];
}

/** Gives each move its clicks, where the board shows what it is about. */
export function matcher(board: Board | undefined): (move: Value) => Move {
  const { columns = [], rows = [], cells = [] } = board ?? {};
  const byText = new Map<string, number[]>();
  const bySquare = new Map<string, number[]>();
  cells.forEach(({ text }, at) => {
    const words = text.toLowerCase();
    if (words && words !== ".") byText.set(words, byText.get(words) ?? []);
    byText.get(words)?.push(at);
    const [column, row] = [columns[at % columns.length], rows[Math.floor(at / columns.length)]];
    if (!/\d$/.test(`${column}`)) bySquare.set(`${column}${row}`, [at]);
  });
  for (const [words, alike] of byText) if (alike.length > MOST_ALIKE) byText.delete(words);
  const cell = (x: number, y: number) =>
    x in columns && y in rows ? [y * columns.length + x] : undefined;
  const named = (text: string) => bySquare.get(text) ?? byText.get(text.toLowerCase());

  function clicksOf(move: Value): number[][] {
    const parts = atoms(move);
    const [first = ""] = parts;
    const whole = typeof move !== "number" && named(label(move));
    if (whole) return [whole];
    if (parts.length === 1 && columns.includes(first) && !named(first)) {
      return [rows.flatMap((_, y) => cell(columns.indexOf(first), y) ?? [])];
    }
    const clicks: number[][] = [];
    for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
      const pair = parts.length > 0 && cell(columns.indexOf(part), rows.indexOf(`${parts[0]}`));
      if (pair) parts.shift();
      const found = pair || named(part);
      if (found) clicks.push(found);
    }
    return clicks;
  }

  return (move) => {
    const [text, words] = [show(move), atoms(move)];
    const [key, dx = 0, dy = 0] = (words.length === 1 && ARROWS.get(`${words[0]}`)) || [];
    const [hero] = byText.get("@") ?? [];
    const ahead =
      key && hero !== undefined
        ? cell((hero % columns.length) + dx, Math.floor(hero / columns.length) + dy)
        : undefined;
    return { text, key, clicks: ahead ? [ahead] : clicksOf(move) };
  };
}
