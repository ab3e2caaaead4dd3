import { ask, call, Held, inside } from "./engine.js";
import { text, type Warning } from "./errors.js";
import * as inner from "./glue/ludolog.js";
import { Program } from "./program.js";
import { cells, json, named, write, writeRows } from "./tape.js";
import type { Input, Value } from "./values.js";

/** How a world evaluates. Each limit applies afresh to every step or question. */
export interface Settings {
  /** What dice depend on. */
  seed?: number | bigint;
  /** Makes arithmetic without a result an error. */
  strict?: boolean;
  /** Makes a broken `never`, key or type a warning, and plays on. */
  lenient?: boolean;
  /** How many earlier ticks `why` can explain. */
  history?: number;
  maxFacts?: number;
  maxRounds?: number;
  maxDepth?: number;
  /** In bytes; 512 MiB by default. */
  maxMemory?: number;
  /** In about as many rows visited. */
  maxWork?: number;
  /** In seconds. */
  maxTime?: number;
}

/** An array with an item for each column, an object that names declared columns, or one value. */
export type Row = Input | Readonly<Record<string, Input>>;

/** A proof, or the reasons that there is none. */
export interface Explanation {
  holds: boolean;
  /** As a tree, as the command line prints it. */
  text: string;
  /** Its lines, of which the first is the goal. `premises` are places in this list. */
  steps: { text: string; reason: string; place?: string; premises: number[] }[];
}

/** Without `sort` the order of facts means nothing, and can differ between equal worlds. */
export interface Reading {
  sort?: boolean;
}

/** A program with facts, and with the ticks that it has played. */
export class World extends Held<inner.World> {
  /** A world before its first tick. */
  constructor(program: Program, settings?: Settings);
  /** @internal */
  constructor(made: inner.World);
  constructor(program: Program | inner.World, settings: Settings = {}) {
    super(program instanceof inner.World ? program : World.#start(program, undefined, settings));
  }

  static #start(program: Program, saved: string | undefined, settings: Settings): inner.World {
    const [rules, options] = [inside(program, Program), json(settings)];
    return call(() => new inner.World(rules, saved, options));
  }

  /** Opens what `save` wrote, under the same rules or newer ones. */
  static restore(program: Program, saved: string, settings: Settings = {}): World {
    return new World(World.#start(program, text(saved, "a save"), settings));
  }

  /** Changes some settings. */
  configure(settings: Settings): void {
    const options = json(settings);
    call(() => this.inner.configure(options));
  }

  /** Keeps the state, and follows other rules from the next tick. */
  setProgram(program: Program): void {
    call(() => this.inner.set_program(inside(program, Program)));
  }

  /** Adds a fact. For a timed relation it is an event of the next tick. */
  insert(relation: string, row: Row = []): void {
    this.extend(relation, [row]);
  }

  /** Adds many. If one is faulty, none is added. */
  extend(relation: string, rows: Iterable<Row>): void {
    const all = writeRows(rows);
    call(() => this.inner.extend(text(relation, "a relation"), ...all));
  }

  /** Removes a fact that was given, or one of a state by its key, and says whether it was there. */
  remove(relation: string, row: Row = []): boolean {
    const one = writeRows([row]);
    return call(() => this.inner.remove(text(relation, "a relation"), ...one));
  }

  /** Removes all that `remove` can. */
  clear(relation: string): void {
    call(() => this.inner.clear(text(relation, "a relation")));
  }

  /** Plays a tick, and gives its number. A step that fails leaves the world as it was. */
  step(): number {
    return call(() => this.inner.step());
  }

  /** The latest tick, if one has been played. */
  get tick(): number | undefined {
    return call(() => this.inner.tick());
  }

  /** Tests one fact. */
  holds(relation: string, row: Row = []): boolean {
    const one = writeRows([row]);
    return call(() => this.inner.holds(text(relation, "a relation"), ...one));
  }

  #read<T>(relation: string, part: number, reading?: Reading): T[] {
    const sort = reading?.sort !== false;
    return ask(() => this.inner.read(text(relation, "a relation"), part, sort));
  }

  /** A relation's facts; for a timed one, those of the latest tick. */
  facts<T extends Value[] = Value[]>(relation: string, reading?: Reading): T[] {
    return this.#read(relation, 0, reading);
  }

  /** The facts that hold in the latest tick but not in the one before. */
  appeared<T extends Value[] = Value[]>(relation: string, reading?: Reading): T[] {
    return this.#read(relation, 1, reading);
  }

  /** The facts that held in the tick before the latest but no longer do. */
  vanished<T extends Value[] = Value[]>(relation: string, reading?: Reading): T[] {
    return this.#read(relation, 2, reading);
  }

  /** The other columns of the facts that begin with a key. It is an index lookup. */
  factsOf<T extends Value[] = Value[]>(relation: string, key: Input): T[] {
    const tape = write(cells(key));
    return ask(() => this.inner.facts_of(text(relation, "a relation"), ...tape));
  }

  /** The answers to any rule body, each an object of its variables. */
  query<T = Record<string, Value>>(goal: string): T[] {
    const [names, ...rows] = ask<[string[], ...Value[][]]>(() =>
      this.inner.query(text(goal, "a goal")),
    );
    return rows.map((row) => named(names, row) as T);
  }

  /** A proof of a goal, or the reasons that it does not hold. */
  why(goal: string): Explanation {
    return ask(() => this.inner.why(text(goal, "a goal")));
  }

  /** A snapshot. It shares all storage, so it costs next to nothing. */
  copy(): World {
    return new World(call(() => this.inner.copy()));
  }

  /** A number that equal states share, on every platform and in every language. */
  checksum(): bigint {
    return call(() => this.inner.checksum());
  }

  /** Its state as text, without its rules. */
  save(): string {
    return call(() => this.inner.save());
  }

  /** The warnings since the last call. */
  takeWarnings(): Warning[] {
    return ask(() => this.inner.warnings());
  }
}
