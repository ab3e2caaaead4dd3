// All tests run in one process, so that they share one browser. Each waits much, so two run at once.

import { describe, it } from "node:test";
import { tests } from "./browser";
import "./saved";
import "./keep";
import "./edit";
import "./play";

describe("the playground", { concurrency: 2 }, () => {
  for (const [name, run] of tests) it(name, run);
});
