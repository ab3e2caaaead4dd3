// JavaScript's answer to each command of the table in `bindings/scenarios`. It runs anywhere.

import {
  Float,
  Game,
  type Input,
  LudologError,
  type Playtests,
  type Position,
  Program,
  parse,
  show,
  type Value,
  World,
} from "ludolog";

const predicates = {
  "twice(+N, -M)": (n: number) => 2 * n,
  "broken(+N)": () => {
    throw new Error("it is broken");
  },
};

/** JSON, whose long integers `JSON.parse` and `JSON.stringify` would round or refuse. */
const fromJson = (json: string) =>
  JSON.parse(json.replace(/\d{17,}/g, '"$&n"'), (_, it) =>
    /^\d+n$/.test(it) ? BigInt(it.slice(0, -1)) : it,
  );
const toJson = (data: unknown) =>
  JSON.stringify(data, (_, it) => (typeof it === "bigint" ? `${it}n` : it)).replace(
    /"(\d+)n"/g,
    "$1",
  );

export function answers(files: Record<string, string>): string[] {
  let program: Program;
  let [world, snapshot] = [] as unknown as [World, World];
  let [game, position] = [] as unknown as [Game, Position];
  const list = (text: string) => parse(text) as Value[];

  const commands: Record<string, (...args: string[]) => unknown> = {
    world(file, settings) {
      program = Program.load(file, { files, predicates });
      world = new World(program, fromJson(settings));
    },
    rules(file) {
      program = Program.load(file, { files, predicates });
      world.setProgram(program);
    },
    configure: (settings) => world.configure(fromJson(settings)),
    insert: (relation, rows) => world.extend(relation, list(rows)),
    remove: (relation, row) => world.remove(relation, list(row)),
    holds: (relation, row) => world.holds(relation, list(row)),
    clear: (relation) => world.clear(relation),
    step: () => world.step(),
    facts: (relation) => show(world.facts(relation)),
    appeared: (relation) => show(world.appeared(relation)),
    vanished: (relation) => show(world.vanished(relation)),
    of: (relation, key) => show(world.factsOf(relation, list(key))),
    query: (goal) => show(world.query(goal).map(Object.values)),
    why: (goal) => world.why(goal).text.replaceAll("\n", " | "),
    checksum: () => world.checksum().toString(16).padStart(16, "0"),
    copy() {
      snapshot = world.copy();
    },
    rollback() {
      world = snapshot.copy();
    },
    reopen() {
      world = World.restore(program, world.save());
    },
    game() {
      game = new Game(world);
      position = game.start();
    },
    playtest: (verb, options) => toJson(game[verb as keyof Playtests](fromJson(options))),
    moves: (who) => show(position.moves(parse(who))),
    after(moves) {
      position = position.after(list(moves) as [Value, Value][]);
      return position.tick;
    },
    think(who, seed, trials) {
      const opponent = position.opponent(parse(who), BigInt(seed));
      opponent.thinkForTrials(Number(trials));
      return show(opponent.best());
    },
    playout(seed) {
      const play: Input[] = [];
      while (position.choices.length > 0) {
        const done = position.choices.map(
          ({ who }) => [who, position.choose(who, "random", BigInt(seed))] as const,
        );
        position = position.after(done);
        play.push(...done);
      }
      return show(play);
    },
    scores: () => show(position.scores.map(([who, score]) => [who, new Float(score)])),
    board: () => show(position.board()),
    view: (who) =>
      show(
        position
          .view(parse(who))
          .map((it) => [it.tick, it.did === undefined ? [] : [it.did], it.sees, it.legal]),
      ),
  };

  const lines = files["table.tsv"].split("\n").filter((line) => line && !line.startsWith("#"));
  return lines.map((line) => {
    const [name, ...args] = line.split("\t").slice(0, -1);
    try {
      return String(commands[name](...args) ?? "ok");
    } catch (error) {
      if (!(error instanceof LudologError)) throw error;
      return `error ${error.kind}: ${error.message.split("\n")[0]}`;
    }
  });
}
