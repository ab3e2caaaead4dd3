// The one instance of the engine, and the guard around every call into it.
//
// WebAssembly cannot unwind. After a trap its memory is in no known state, so the engine is started
// anew, and all that lived in the old one says so when it is used.

import { type Diagnostic, type ErrorKind, LudologError, wrong } from "./errors.js";
import load, * as inner from "./glue/ludolog.js";
import { read, type Tape } from "./tape.js";

let loading: Promise<void> | undefined;
let isReady = false;
let isBusy = false;
let restarts = 0;

/** Where the engine comes from: `ludolog_bg.wasm` as a URL, a response, bytes or a module. */
export type Engine =
  string | URL | Response | Promise<Response> | BufferSource | WebAssembly.Module;

/** Loads the engine, by default from beside this script. Under Node.js that is done on import. */
export function init(engine?: Engine): Promise<void> {
  if (isReady) return Promise.resolve();
  const from = engine ?? new URL("./ludolog_bg.wasm", import.meta.url);
  loading ??= load({ module_or_path: from }).then(
    () => {
      isReady = true;
    },
    (cause: unknown) => {
      loading = undefined;
      throw new LudologError(`cannot load the engine: ${cause}`, "io", [], { cause });
    },
  );
  return loading;
}

export function initNow(bytes: BufferSource): void {
  inner.initSync({ module: bytes });
  isReady = true;
}

/** Calls the engine. Arguments must have been checked, and none of the user's code may run here. */
export function call<T>(work: () => T): T {
  if (!isReady) throw new LudologError("the engine is not loaded yet: `await init()` first");
  if (isBusy) throw new LudologError("ludolog cannot be called from a function that it is calling");
  isBusy = true;
  try {
    return work();
  } catch (thrown) {
    throw thrown instanceof LudologError ? thrown : explain(thrown);
  } finally {
    isBusy = false;
  }
}

/** The same for a call that gives a tape. */
export function ask<T>(work: () => Tape): T {
  return read<T>(call(work));
}

function explain(thrown: unknown): LudologError {
  if (Array.isArray(thrown)) {
    const [message, kind, diagnostics, cause, found] = thrown as [
      string,
      ErrorKind,
      Tape,
      unknown,
      Tape?,
    ];
    const error = new LudologError(
      message,
      kind,
      read<Diagnostic[]>(diagnostics),
      cause === undefined ? {} : { cause },
    );
    if (found) error.found = read(found);
    return error;
  }
  restarts++;
  inner.__wbg_reset_state();
  const isPanic = typeof thrown === "string" && !thrown.includes("capacity overflow");
  const why = isPanic ? `a fault in ludolog: ${thrown}` : "WebAssembly ran out of memory";
  const message = `${why}\nThe engine has been started anew. Programs, worlds and games must be made again.`;
  return new LudologError(message, isPanic ? "input" : "limit", [], { cause: thrown });
}

/** What lives in the engine's memory. The garbage collector frees it in time, and `free` at once. */
export abstract class Held<T extends { free(): void }> {
  #inner: T | undefined;
  readonly #born = restarts;

  /** @internal */
  constructor(inner: T) {
    this.#inner = inner;
  }

  /** @internal */
  get inner(): T {
    if (this.#born !== restarts)
      throw new LudologError("this was lost when the engine was started anew");
    if (!this.#inner) throw new LudologError("this has been freed");
    return this.#inner;
  }

  /** Gives its memory back now. Whatever was made from it lives on. */
  free(): void {
    if (this.#born === restarts) call(() => this.#inner?.free());
    this.#inner = undefined;
  }
}

/** The inside of an argument that must be of some class. */
export function inside<T extends { free(): void }>(
  given: Held<T>,
  kind: { name: string; prototype: Held<T> },
): T {
  if (!Object.prototype.isPrototypeOf.call(kind.prototype, given))
    throw wrong(`a ${kind.name}`, given);
  return given.inner;
}
