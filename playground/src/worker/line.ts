// A game with the positions of one play, which are kept from call to call.

import { type Game, type Position, show, type Value } from "ludolog";
import type { Deed, Files, Tick } from "../model";
import { findPlayers, playersOf } from "./players";
import { compile, faultOf, using } from "./rules";

interface Stop {
  position: Position;
  /** The tick that led here, as text and as values. */
  key: string;
  done: [Value, Value][];
}

export class Line {
  readonly game: Game;
  readonly hasScript: boolean;
  /** By their names as text, in the order in which they first have a move. */
  readonly players = new Map<string, Value>();
  readonly warnings = new Set<string>();
  readonly #stops: Stop[];

  constructor(files: Files, seed: number) {
    ({ game: this.game, hasScript: this.hasScript } = compile(files, { seed }));
    try {
      this.#stops = [{ position: this.game.start(), key: "", done: [] }];
    } catch (error) {
      this.game.free();
      throw error;
    }
    this.#listen();
    findPlayers(files, seed, (players) => this.#meet(players));
  }

  get reached(): number {
    return this.#stops.length - 1;
  }

  at(tick: number): Position {
    const stop = this.#stops[tick];
    if (!stop) throw new Error(`tick ${tick} has not been played`);
    return stop.position;
  }

  /** The same play in a world that can say why. */
  explain(tick: number, goal: string): string {
    const ticks = this.#stops.slice(1, tick + 1).map((stop) => stop.done);
    return using(this.game.replay(ticks), (world) => world.why(goal).text);
  }

  /** Plays the ticks as far as they are legal. Gives the error, if the rules broke down in one. */
  follow(ticks: Tick[]): string | undefined {
    const keys = ticks.map((tick) => JSON.stringify(tick.done));
    const fork = this.#stops.findIndex((stop, at) => at > 0 && stop.key !== keys[at - 1]);
    if (fork > 0) for (const stop of this.#stops.splice(fork)) stop.position.free();
    try {
      for (const tick of ticks.slice(this.reached)) {
        const from = this.at(this.reached);
        const done = this.#meant(from, tick.done);
        if (!done) break;
        this.#stops.push({ position: from.after(done), key: JSON.stringify(tick.done), done });
      }
    } catch (error) {
      return faultOf(error);
    } finally {
      this.#listen();
    }
    this.#meet(playersOf(this.at(this.reached).choices));
  }

  free(): void {
    for (const stop of this.#stops) stop.position.free();
    this.game.free();
  }

  /** The values of a tick's deeds, if those are just what the position allows. */
  #meant(position: Position, deeds: Deed[]): [Value, Value][] | undefined {
    const { choices } = position;
    this.#meet(playersOf(choices));
    if (choices.length !== deeds.length || position.over) return undefined;
    if (choices.length === 0 && !position.settling) return undefined;
    const done = choices.flatMap(({ who, options }): [Value, Value][] => {
      const text = new Map(deeds).get(show(who));
      const what = options.find((option) => show(option) === text);
      return what === undefined ? [] : [[who, what]];
    });
    return done.length === choices.length ? done : undefined;
  }

  #meet(players: Value[]): number {
    for (const who of players) this.players.set(show(who), who);
    return this.players.size;
  }

  #listen(): void {
    for (const warning of this.game.takeWarnings()) this.warnings.add(warning.text);
  }
}
