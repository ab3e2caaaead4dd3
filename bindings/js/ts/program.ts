import { ask, call, Held } from "./engine.js";
import { text, wrong } from "./errors.js";
import * as inner from "./glue/ludolog.js";
import { cells, read, type Tape, write } from "./tape.js";
import type { Input, Value } from "./values.js";

/** Texts or bytes by their paths. Rules reach no other file. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

/**
 * A pure function that rules can call. It is given its `+` arguments, and its `?` arguments or
 * `undefined`. With no `-` or `?` argument it says whether the call holds. Otherwise it gives an
 * array or a generator of answers, each a value or, for several results, an array of them. One
 * number, string or term is one answer, and `undefined` is none.
 */
// biome-ignore lint/suspicious/noExplicitAny: only the rules know the types
export type Predicate = (...inputs: any[]) => Input | Iterable<Input> | undefined;

/** What rules can reach. */
export interface Surroundings {
  /** What they can include, or read as tables. */
  files?: Files;
  /** A function for each signature, such as `"open(+Y, -X)"`. */
  predicates?: Readonly<Record<string, Predicate>>;
}

/** A relation that a program mentions. */
export interface Relation {
  name: string;
  arity: number;
  /** Empty unless it is declared. */
  columns: string[];
  timed: boolean;
  state: boolean;
}

export function packed(files: Files = {}): [string[], Uint8Array[]] {
  if (typeof files !== "object" || files === null) throw wrong("files by their paths", files);
  const bytes = (content: unknown) =>
    content instanceof Uint8Array ? content : new TextEncoder().encode(text(content, "a file"));
  return [Object.keys(files), Object.values(files).map(bytes)];
}

export function paths(given: string | readonly string[]): string[] {
  return cells(given).map((path) => text(path, "a path"));
}

/** The engine takes a call's answers all at once, so a generator without end must be stopped here. */
const MOST_ANSWERS = 1_000_000;

function listed(answers: Iterable<Input>): Input[] {
  const all: Input[] = [];
  for (const answer of answers) {
    if (all.push(answer) > MOST_ANSWERS) throw new RangeError(`more than ${MOST_ANSWERS} answers`);
  }
  return all;
}

function answering(predicate: Predicate): (inputs: Tape, width: number) => Tape {
  if (typeof predicate !== "function") throw wrong("a predicate as a function", predicate);
  return (inputs, width) => {
    try {
      const found = predicate(...read<Value[][]>(inputs).map((given) => given[0]));
      if (found instanceof Promise) throw wrong("an answer at once", found);
      const many = typeof found === "object" && found !== null && Symbol.iterator in found;
      const all = many ? listed(found) : found === undefined || found === null ? [] : [found];
      if (width === 0) return write(all.length > 0 && found ? [[]] : []);
      return write(all.map((answer) => (width === 1 ? [answer] : cells(answer))));
    } catch (thrown) {
      throw [
        thrown instanceof Error || typeof thrown === "string" ? `${thrown}` : "a value",
        thrown,
      ];
    }
  };
}

/** Rules that have been checked. Worlds share them. */
export class Program extends Held<inner.Program> {
  static #of(
    names: string[],
    source: string | undefined,
    { files, predicates = {} }: Surroundings,
  ): Program {
    const [all, functions] = [packed(files), Object.values(predicates).map(answering)];
    const signatures = Object.keys(predicates);
    return new Program(call(() => new inner.Program(names, source, ...all, signatures, functions)));
  }

  /** Compiles a text, which errors call by `name`. */
  static compile(rules: string, options: Surroundings & { name?: string } = {}): Program {
    return Program.#of(
      [text(options.name ?? "<text>", "a name")],
      text(rules, "the rules"),
      options,
    );
  }

  /** Compiles one or more of the `files`. */
  static load(path: string | readonly string[], options: Surroundings): Program {
    return Program.#of(paths(path), undefined, options ?? {});
  }

  get relations(): Relation[] {
    return ask(() => this.inner.relations());
  }
}
