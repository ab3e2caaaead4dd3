import { ask, call, Held, inside } from "./engine.js";
import { text, type Warning } from "./errors.js";
import * as inner from "./glue/ludolog.js";
import type { Findings, Playtests, Report } from "./playtests.js";
import { type Moves, Position, pairs } from "./position.js";
import { Program, type Surroundings } from "./program.js";
import { json, write } from "./tape.js";
import { type Settings, World } from "./world.js";

/**
 * Rules that make a game, to be playtested or played move by move.
 *
 * Where its command would fail, a playtest throws an error that has what was `found` until then.
 */
export class Game extends Held<inner.Game> {
  /** The game that starts at a world's latest tick, or at its tick 0 if it has played none. */
  constructor(world: World) {
    super(call(() => new inner.Game(inside(world, World))));
  }

  static #of(program: Program, options: object): Game {
    let world: World | undefined;
    try {
      const own = Object.entries(options).filter(
        ([key]) => !["name", "files", "predicates"].includes(key),
      );
      world = new World(program, Object.fromEntries(own));
      return new Game(world);
    } finally {
      world?.free();
      program.free();
    }
  }

  /** As `Program.compile`, with a world's settings. */
  static compile(rules: string, options: Surroundings & Settings & { name?: string } = {}): Game {
    return Game.#of(Program.compile(rules, options), options);
  }

  /** As `Program.load`, with a world's settings. */
  static load(path: string | readonly string[], options: Surroundings & Settings): Game {
    return Game.#of(Program.load(path, options), options);
  }

  /** Whether its players see only what `sees` tells them. */
  get hidden(): boolean {
    return call(() => this.inner.hidden());
  }

  #playtest(
    verb: string,
    { onProgress, ...rest }: Playtests[keyof Playtests] = {},
    report = false,
  ): Report {
    const options = json(rest);
    const thrown: unknown[] = [];
    const tell = (done: number) => {
      try {
        if (thrown.length === 0) onProgress?.(done);
      } catch (error) {
        thrown.push(error);
      }
    };
    const found = ask<Report>(() =>
      this.inner.playtest(text(verb, "a playtest"), options, report, onProgress ? tell : undefined),
    );
    if (thrown.length > 0) throw thrown[0];
    return found;
  }

  /** Visits every position. */
  explore(options?: Playtests["explore"]): Findings {
    return this.#playtest("explore", options).result;
  }

  /** Finds each player's score under best play. */
  solve(options?: Playtests["solve"]): Findings {
    return this.#playtest("solve", options).result;
  }

  /** Plays many games. */
  simulate(options?: Playtests["simulate"]): Findings {
    return this.#playtest("simulate", options).result;
  }

  /** Searches for the best design. */
  tune(options: Playtests["tune"]): Findings {
    return this.#playtest("tune", options).result;
  }

  /** Does any of those four, and also gives what the command line shows a person. */
  report<Verb extends keyof Playtests>(verb: Verb, options?: Playtests[Verb]): Report {
    return this.#playtest(verb, options, true);
  }

  /**
   * Does now what `think` never pauses for: it makes a circuit, or solves a small hidden game.
   * That can take seconds, and it says whether it could.
   */
  prepareSearch(search?: string): boolean {
    const options = search === undefined ? undefined : text(search, "a search");
    return call(() => this.inner.prepare_search(options));
  }

  /** The first position. */
  start(): Position {
    return new Position(call(() => this.inner.start()));
  }

  /** A world that has played some ticks, and can be asked `why` about any of them. */
  replay(ticks: Iterable<Moves>): World {
    const tape = write(Array.from(ticks, pairs));
    return new World(call(() => this.inner.replay(...tape)));
  }

  /** The warnings since the last call. */
  takeWarnings(): Warning[] {
    return ask(() => this.inner.warnings());
  }
}
