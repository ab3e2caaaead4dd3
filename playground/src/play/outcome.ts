// The end of a play, in words.

import type { Ending } from "./scene";

export function outcome({ why, scores }: Ending): { text: string; winner?: string } {
  if (why === "dead end") return { text: "Nobody has a move, but the game is not over" };
  if (why === "endless") return { text: "The game has not ended after 10,000 ticks" };
  const best = Math.max(...scores.map(([, score]) => score));
  const winners = scores.filter(([, score]) => score === best).map(([who]) => who);
  const [winner, second] = winners;
  // A lone player's score is a win only as the 1 of a puzzle. Any other is a count of something.
  if (winner === undefined || (scores.length === 1 && best !== 1)) {
    return { text: "The game is over" };
  }
  if (second === undefined)
    return { text: winner === "you" ? "You win" : `${winner} wins`, winner };
  if (winners.length === scores.length) return { text: "A draw" };
  return { text: `${new Intl.ListFormat("en").format(winners)} share first place` };
}

export function scoreText(who: string, score: number): string {
  const number = score.toLocaleString("en", {
    maximumFractionDigits: 4,
    maximumSignificantDigits: 4,
    roundingPriority: "morePrecision",
  });
  return `${who} ${who === "you" ? "score" : "scores"} ${number}`;
}
