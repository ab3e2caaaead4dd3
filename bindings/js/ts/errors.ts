/** Why work stopped. */
export type ErrorKind = "input" | "limit" | "violation" | "cancelled" | "io";

/** One mistake or warning. Lines and columns count from 1. */
export interface Diagnostic {
  severity: "error" | "warning";
  kind: ErrorKind | null;
  file: string | null;
  line: number | null;
  column: number | null;
  end_line: number | null;
  end_column: number | null;
  message: string;
  notes: string[];
  help: string[];
}

/** A diagnostic, with its `text` as the command line prints it. */
export type Warning = Diagnostic & { text: string };

/** Bad input, a broken declaration or a limit. Its message is what the command line prints. */
export class LudologError extends Error {
  override readonly name = "LudologError";
  /** What a playtest had found when it stopped, such as the play that broke a rule. */
  found?: { result: unknown; text: string; html: string | null };

  constructor(
    message: string,
    readonly kind: ErrorKind = "input",
    readonly diagnostics: Diagnostic[] = [],
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The error for an argument of the wrong type. */
export function wrong(what: string, given: unknown): LudologError {
  const kind = given === null ? "null" : Array.isArray(given) ? "an array" : typeof given;
  const shown = typeof given === "number" ? String(given) : kind;
  return new LudologError(`expected ${what}, not ${shown}`);
}

export function text(given: unknown, what: string): string {
  if (typeof given !== "string") throw wrong(`${what} as a string`, given);
  return given;
}

export function number(given: unknown, what: string): number {
  if (typeof given !== "number") throw wrong(`${what} as a number`, given);
  return given;
}

export function count(given: unknown, what: string): bigint {
  const whole = Number.isSafeInteger(given) ? BigInt(given as number) : given;
  if (typeof whole !== "bigint" || whole !== BigInt.asUintN(64, whole)) {
    throw wrong(`${what} as a whole number from 0`, given);
  }
  return whole;
}
