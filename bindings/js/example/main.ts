// Four in a row against an opponent that thinks a little in each frame, so the page never stalls.

import { Game, init, type Position, Term } from "ludolog";
import rules from "./four.dl?raw";

await init();
const game = Game.compile(rules, { name: "four.dl" });
game.prepareSearch();
const start = game.start();
/** Positions never change, so undoing is keeping those in which it was your turn. */
const earlier: Position[] = [];
let position = start;

const element = (id: string) => document.getElementById(id) as HTMLElement;
const isYours = () => position.moves("you").length > 0;

function column(x: number): HTMLButtonElement {
  const button = document.createElement("button");
  const discs = position.board().filter(([column]) => column === x);
  for (let y = 1; y <= 6; y++) {
    const who = discs.find(([, row]) => row === y)?.[2];
    button.appendChild(document.createElement("span")).className = String(who ?? "");
  }
  button.ariaLabel = `Column ${x}`;
  button.disabled = !position.moves("you").some((move) => (move as Term).args[0] === x);
  button.onclick = () => play(new Term("drop", [x]));
  return button;
}

function draw(): void {
  element("board").replaceChildren(...[1, 2, 3, 4, 5, 6, 7].map(column));
  const winner = position.scores[0]?.[0];
  const end = winner === undefined ? "A draw." : winner === "you" ? "You win." : "The engine wins.";
  element("status").textContent = position.over ? end : isYours() ? "Your move." : "Thinking…";
}

async function play(move: Term): Promise<void> {
  earlier.push(position);
  const asked = position.after({ you: move });
  position = asked;
  draw();
  if (asked.over) return;
  const opponent = asked.opponent("engine", Date.now());
  for (let frame = 0; frame < 30 && !opponent.sure; frame++) {
    await new Promise(requestAnimationFrame);
    opponent.think(0.008);
  }
  // The move may have been taken back meanwhile.
  if (position === asked) position = asked.after({ engine: opponent.best() });
  opponent.free();
  draw();
}

element("undo").onclick = () => {
  position = earlier.pop() ?? start;
  draw();
};
draw();
