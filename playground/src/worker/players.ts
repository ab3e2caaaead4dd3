// Finds out who plays a game. Rules need not list their players, so some random plays tell.

import type { Choice, Position, Value } from "ludolog";
import type { Files } from "../model";
import { compile, faultOf, using } from "./rules";

const PLAYS = 3;
const TICKS = 200;
/** Seconds for the plays, and the more that one tick or the wait for a second player may take. */
const SHORT = 0.1;
const LONG = 0.5;

export const playersOf = (choices: Choice[]): Value[] =>
  choices.filter((choice) => !choice.weights).map((choice) => choice.who);

/** Tells `meet` of each player who has a move, which answers how many it knows. */
export function findPlayers(files: Files, seed: number, meet: (players: Value[]) => number): void {
  function play(start: Position, dice: number, started: number): void {
    let here = start;
    try {
      for (let tick = 0; tick < TICKS; tick++) {
        const { choices } = here;
        const time = meet(playersOf(choices)) < 2 ? LONG : SHORT;
        if (performance.now() - started > time * 1000) return;
        if (here.over || (choices.length === 0 && !here.settling)) return;
        here = using(here, (from) =>
          from.after(choices.map(({ who }) => [who, from.choose(who, "random", dice)] as const)),
        );
      }
    } finally {
      here.free();
    }
  }
  try {
    using(compile(files, { seed, lenient: true, maxTime: LONG }).game, (game) => {
      const started = performance.now();
      for (let at = 0; at < PLAYS; at++) play(game.start(), seed + at, started);
    });
  } catch (error) {
    // What goes wrong in these plays is no concern of the one to come.
    faultOf(error);
  }
}
