// JavaScript's part in the benchmark of hosts. `benches/hosts/main.rs` describes the arguments.

import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Game, type Playtests, Program, World } from "ludolog";

const [job, path, ...args] = process.argv.slice(2);
const names = readdirSync(dirname(path)).filter((name) => /\.(dl|csv)$/.test(name));
const files = Object.fromEntries(
  names.map((name) => [name, readFileSync(join(dirname(path), name))]),
);

function seconds(work: () => void): number {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

function playtest([verb, options, runs]: string[]): [number, string] {
  let found: unknown;
  const once = () => {
    const game = Game.load(basename(path), { files });
    found = game[verb as keyof Playtests](JSON.parse(options));
    game.free();
  };
  return [
    Math.min(...Array.from({ length: Number(runs) }, () => seconds(once))),
    JSON.stringify(found),
  ];
}

function frames([data]: string[]): [number, string] {
  const table = (line: string): [string, number[][]] => {
    const [relation, ...words] = line.split(" ");
    const [width, ...cells] = words.map(Number);
    return [
      relation,
      Array.from({ length: cells.length / width }, (_, at) =>
        cells.slice(at * width, (at + 1) * width),
      ),
    ];
  };
  const groups = readFileSync(data, "utf8").split("step\n").slice(0, -1);
  const [setup, ...rest] = groups.map((group) => group.trim().split("\n").map(table));
  const world = new World(Program.load(basename(path), { files }));
  const play = (tables: typeof setup) => {
    for (const [relation, rows] of tables) world.extend(relation, rows);
    world.step();
  };
  play(setup);
  const [snapshots, unsorted] = [[] as World[], { sort: false }];
  let sum = 0;
  const frame = (tables: typeof setup) => {
    if (snapshots.length === 8) snapshots.shift()?.free();
    snapshots.push(world.copy());
    play(tables);
    for (const relation of ["at", "hp", "engaged", "wounded"]) {
      for (const row of world.appeared<number[]>(relation, unsorted)) sum += row[0];
      for (const row of world.vanished<number[]>(relation, unsorted)) sum += row[0];
    }
  };
  const times = rest.map((tables) => seconds(() => frame(tables))).sort((a, b) => a - b);
  return [times[times.length >> 1], `${sum} ${world.checksum()}`];
}

console.log((job === "playtest" ? playtest(args) : frames(args)).join("\n"));
