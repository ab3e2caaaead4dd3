// The options of playtests, and their results, which are shaped as the command line's JSON.

import type { Settings } from "./world.js";

/** What `solve` gives when it is asked for a `policy`. */
export interface Policy {
  columns: string[];
  rows: string[][];
}

/** `random`, `rules`, `search:500`, `search:20ms`, or a policy. */
export type Player = string | Policy;

export interface PlaytestOptions extends Settings {
  engine?: "auto" | "rules" | "circuit";
  /** The most ticks of a play. */
  ticks?: number;
  /** Facts such as `cost(fireball, 1..9)`. The result is then a list, with a run for each value. */
  vary?: string | string[];
  /** Is told, often, how many more plays or positions are done. */
  onProgress?: (done: number) => void;
}

export interface SeatOptions extends PlaytestOptions {
  /** How each of these chooses, or how all do. */
  players?: string | Record<string, Player>;
  others?: Player;
}

export interface ExploreOptions extends PlaytestOptions {
  /** Any rule body; `over` by default. */
  goal?: string;
  first?: boolean;
  cost?: string;
  maxPositions?: number;
}

export interface SolveOptions extends SeatOptions {
  policy?: boolean;
  within?: number;
  maxPositions?: number;
}

export interface SimulateOptions extends SeatOptions {
  plays?: number;
  clock?: string;
  moves?: boolean;
  events?: string | string[];
  measures?: string | string[];
  /** The heading of a report. */
  title?: string;
}

export interface TuneOptions extends SeatOptions {
  plays?: number;
  clock?: string;
  bestFor?: string;
  even?: boolean;
  aims?: Record<string, number>;
}

/** The options of each kind of playtest. */
export interface Playtests {
  explore: ExploreOptions;
  solve: SolveOptions;
  simulate: SimulateOptions;
  tune: TuneOptions;
}

/** A playtest's JSON. The manual lists its fields, which depend on the options. */
// biome-ignore lint/suspicious/noExplicitAny: as JSON.parse gives it
export type Findings = any;

/** What a playtest found, as data and for a person. */
export interface Report {
  result: Findings;
  /** What the command line prints. */
  text: string;
  /** For a simulation, a page of charts that needs no network. */
  html: string | null;
}
