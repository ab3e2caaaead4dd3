import { ask, call, Held, inside } from "./engine.js";
import { count, number, text, wrong } from "./errors.js";
import type * as inner from "./glue/ludolog.js";
import { exact, write } from "./tape.js";
import type { Input, Value } from "./values.js";

/** Who does what in one tick: an object by the players' names, or pairs for names of any kind. */
export type Moves = Readonly<Record<string, Input>> | Iterable<readonly [Input, Input]>;

/** What one player can do, or what one die can roll. */
export interface Choice {
  who: Value;
  options: Value[];
  /** Only a die has these. */
  weights?: number[];
}

/** What a player knows of one tick. */
export interface Seen {
  tick: number;
  did?: Value;
  sees: Value[];
  legal: Value[];
}

export function pairs(moves: Moves): unknown[] {
  if (typeof moves !== "object" || moves === null) throw wrong("who does what", moves);
  const all: unknown[] = Symbol.iterator in moves ? [...moves] : Object.entries(moves);
  return all.flatMap((pair) => {
    if (!Array.isArray(pair) || pair.length !== 2) throw wrong("a player and a move", pair);
    return exact(pair);
  });
}

/** One moment of a game. It never changes, so undoing is keeping the old one. */
export class Position extends Held<inner.Position> {
  get tick(): number {
    return call(() => this.inner.tick());
  }

  /** Whether the game has ended. */
  get over(): boolean {
    return call(() => this.inner.over());
  }

  /** Whether a cascade goes on, in which only dice are rolled. */
  get settling(): boolean {
    return call(() => this.inner.settling());
  }

  /** The players who move now, and then the dice. An ending and a dead end have none. */
  get choices(): Choice[] {
    return ask<[Value, Value[], number[]][]>(() => this.inner.choices()).map(
      ([who, options, weights]) =>
        weights.length > 0 ? { who, options, weights } : { who, options },
    );
  }

  /** The scores as they stand, of the players who have one. */
  get scores(): [who: Value, score: number][] {
    return ask(() => this.inner.scores());
  }

  /** A player's legal moves, or a die's outcomes. */
  moves(who: Input): Value[] {
    const tape = write([who]);
    return ask(() => this.inner.moves(...tape));
  }

  /** The position after one tick. Whoever has just one option may be left out. */
  after(moves: Moves = []): Position {
    const tape = write(pairs(moves));
    return new Position(call(() => this.inner.after(...tape)));
  }

  /** The move of a `random`, `rules` or `search:N` player, or a die's roll. One seed serves a whole play. */
  choose(who: Input, kind = "random", seed: number | bigint = 0): Value {
    const tape = write([who]);
    return ask<[Value]>(() =>
      this.inner.choose(...tape, text(kind, "a kind of player"), count(seed, "a seed")),
    )[0];
  }

  /** Starts to search for a player's best move. `search` has options, as in `search:500,depth=40`. */
  opponent(who: Input, seed: number | bigint = 0, search?: string): Opponent {
    const [tape, options] = [
      write([who]),
      search === undefined ? undefined : text(search, "a search"),
    ];
    return new Opponent(call(() => this.inner.opponent(...tape, options, count(seed, "a seed"))));
  }

  /** The facts of `show` that a player may see. Without one, all of them, secrets too. */
  board(...who: [] | [who: Input]): [column: Value, row: Value, text: Value][] {
    const tape = write(who);
    return ask(() => this.inner.board(...tape));
  }

  /** All that a player knows here. */
  view(who: Input): Seen[] {
    const tape = write([who]);
    return ask<[number, Value[], Value[], Value[]][]>(() => this.inner.view(...tape)).map(
      ([tick, [did], sees, legal]) =>
        did === undefined ? { tick, sees, legal } : { tick, did, sees, legal },
    );
  }

  /** The facts that it carries into later ticks, secrets and all. */
  facts(): Value[] {
    return ask(() => this.inner.facts());
  }

  /** Whether the same can happen from both. */
  equals(other: Position): boolean {
    return call(() => this.inner.equals(inside(other, Position)));
  }
}

/** A search for one player's moves. In a hidden game it knows only that player's view. */
export class Opponent extends Held<inner.Opponent> {
  /** Goes on searching for so many seconds, or until it is sure. */
  think(seconds: number): void {
    call(() => this.inner.think(number(seconds, "a time")));
  }

  /** Goes on for so many trial plays. The same seed and calls then give the same move. */
  thinkForTrials(trials: number): void {
    call(() => this.inner.think_for_trials(count(trials, "the trials")));
  }

  /** The best move so far. It is legal even before any thinking. */
  best(): Value {
    return ask<[Value]>(() => this.inner.best())[0];
  }

  /** Goes to a later position in which its player has a move, and keeps what it has found out. */
  moveTo(position: Position): void {
    call(() => this.inner.move_to(inside(position, Position)));
  }

  /** How many trial plays it has finished in this position. */
  get trials(): number {
    return call(() => this.inner.trials());
  }

  /** Whether more thinking would change nothing. */
  get sure(): boolean {
    return call(() => this.inner.sure());
  }

  /** Whether it has found no position that fits its view, so that its move is a random one. */
  get blind(): boolean {
    return call(() => this.inner.blind());
  }
}
