// What the page is told of a play. While secrets are kept, a scene holds none.

import type { Deed, Play, Project, Seat } from "../model";

export interface Sitting {
  project: Project;
  play: Play;
  /** The moves that humans have already made in the coming tick. */
  chosen: Deed[];
  /** The tick to show, if it is not the last. */
  at?: number;
  /** Who has the screen, where humans share a hidden game. */
  holder?: string;
  /** Whether the designer has asked to see the secrets. */
  peek: boolean;
}

export interface Cell {
  text: string;
  /** The fact of `show` that draws it, if one does and that may be explained. */
  fact?: string;
}

export interface Board {
  columns: string[];
  rows: string[];
  /** Row after row. */
  cells: Cell[];
}

export interface Move {
  text: string;
  /** The clicks that make it, each as the cells of which any will do. */
  clicks: number[][];
  /** The arrow key that makes it. */
  key?: string;
}

export interface Ending {
  why: "over" | "dead end" | "endless";
  scores: [who: string, score: number][];
}

export interface Scene {
  isHidden: boolean;
  keepsSecrets: boolean;
  hasScript: boolean;
  players: { who: string; seat: Seat }[];
  /** Whether several humans play, of whom some may not yet be among `players`. */
  isShared: boolean;
  /** How many ticks of the play these rules allow. */
  reached: number;
  at: number;
  /** What the rules broke in the tick after those. */
  fault?: string;
  ending?: Ending;
  /** The human whose move the last tick waits for. */
  asked?: string;
  /** Whether the screen must go to that human before anything is shown. */
  handOver: boolean;
  /** Whose view this is. */
  viewer?: string;
  moves: Move[];
  board?: Board;
  /** The first facts of the state, or the last that the viewer saw. */
  facts: string[];
  moreFacts: number;
  timeline: { tick: number; text: string }[];
  warnings: string[];
}
