import assert from "node:assert/strict";
import { test } from "node:test";
import {
  Analysis,
  Float,
  format,
  Game,
  LudologError,
  Program,
  parse,
  show,
  Term,
  Tuple,
  World,
} from "ludolog";

const RULES = ":- dynamic thing/1, pair/2.  :- relation unit(name -> hp: int).";
const NIM = `heap[0](5).  legal[n](you, K) :- heap[n](S), member(K, [1.0, 2]), K =< S.
  heap[n](S - floor(K)) :- does[n](_, K), heap[n-1](S).  over[n] :- heap[n](0).`;

function fails(work: () => unknown, words: RegExp, kind = "input"): LudologError {
  try {
    work();
  } catch (error) {
    assert.ok(error instanceof LudologError, String(error));
    assert.match(error.message, words);
    assert.equal(error.kind, kind);
    return error;
  }
  assert.fail(`nothing was thrown for ${words}`);
}

test("values are JavaScript's own, and integers past 2^53 are BigInt", () => {
  const values = [
    1,
    2n ** 53n,
    "é",
    [true, null],
    new Tuple([0.5]),
    new Term("pos", [1n, new Float(2)]),
  ];
  assert.equal(show(values), "[1, 9007199254740992, 'é', [true, null], <0.5>, pos(1, 2.0)]");
  const back = [1, 2n ** 53n, "é", ["true", "null"], new Tuple([0.5]), new Term("pos", [1, 2])];
  assert.deepEqual(parse(show(values)), back);
  assert.equal(parse("9007199254740991"), 2 ** 53 - 1);
});

test("a whole float that was read can be handed back", () => {
  const world = new World(Program.compile(`${RULES} pair(a, 2.0).`));
  assert.ok(!world.holds("pair", ["a", 2]) && world.remove("pair", world.facts("pair")[0]));
  const start = Game.compile(NIM).start();
  assert.deepEqual(start.after({ you: start.moves("you")[0] }).facts(), [new Term("heap", [4])]);
});

test("an object names its columns, and any iterable holds rows", () => {
  const world = new World(Program.compile(RULES));
  world.insert("unit", { hp: 3, name: "imp" });
  world.extend("unit", new Map([["ogre", 9]]));
  assert.deepEqual(world.query("unit(Who, Hp)"), [
    { Who: "imp", Hp: 3 },
    { Who: "ogre", Hp: 9 },
  ]);
});

test("a wrong type is an ordinary error, and adds nothing", () => {
  const program = Program.compile(RULES);
  const [world, start] = [new World(program), Game.compile(NIM).start()];
  const endless: unknown[] = [];
  endless.push(endless);
  for (const cell of [
    undefined,
    NaN,
    () => 1,
    Symbol(),
    new Date(),
    2n ** 63n,
    "\ud800",
    new Tuple(1 as never),
  ]) {
    fails(() => world.extend("thing", [[1], [cell as never]]), /expected|too large|half of/);
  }
  fails(() => world.insert("thing", [endless as never]), /256 levels/, "limit");
  fails(() => world.extend("pair", [[1, 2], [3]]), /row 2 has 1 columns/);
  for (const bad of [undefined, null, 5, {}, Symbol()] as never[]) {
    const calls = [
      () => world.facts(bad),
      () => world.query(bad),
      () => world.extend("thing", bad),
      () => world.setProgram(bad),
      () => new World(bad),
      () => new Game(bad),
      () => World.restore(program, bad),
      () => Program.compile(bad),
      () => start.equals(bad),
      () => start.opponent("you").moveTo(bad),
      () => new Analysis(bad, {}),
    ];
    for (const call of calls) fails(call, /expected/);
  }
  fails(() => start.choose("you", "random", -1), /a seed/);
  assert.deepEqual(world.facts("thing"), []);
});

test("what has been freed says so, and what was made from it lives on", () => {
  const program = Program.compile(`${RULES} thing(1).`);
  const world = new World(program);
  const copy = world.copy();
  for (const held of [program, world, world]) held.free();
  fails(() => world.step(), /freed/);
  fails(() => new World(program), /freed/);
  assert.deepEqual(copy.facts("thing"), [[1]]);
});

test("a predicate may test, give one answer or give many", () => {
  const predicates = {
    "odd(+N)": (n: number) => n % 2 === 1,
    "shout(+A, -B)": (text: string) => text.toUpperCase(),
    "small(?N)": (n?: number) => (n === undefined ? [0, 1, 2] : n < 3 ? n : undefined),
    "letter(+Word, -At, -Letter)": (word: string) => [...word].entries(),
  };
  const world = new World(Program.compile("", { predicates }));
  assert.deepEqual(world.query("small(N), odd(N), !small(7), shout(ab, B)"), [{ N: 1, B: "AB" }]);
  assert.deepEqual(world.query("letter(aba, At, a)"), [{ At: 0 }, { At: 2 }]);
});

test("an exception in a predicate is the cause of an error", () => {
  const cause = new RangeError("too far");
  const predicates = {
    "far(-N)": () => {
      throw cause;
    },
    "again(-N)": () => world.step(),
    "later(-N)": (async () => 1) as never,
  };
  const world: World = new World(Program.compile("", { predicates }));
  assert.equal(fails(() => world.query("far(N)"), /too far/).cause, cause);
  fails(() => world.query("again(N)"), /from a function that it is calling/);
  fails(() => world.query("later(N)"), /an answer at once/);
  assert.equal(world.step(), 0);
});

test("a playtest tells its progress, and an error has what was found", () => {
  let done = 0;
  const onProgress = (more: number) => {
    done += more;
  };
  const report = Game.compile(NIM).report("simulate", { plays: 50, onProgress });
  assert.ok(
    done === 50 && report.text.startsWith("50 plays") && report.html?.startsWith("<!doctype"),
  );
  const error = fails(
    () => Game.compile(`${NIM} :- never heap[n](1).`).report("explore"),
    /never/,
    "violation",
  );
  assert.match(error.found?.text ?? "", /broken after 2 ticks/);
  assert.equal(error.diagnostics[0].line, 2);
});

test("the analysis counts as strings do, and the formatter keeps a text that it cannot read", () => {
  const line = "a('🗝', X) :- dor(X).";
  const [problem] = new Analysis("a.dl", { "a.dl": `door(1).\n${line}` }).problems;
  assert.deepEqual(problem.fixes[0].edit.place.start, { line: 1, character: line.indexOf("dor") });
  assert.equal(format("a:-b ,c."), "a :- b, c.\n");
  fails(() => format("a(", "a.dl"), /^a.dl:1:2/);
});

test("a play that was found can be replayed, whatever its players and moves are", () => {
  const game = Game.compile(`legal[n](seat(1), M) :- member(M, [<1, 2>, <2, 1>]).  legal[n](2, 0.0).
    over[n] :- does[n](seat(1), <2, 1>), does[n](2, 0.0).`);
  const { play } = game.explore().goal;
  assert.ok(game.start().after(play[0]).over && game.replay(play).holds("over"));
  fails(() => game.replay([{ 2: 1 }]), /not legal/);
});

test("rows with keys are never taken in some other order", () => {
  const world = new World(Program.compile(`${RULES} pair(a, 2.0).`));
  fails(() => world.insert("unit", { life: 3, who: "imp" }), /has the columns `name`, `hp`/);
  fails(() => world.extend("unit", [{ hp: 3, name: "imp" }, ["ogre", 9]]), /row 2 has no keys/);
  assert.ok(world.remove("pair", world.query("pair(A, B)")[0]));
});

test("a missing player is not shown everything, and endless answers are an error", () => {
  fails(
    () =>
      Game.compile(NIM)
        .start()
        .board(undefined as never),
    /expected/,
  );
  function* endless() {
    for (let n = 0; ; n++) yield n;
  }
  const world = new World(Program.compile("", { predicates: { "all(-N)": endless } }));
  fails(() => world.query("all(N)"), /more than 1000000 answers/);
});
