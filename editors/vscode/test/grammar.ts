// Runs the grammar through VS Code's own tokenizer, from the extension's folder.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR = "ludolog.tmLanguage.json";
const engine = loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const loaded = new Registry({
  onigLib: engine.then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: async () => parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR),
}).loadGrammar("source.ludolog");

/** Each stretch of a text with its innermost scope. */
async function tokens(text: string): Promise<[string, string][]> {
  const grammar = await loaded;
  assert(grammar);
  let stack = INITIAL;
  return text.split("\n").flatMap((line) => {
    const found = grammar.tokenizeLine(line, stack);
    stack = found.ruleStack;
    return found.tokens.map((it): [string, string] => [
      line.slice(it.startIndex, it.endIndex),
      it.scopes.at(-1) ?? "",
    ]);
  });
}

/** A text, a scope, and all of the text that has that scope. */
const CASES: [string, string, string][] = [
  ["a. % it's\nb('%'). /* c\n' */ d.", "comment", "% it's /* c ' */"],
  ["a('it''s', '\\x41\\', b, 'open\nc).", "string", "' it s ' ' ' ' open"],
  ["a(\"{X}{{Y}}\", _y, Été, aB, 'Z').", "variable", "{X} _y Été"],
  ["hp[n-1](é(U), rat) :- limit. over :- f(x).", "entity.name.function", "hp é over f"],
  ["a(cost: 1, by: n) :- X = sum v : { b }.", "entity.name.tag", "cost by"],
  [":- state a. :- hidden.\nb :- state(1), table.", "keyword.control", "state hidden"],
  [
    "a(#min(X), list) :- X = max <max(A, f(B)), 1> by K : { not b }.",
    "keyword.control",
    "#min max not",
  ],
  ["a(k: count, min(1, 2)) :- N = count : { b }.", "keyword.control", "count"],
  ["a(1_000, 2.5e-3, x2, 0..9, 1).", "constant.numeric", "1_000 2.5e-3 0 9 1"],
  ["a[n](north, true).", "constant.language", "n true"],
];

for (const [text, scope, expected] of CASES) {
  test(`${scope} in ${JSON.stringify(text)}`, async () => {
    const found = (await tokens(text)).filter((it) => it[1].startsWith(scope));
    assert.equal(found.map((it) => it[0].trim()).join(" "), expected);
  });
}

test("in every example, all but blanks and brackets has a scope, and nothing stays open", async () => {
  const folder = "../../examples";
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  const files = names.filter((name) => name.endsWith(".dl"));
  assert(files.length > 20);
  for (const file of files) {
    const all = await tokens(`${readFileSync(`${folder}/${file}`, "utf8")}\nEnd`);
    const bare = all.filter(
      ([text, scope]) => scope === "source.ludolog" && /[^\s()[\]{}]/.test(text),
    );
    assert.deepEqual(bare, [], file);
    assert.deepEqual(all.at(-1), ["End", "variable.other.ludolog"], file);
  }
});
