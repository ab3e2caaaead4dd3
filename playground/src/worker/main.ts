// A worker. Its first message is the engine, and each later one a call.

import { init, LudologError } from "ludolog";
import { messageOf } from "../dom";
import * as analysis from "./analysis";
import { decide, look, why } from "./play";
import { playtest } from "./playtest";

const calls = { ...analysis, look, decide, why, playtest };

export type Calls = typeof calls;
export type Reply =
  { progress: number } | { answer: unknown } | { error: string; isFatal: boolean };
type Message = WebAssembly.Module | { name: keyof Calls; request: never };

const reply = (message: Reply) => postMessage(message);
let ready: Promise<void> | undefined;

self.onmessage = async ({ data }: MessageEvent<Message>) => {
  if (data instanceof WebAssembly.Module) {
    ready = init(data);
    return;
  }
  try {
    await ready;
    reply({ answer: calls[data.name](data.request, (progress) => reply({ progress })) });
  } catch (error) {
    // An error with a cause has reset the engine, and all that this worker keeps is lost.
    const isFatal = !(error instanceof LudologError) || error.cause !== undefined;
    reply({ error: messageOf(error), isFatal });
  }
};
