// What the editor asks.

import * as ludolog from "ludolog";
import { type Files, isNamed, isRules, type TextFile } from "../model";
import { byName } from "./rules";

export interface Question {
  files: Files;
  /** The file that is being edited. */
  file: string;
  point: ludolog.Point;
}

let last: { key: string; analysis: ludolog.Analysis } | undefined;

function analyse({ files, file }: Omit<Question, "point">): ludolog.Analysis {
  // Rules that nothing includes are a program of their own.
  const root = isRules(file) && !isNamed(file, files) ? file : files[0].name;
  const key = JSON.stringify([root, files]);
  if (last?.key !== key) {
    const analysis = new ludolog.Analysis(root, byName(files));
    last?.analysis.free();
    last = { key, analysis };
  }
  return last.analysis;
}

export const problems = (asked: Omit<Question, "point">) => analyse(asked).problems;
export const completions = (asked: Question) => analyse(asked).completions(asked.file, asked.point);
export const hover = (asked: Question) => analyse(asked).hover(asked.file, asked.point);
export const definitions = (asked: Question) => analyse(asked).definitions(asked.file, asked.point);
export const format = ({ name, text }: TextFile) => ludolog.format(text, name);
