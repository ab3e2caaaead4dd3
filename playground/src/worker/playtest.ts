// Explore, solve and simulate.

import { LudologError, type Playtests } from "ludolog";
import type { Files } from "../model";
import { compile, faultOf, using } from "./rules";

export type Verb = "explore" | "solve" | "simulate";

export interface Test {
  files: Files;
  verb: Verb;
  seed: number;
  options: Playtests["explore"] & Playtests["simulate"];
}

export interface Outcome {
  text: string;
  html: string | null;
  warnings: string[];
  /** Why it ended early. What it had found by then is still there. */
  error?: string;
}

/** Milliseconds between two reports of progress. */
const INTERVAL = 100;

export function playtest(test: Test, progress: (done: number) => void): Outcome {
  let [done, told] = [0, 0];
  const onProgress = (more: number) => {
    done += more;
    if (performance.now() - told < INTERVAL) return;
    told = performance.now();
    progress(done);
  };
  return using(compile(test.files, { seed: test.seed }).game, (game) => {
    const warnings = () => game.takeWarnings().map((it) => it.text);
    try {
      const { text, html } = game.report(test.verb, { ...test.options, onProgress });
      return { text, html, warnings: warnings() };
    } catch (thrown) {
      const error = faultOf(thrown);
      const { text = "", html = null } = (thrown instanceof LudologError && thrown.found) || {};
      return { text, html, error, warnings: warnings() };
    }
  });
}
