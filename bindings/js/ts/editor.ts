import { ask, call, Held } from "./engine.js";
import { number, text } from "./errors.js";
import * as inner from "./glue/ludolog.js";
import { type Files, packed, paths } from "./program.js";

/** A place between two characters. Both count from 0, the second as a string's index does. */
export interface Point {
  line: number;
  character: number;
}

export interface Place {
  file: string;
  start: Point;
  end: Point;
}

/** An error or a warning, with the edits that would mend it. */
export interface Problem {
  place: Place;
  is_warning: boolean;
  message: string;
  fixes: { title: string; edit: { place: Place; text: string } }[];
}

/** Something that can be written in place of the word that is being typed. */
export interface Completion {
  kind: "column" | "variable" | "relation" | "function" | "predicate" | "library" | "directive";
  label: string;
  text: string;
  detail: string;
}

/** A name's declaration, its comment, its first facts, and how many more it has. */
export interface Hover {
  code: string;
  comment: string;
  facts: string[];
  more: number;
}

function at(file: string, point: Point): [string, number, number] {
  return [
    text(file, "a file"),
    number(point?.line, "a line"),
    number(point?.character, "a character"),
  ];
}

/** What the language server knows of some rules, whatever mistakes they have. */
export class Analysis extends Held<inner.Analysis> {
  /** Checks one or more of the files as a program. */
  constructor(path: string | readonly string[], files: Files) {
    const all = [paths(path), ...packed(files)] as const;
    super(call(() => new inner.Analysis(...all)));
  }

  get problems(): Problem[] {
    return ask(() => this.inner.problems());
  }

  completions(file: string, point: Point): Completion[] {
    const place = at(file, point);
    return ask(() => this.inner.completions(...place));
  }

  hover(file: string, point: Point): Hover | null {
    const place = at(file, point);
    return ask(() => this.inner.hover(...place));
  }

  definitions(file: string, point: Point): Place[] {
    const place = at(file, point);
    return ask(() => this.inner.definitions(...place));
  }
}

/** Rules as `ludolog fmt` writes them. A syntax error, which calls them by `name`, is thrown. */
export function format(rules: string, name = "<text>"): string {
  return call(() => inner.format(text(name, "a name"), text(rules, "the rules")));
}
