// Under Node.js the engine is read from the disk on import, so `init` has nothing left to do.

import { readFileSync } from "node:fs";
import { initNow } from "./engine.js";

initNow(readFileSync(new URL("./ludolog_bg.wasm", import.meta.url)));

export * from "./index.js";
