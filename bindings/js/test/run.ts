// Prints the answers to the table in the current folder: `run.js node` or `run.js chromium`.

import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { visiting } from "./browser.js";
import { answers } from "./scenarios.js";

const names = readdirSync(".").filter((name) => /\.(dl|csv|tsv)$/.test(name));
const files = Object.fromEntries(names.map((name) => [name, readFileSync(name, "utf8")]));

const inChromium = () =>
  visiting(fileURLToPath(new URL("..", import.meta.url)), "/blank.html", (page) =>
    page.evaluate(
      async ([files, script]): Promise<string[]> => {
        await (await import("ludolog")).init();
        return (await import(script)).answers(files);
      },
      [files, "/built/scenarios.js"] as const,
    ),
  );

console.log((process.argv[2] === "chromium" ? await inChromium() : answers(files)).join("\n"));
