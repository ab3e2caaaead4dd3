// The example games, read from where the repository keeps them.

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Example, Files } from "../src/model";

const GAMES: [path: string, title: string, about: string][] = [
  ["games/four.dl", "Four in a row", "Drop discs until four line up."],
  ["../examples/games/tictactoe.dl", "Tic-tac-toe", "The smallest whole game. Try Solve."],
  ["games/breakthrough.dl", "Breakthrough", "Race a piece to the far row."],
  ["../examples/games/cards/rules.dl", "Touchpaper", "A duel of fireworks, with hidden cards."],
  ["../examples/games/sokoban.dl", "Sokoban", "Push the boxes onto the dots."],
  ["../examples/games/pig.dl", "Pig", "Roll again, or bank the pot? Try Simulate."],
  ["../examples/games/kuhn.dl", "Kuhn poker", "Three cards, one bet and a secret."],
  ["../examples/games/deck/match.dl", "Deck builder", "Buy cards to buy better cards."],
  ["../examples/games/crypt.dl", "Crypt", "A dungeon with a soft-lock. Try Explore."],
  [
    "../src/cli/author/template/game.dl",
    "New game",
    "A short duel and its table, to make your own.",
  ],
];

/** A rule file, and all beside it that it names in quotes, however indirectly. */
function filesOf(path: string): Files {
  const read = (name: string) => ({ name, text: readFileSync(join(dirname(path), name), "utf8") });
  const files: Files = [read(basename(path))];
  for (const { text } of files) {
    for (const [, name = ""] of text.matchAll(/'([\w-]+\.\w+)'/g)) {
      const isNew = files.every((file) => file.name !== name);
      if (isNew && existsSync(join(dirname(path), name))) files.push(read(name));
    }
  }
  return files;
}

export const examples = (): Example[] =>
  GAMES.map(([path, title, about]) => ({ title, about, files: filesOf(path), seats: [] }));
