// Values as they cross the edge. `src/tape.rs` is the other end, and describes the layout.

import { LudologError, text, wrong } from "./errors.js";
import { Float, Term, Tuple } from "./values.js";

export type Tape = [Float64Array, string[]];

const [SYMBOL, BIG, FLOAT, LIST, TUPLE, COMPOUND, OBJECT] = [0, 1, 2, 3, 4, 5, 6];
const DEEPEST = 257;
const LONE_SURROGATE = /\p{Surrogate}/u;

/** For an array or an answer that came from the engine, the whole numbers in it that are floats. */
const floats = new WeakMap<object, Map<number | string, number>>();

function exactly(holder: object, key: number | string, item: unknown): unknown {
  const isFloat = typeof item === "number" && floats.get(holder)?.get(key) === item;
  return isFloat ? new Float(item) : item;
}

/** An array with each of those as a `Float`. */
export function exact(items: readonly unknown[]): readonly unknown[] {
  return floats.has(items) ? items.map((item, at) => exactly(items, at, item)) : items;
}

/** A row as an object, which remembers its floats too. */
export function named(names: string[], row: unknown[]): object {
  const answer = Object.fromEntries(names.map((name, at) => [name, row[at]]));
  const marks = [...(floats.get(row) ?? [])].map(
    ([at, it]) => [String(names[Number(at)]), it] as const,
  );
  if (marks.length > 0) floats.set(answer, new Map(marks));
  return answer;
}

class Writer {
  readonly numbers: number[] = [];
  readonly texts: string[] = [];
  #places: Map<string, number> | undefined;

  #text(tag: number, text: string): void {
    this.#places ??= new Map();
    let place = this.#places.get(text);
    if (place === undefined) {
      if (LONE_SURROGATE.test(text)) throw new LudologError("a symbol has half of a character");
      place = this.texts.push(text) - 1;
      this.#places.set(text, place);
    }
    this.numbers.push(NaN, tag, place);
  }

  /** The items of an array, with nothing around them. */
  items(items: readonly unknown[], depth: number): void {
    for (const item of exact(items)) this.value(item, depth);
  }

  #all(tag: number, items: unknown, depth: number, name?: string): void {
    if (!Array.isArray(items)) throw wrong("an array of values", items);
    if (depth > DEEPEST)
      throw new LudologError("a value is nested beyond the limit of 256 levels", "limit");
    this.numbers.push(NaN, tag, items.length);
    if (name !== undefined) this.#text(SYMBOL, name);
    this.items(items, depth + 1);
  }

  value(value: unknown, depth: number): void {
    if (typeof value === "number" || value instanceof Float) {
      const number = typeof value === "number" ? value : value.value;
      if (!Number.isFinite(number)) throw wrong("a finite number", number);
      // Past 2^53 a number is no exact integer.
      if (value instanceof Float || Math.abs(number) > Number.MAX_SAFE_INTEGER)
        this.numbers.push(NaN, FLOAT);
      this.numbers.push(number);
    } else if (typeof value === "string" || typeof value === "boolean" || value === null) {
      this.#text(SYMBOL, String(value));
    } else if (typeof value === "bigint") {
      this.#text(BIG, String(value));
    } else if (Array.isArray(value)) {
      this.#all(LIST, value, depth);
    } else if (value instanceof Tuple) {
      this.#all(TUPLE, value.items, depth);
    } else if (isCompound(value)) {
      const name = text(value.functor, "a functor");
      if (value.args.length === 0) this.#text(SYMBOL, name);
      else this.#all(COMPOUND, value.args, depth, name);
    } else {
      throw wrong("a number, a BigInt, a string, an array, a Tuple or a Term", value);
    }
  }

  finish(): Tape {
    return [Float64Array.from(this.numbers), this.texts];
  }
}

/** A `Term`, or what JSON or a playtest has made of one. */
function isCompound(value: unknown): value is Term {
  return (
    typeof value === "object" &&
    value !== null &&
    "functor" in value &&
    "args" in value &&
    Array.isArray(value.args)
  );
}

/** Some values, one after another. */
export function write(values: readonly unknown[]): Tape {
  const writer = new Writer();
  writer.items(values, 0);
  return writer.finish();
}

/** The cells of a row: an array has one for each column, and any other value is one column. */
export function cells(row: unknown): readonly unknown[] {
  return Array.isArray(row) ? row : [row];
}

function isRecord(row: unknown): row is Record<string, unknown> {
  return (
    typeof row === "object" &&
    row !== null &&
    ![Array, Tuple, Float].some((it) => row instanceof it) &&
    !isCompound(row)
  );
}

/** The names of the columns, if rows are objects; the number of rows; and their cells. */
export function writeRows(rows: Iterable<unknown>): [string[], number, ...Tape] {
  if (typeof rows !== "object" || typeof rows?.[Symbol.iterator] !== "function")
    throw wrong("rows", rows);
  const writer = new Writer();
  let [names, count, width]: [string[], number, number] = [[], 0, 0];
  for (const row of rows) {
    let own: readonly unknown[];
    if (isRecord(row)) {
      if (count === 0) names = Object.keys(row);
      if (Object.keys(row).length !== names.length || !names.every((name) => name in row)) {
        throw new LudologError(`row ${count + 1} has other keys than the first`);
      }
      own = names.map((name) => exactly(row, name, row[name]));
    } else {
      if (names.length > 0)
        throw new LudologError(`row ${count + 1} has no keys, as the first has`);
      own = cells(row);
    }
    if (count++ > 0 && own.length !== width) {
      throw new LudologError(`row ${count} has ${own.length} columns, and the first has ${width}`);
    }
    width = own.length;
    writer.items(own, 0);
  }
  return [names, count, ...writer.finish()];
}

/** The one value on a tape, whose type the caller knows. */
export function read<T>([numbers, texts]: Tape): T {
  let at = 0;
  const all = (count: number): unknown[] => {
    const items: unknown[] = [];
    while (items.length < count) {
      const first = numbers[at] as number;
      if (!Number.isNaN(first)) {
        items.push(first);
        at++;
        continue;
      }
      if (numbers[at + 1] === FLOAT) {
        floats.set(items, (floats.get(items) ?? new Map()).set(items.length, numbers[at + 2]));
      }
      items.push(tagged());
    }
    return items;
  };
  const tagged = (): unknown => {
    const tag = numbers[at + 1];
    const number = numbers[at + 2] as number;
    at += 3;
    switch (tag) {
      case SYMBOL:
        return texts[number];
      case BIG:
        return BigInt(texts[number] as string);
      case FLOAT:
        return number;
      case LIST:
        return all(number);
      case TUPLE:
        return new Tuple(all(number) as Term[]);
      case COMPOUND:
        return new Term(tagged() as string, all(number) as Term[]);
      case OBJECT:
        return Object.fromEntries(Array.from({ length: number }, () => all(2)));
      default:
        return [false, true, null][number];
    }
  };
  return all(1)[0] as T;
}

/** Options as JSON, in which a BigInt is a number. */
export function json(options: unknown): string {
  if (typeof options === "bigint") return String(options);
  if (Array.isArray(options)) return `[${options.map(json)}]`;
  if (typeof options === "number" && !Number.isFinite(options))
    throw wrong("a finite number", options);
  if (typeof options !== "object" || options === null) return JSON.stringify(options) ?? "null";
  const entries = options instanceof Map ? [...options] : Object.entries(options);
  return `{${entries.map(([key, value]) => `${JSON.stringify(String(key))}:${json(value)}`)}}`;
}
