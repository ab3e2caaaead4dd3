// Writes the site into `dist`. It runs in the playground's folder, once the npm package is built.

import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { examples } from "./examples";

const wasm = readFileSync("../bindings/js/dist/ludolog_bg.wasm");

function bundle(entry: string, define: Record<string, string> = {}): string {
  const { outputFiles } = buildSync({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    // A page on disk can start only a classic worker, which has no `import.meta`.
    format: "iife",
    define: { "import.meta.url": "location.href", ...define },
  });
  return outputFiles.map((file) => file.text).join("");
}

/** The page that Save puts a game into. */
function player(worker: string): string {
  const script = bundle("src/player.ts");
  const parts: Record<string, string> = {
    script,
    hash: `sha256-${createHash("sha256").update(script).digest("base64")}`,
    style: bundle("styles/player.css"),
    worker: gzipSync(worker).toString("base64"),
    engine: gzipSync(wasm).toString("base64"),
  };
  return readFileSync("pages/player.html", "utf8").replace(
    /{{(\w+)}}/g,
    (_, name) => `${parts[name]}`,
  );
}

const worker = bundle("src/worker/main.ts");
const site = {
  "main.js": bundle("src/main.ts", { EXAMPLES: JSON.stringify(examples()) }),
  "site.css": bundle("styles/site.css"),
  "worker.js": worker,
  "ludolog.wasm": wasm,
  "player.html": player(worker),
};
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
cpSync("pages", "dist", { recursive: true });
for (const [name, content] of Object.entries(site)) writeFileSync(`dist/${name}`, content);
