// From the page's files to the engine's objects.

import { Game, LudologError, Program, type Settings, World } from "ludolog";
import type { Files } from "../model";

export const byName = (files: Files): Record<string, string> =>
  Object.fromEntries(files.map(({ name, text }) => [name, text]));

/** Does some work with an object of the engine, and frees it. */
export function using<T extends { free(): void }, R>(held: T, work: (held: T) => R): R {
  try {
    return work(held);
  } finally {
    held.free();
  }
}

export function compile(files: Files, settings: Settings): { game: Game; hasScript: boolean } {
  return using(Program.load(files[0].name, { files: byName(files) }), (program) => ({
    game: using(new World(program, settings), (world) => new Game(world)),
    hasScript: program.relations.some((it) => it.name === "prefer" && it.arity === 3),
  }));
}

/** The message of an error that the rules caused. Any other is thrown on. */
export function faultOf(error: unknown): string {
  if (error instanceof LudologError && error.cause === undefined) return error.message;
  throw error;
}
