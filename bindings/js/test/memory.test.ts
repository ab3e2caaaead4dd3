// A file of its own, since these fill the engine's memory and start it anew.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Program, Term, World } from "ludolog";

test("ten thousand worlds leak nothing", () => {
  const program = Program.compile(":- dynamic pair/2.");
  const make = (count: number) => {
    for (let at = 0; at < count; at++) {
      const world = new World(program);
      world.extend(
        "pair",
        Array.from({ length: 20 }, (_, row) => [`${at}-${row}`, new Term("f", [row])]),
      );
      assert.equal(world.facts("pair").length, 20);
      world.free();
    }
    // The engine's memory is the part of the external memory that is no ordinary buffer.
    const { external, arrayBuffers } = process.memoryUsage();
    return external - arrayBuffers;
  };
  const before = make(1_000);
  assert.ok(before > 1_000_000 && make(10_000) - before < 500_000);
});

/** Texts that double, of which the last has 2^N bytes. */
const DOUBLING = `:- dynamic most/1.  text(0, a).
  text(N + 1, "{T}{T}") :- text(N, T), most(M), N < M.  size(N) :- text(N, _).`;

test("when memory is nearly full, work is refused and nothing is lost", () => {
  const program = Program.compile(":- dynamic thing/1.");
  const [worlds, large] = [[] as World[], "a".repeat(1 << 26)];
  const fill = () => {
    for (;;) {
      worlds.push(new World(program));
      worlds[worlds.length - 1].insert("thing", large);
    }
  };
  assert.throws(fill, { name: "LudologError", kind: "limit", message: /nearly full/ });
  for (const world of worlds.slice(1)) world.free();
  assert.ok(worlds.length > 20 && worlds[0].holds("thing", large));
  worlds[0].free();
});

test("runaway rules end at the limit, and past it the engine starts anew", () => {
  const world = new World(Program.compile(DOUBLING));
  world.insert("most", 40);
  assert.throws(() => world.facts("size"), { kind: "limit", message: /limit of 536870912 bytes/ });
  world.configure({ maxMemory: 2 ** 40, maxWork: 2 ** 50 });
  assert.throws(() => world.facts("size"), { kind: "limit", message: /ran out of memory/ });
  assert.throws(() => world.step(), { message: /lost when the engine was started anew/ });
  world.free();
  const next = new World(Program.compile(DOUBLING));
  next.insert("most", 2);
  assert.deepEqual(next.facts("size"), [[0], [1], [2]]);
});
