// The page's end of a worker. No rules run on the page itself, so none can freeze it.

import type { Calls, Reply } from "./worker/main";

/** What a worker is started from. */
export interface Parts {
  script: string;
  module: WebAssembly.Module;
}

/** A call whose answer is no longer wanted. */
export class Dropped extends Error {}

/** How long a dropped call may go on before its worker is ended, in milliseconds. */
const PATIENCE = 1_000;

interface Call {
  message: { name: keyof Calls; request: unknown };
  resolve: (answer: never) => void;
  reject: (error: Error) => void;
  progress?: (done: number) => void;
}

/** A worker from a blob is under the page's content security policy, and starts from disk too. */
export async function prepare(script: string, wasm: BufferSource): Promise<Parts> {
  const blob = new Blob([script], { type: "text/javascript" });
  return { script: URL.createObjectURL(blob), module: await WebAssembly.compile(wasm) };
}

/** Makes one call at a time. Each request says all that it needs, so any worker can answer it. */
export class Engine {
  readonly #parts: Parts;
  #worker?: Worker;
  #running?: Call;
  #waiting: Call[] = [];
  #deadline?: ReturnType<typeof setTimeout>;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  call<K extends keyof Calls>(
    name: K,
    request: Parameters<Calls[K]>[0],
    progress?: (done: number) => void,
  ): Promise<ReturnType<Calls[K]>> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ message: { name, request }, resolve, reject, progress });
      this.#next();
    });
  }

  /** Gives up all calls. One that is running may end by itself, which keeps the worker. */
  drop(): void {
    for (const call of [this.#running, ...this.#waiting.splice(0)]) call?.reject(new Dropped());
    if (this.#running) this.#deadline ??= setTimeout(() => this.#restart(), PATIENCE);
  }

  /** Gives up all calls, and ends the worker at once. */
  stop(): void {
    this.drop();
    this.#restart();
  }

  #restart(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#finish();
  }

  #finish(): void {
    clearTimeout(this.#deadline);
    this.#running = this.#deadline = undefined;
    this.#next();
  }

  #next(): void {
    if (this.#running) return;
    this.#running = this.#waiting.shift();
    if (!this.#running) return;
    this.#worker ??= this.#start();
    this.#worker.postMessage(this.#running.message);
  }

  #start(): Worker {
    const worker = new Worker(this.#parts.script);
    worker.postMessage(this.#parts.module);
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if (worker !== this.#worker) return;
      if ("progress" in data) return this.#running?.progress?.(data.progress);
      if ("answer" in data) this.#running?.resolve(data.answer as never);
      else this.#running?.reject(new Error(data.error));
      if ("error" in data && data.isFatal) this.#restart();
      else this.#finish();
    };
    worker.onerror = (event) => {
      if (worker !== this.#worker) return;
      this.#running?.reject(new Error(`The engine failed: ${event.message ?? "it did not start"}`));
      this.#restart();
    };
    return worker;
  }
}
