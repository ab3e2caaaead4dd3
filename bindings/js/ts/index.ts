/** ludolog, a Datalog-style relational engine for game rules. */

import { ask, call } from "./engine.js";
import { text } from "./errors.js";
import * as inner from "./glue/ludolog.js";
import { write } from "./tape.js";
import type { Input, Value } from "./values.js";

export * from "./editor.js";
export { type Engine, init } from "./engine.js";
export { type Diagnostic, type ErrorKind, LudologError, type Warning } from "./errors.js";
export * from "./game.js";
export type * from "./playtests.js";
export { type Choice, type Moves, Opponent, Position, type Seen } from "./position.js";
export {
  type Files,
  type Predicate,
  Program,
  type Relation,
  type Surroundings,
} from "./program.js";
export * from "./values.js";
export * from "./world.js";

/** The value that a text spells: `parse("pos(1, 2)")`. */
export function parse(spelling: string): Value {
  return ask<[Value]>(() => inner.parse(text(spelling, "a value")))[0];
}

/** A value as rules spell it, with any quotes that it needs in a goal. */
export function show(value: Input): string {
  const tape = write([value]);
  return call(() => inner.show(...tape));
}
