// Runs a play: asks the worker what to show, and has it move for all who are not human.

import { messageOf } from "../dom";
import { Dropped, type Engine } from "../engine";
import { type Deed, newPlay, type Play, type Project, type Seat } from "../model";
import type { Scene, Sitting } from "./scene";

/** Milliseconds for which a tick is shown before the next, and after which work counts as slow. */
const PAUSE = 450;
const SLOW = 1_500;

export type Trouble = { kind: "rules" | "play"; message: string } | { kind: "stopped" };

export class Table {
  readonly #engine: Engine;
  readonly #changed: () => void;
  #chosen: Deed[] = [];
  #at?: number;
  #holder?: string;
  /** Counts the runs, so that one can tell that a later one has taken over. */
  #run = 0;
  project: Project;
  play: Play;
  peek = false;
  scene?: Scene;
  trouble?: Trouble;
  /** Whether the scene is of these rules and this play, so that its moves can be made. */
  isCurrent = false;
  isSlow = false;

  constructor(engine: Engine, project: Project, play: Play, changed: () => void) {
    this.#engine = engine;
    this.#changed = changed;
    this.project = project;
    this.play = play;
  }

  /** Who takes back a move of a hidden game knows what came of it, and the deal stays the same. */
  get mayRewind(): boolean {
    return this.scene !== undefined && (!this.scene.isHidden || this.peek);
  }

  get canUndo(): boolean {
    if (!this.mayRewind) return false;
    return this.#chosen.length > 0 || this.play.ticks.some((tick) => tick.asked);
  }

  open(project: Project, play: Play): void {
    [this.project, this.scene, this.trouble, this.peek] = [project, undefined, undefined, false];
    this.#start(play);
  }

  /** Replays the moves so far under other rules. */
  edit(project: Project): void {
    this.project = project;
    this.play = { seed: this.play.seed, ticks: this.play.uncut ?? this.play.ticks };
    this.#chosen = [];
    this.resume();
  }

  restart(): void {
    this.#start(newPlay());
  }

  move(what: string): void {
    const who = this.scene?.asked;
    if (who === undefined || !this.isCurrent) return;
    this.#chosen.push([who, what]);
    this.play.uncut = undefined;
    this.resume();
  }

  undo(): void {
    const last = this.play.ticks.findLastIndex((tick) => tick.asked);
    if (this.#chosen.length > 0) this.rewind(this.play.ticks.length);
    else if (last >= 0) this.rewind(last);
  }

  /** Forgets all after a tick. */
  rewind(tick: number): void {
    this.play = { seed: this.play.seed, ticks: this.play.ticks.slice(0, tick) };
    this.#chosen = [];
    this.visit(undefined);
  }

  /** Shows an earlier tick, or the last. */
  visit(tick: number | undefined): void {
    this.#at = tick !== undefined && tick < this.play.ticks.length ? tick : undefined;
    this.resume();
  }

  seat(who: string, seat: Seat): void {
    const players = this.scene?.players ?? [];
    const was = players.find((it) => it.who === who)?.seat;
    const seats: Project["seats"] = players.map((it) => [it.who, it.who === who ? seat : it.seat]);
    this.project = { ...this.project, seats };
    this.#chosen = [];
    // Whoever changed seats in the middle of a hidden game would have seen two hands.
    if (this.scene?.isHidden && !this.peek && [was, seat].includes("human")) this.restart();
    else this.resume();
  }

  takeScreen(): void {
    this.#holder = this.scene?.asked;
    this.resume();
  }

  showSecrets(peek: boolean): void {
    this.peek = peek;
    this.resume();
  }

  why(goal: string): Promise<string> {
    return this.#watch(this.#engine.call("why", { ...this.#sitting(), goal }));
  }

  stop(): void {
    this.#run += 1;
    this.#engine.stop();
    [this.trouble, this.isSlow, this.isCurrent] = [{ kind: "stopped" }, false, false];
    this.#changed();
  }

  /** Brings the scene up to date, and plays on until a human is asked. */
  resume(): void {
    const run = ++this.#run;
    this.#engine.drop();
    [this.isCurrent, this.isSlow] = [false, false];
    this.#changed();
    this.#playOn(run).catch((error) => {
      if (error instanceof Dropped || run !== this.#run) return;
      this.trouble = { kind: this.isCurrent ? "play" : "rules", message: messageOf(error) };
      this.#changed();
    });
  }

  #start(play: Play): void {
    [this.play, this.#chosen, this.#at, this.#holder] = [play, [], undefined, undefined];
    this.resume();
  }

  #sitting(): Sitting {
    const { project, play, peek } = this;
    return { project, play, peek, chosen: this.#chosen, at: this.#at, holder: this.#holder };
  }

  async #watch<T>(work: Promise<T>): Promise<T> {
    const setSlow = (isSlow: boolean) => {
      if (this.isSlow === isSlow) return;
      this.isSlow = isSlow;
      this.#changed();
    };
    const timer = setTimeout(setSlow, SLOW, true);
    try {
      return await work;
    } finally {
      clearTimeout(timer);
      setSlow(false);
    }
  }

  async #playOn(run: number): Promise<void> {
    for (let streak = 0; run === this.#run; streak++) {
      const scene = await this.#watch(this.#engine.call("look", this.#sitting()));
      const { seed, ticks, uncut } = this.play;
      // A tick that breaks the rules stays, until it is undone or they are mended.
      const kept = scene.reached + (scene.fault ? 1 : 0);
      if (kept < ticks.length) {
        this.play = { seed, ticks: ticks.slice(0, kept), uncut: uncut ?? ticks };
      }
      if (scene.at === scene.reached) this.#at = undefined;
      if (scene.handOver) this.#holder = undefined;
      [this.scene, this.isCurrent] = [scene, true];
      this.trouble = scene.fault ? { kind: "play", message: scene.fault } : undefined;
      this.#changed();
      if (scene.ending || scene.fault || scene.asked !== undefined || this.#at !== undefined)
        return;

      // A long run of ticks, such as a deal, speeds up.
      const wait = streak === 0 || scene.keepsSecrets ? 0 : Math.max(PAUSE * 0.85 ** streak, 30);
      const [done] = await Promise.all([
        this.#watch(this.#engine.call("decide", this.#sitting())),
        new Promise((resolve) => setTimeout(resolve, wait)),
      ]);
      if (run !== this.#run) return;
      this.play.ticks.push({ done, asked: this.#chosen.length > 0 });
      this.#chosen = [];
    }
  }
}
