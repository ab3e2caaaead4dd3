// What is shown of a play, and the moves of all who are not human.
//
// Invariant: while a hidden game goes on, a scene is made only from one player's view, board and
// legal moves. `openly` is the one place that reads anything else.

import { type Choice, type Position, show, type Value } from "ludolog";
import { brief } from "../dom";
import type { Deed, Seat } from "../model";
import type { Ending, Scene, Sitting } from "../play/scene";
import { layOut, MOST_CELLS, matcher } from "./clicks";
import { Line } from "./line";
import { faultOf, using } from "./rules";

const MOST_TICKS = 10_000;
const MOST_MOVES = 20_000;
const MOST_FACTS = 200;
const MOST_SEEN = 24;
const MOST_LINES = 500;
/** The timeline has so many ticks on each side of the one that is shown. */
const TIMELINE = 100;
/** Seconds for each move of a search. */
const THINKING = 0.35;

let last: { key: string; line: Line } | undefined;

/** Replays a sitting, and works out whom it waits for. */
function sit({ project, play, chosen, peek, at }: Sitting) {
  const key = JSON.stringify([play.seed, project.files]);
  if (last?.key !== key) {
    const line = new Line(project.files, play.seed);
    last?.line.free();
    last = { key, line };
  }
  const { line } = last;
  const fault = line.follow(play.ticks);
  const seats = new Map(project.seats);
  const names = [...line.players.keys()];
  // A human may be yet to have a first move, and secrets must not rest on who has been found so far.
  const expected = line.game.hidden ? [...seats.keys()] : names;
  const seated = expected.filter((who) => seats.get(who) === "human");
  const players = names.map((who, order): Scene["players"][number] => ({
    who,
    seat: seats.get(who) ?? (order === 0 && seated.length === 0 ? "human" : "search"),
  }));
  const present = players.filter((it) => it.seat === "human").map((it) => it.who);
  const humans = [...new Set([...present, ...seated])];

  const position = line.at(line.reached);
  const ending = endingOf(position, line.reached);
  const choosers = position.choices.filter((it) => !it.weights);
  // A human's one move is made for it while another chooses, or if that could be a secret.
  const skipsForced = line.game.hidden || choosers.some((it) => it.options.length > 1);
  const waitsFor = ({ who, options }: Choice) =>
    humans.includes(show(who)) &&
    !new Map(chosen).has(show(who)) &&
    (options.length > 1 || !skipsForced);
  const asked = ending || fault ? undefined : choosers.find(waitsFor);
  const isWatched = names.length > 0 && humans.length === 0;
  const keepsSecrets = line.game.hidden && !ending && !peek && !isWatched;
  const tick = Math.min(at ?? line.reached, line.reached);
  return { line, fault, players, humans, position, ending, asked, keepsSecrets, tick };
}

function endingOf(position: Position, tick: number): Ending | undefined {
  const isStuck = position.choices.length === 0 && !position.settling;
  const why = position.over ? "over" : isStuck ? "dead end" : tick >= MOST_TICKS && "endless";
  if (!why) return undefined;
  return { why, scores: position.scores.map(([who, score]) => [show(who), score]) };
}

type Sight = Pick<Scene, "board" | "facts" | "moreFacts" | "timeline" | "warnings">;

function openly(line: Line, { play }: Sitting, tick: number, human: Value | undefined): Sight {
  const position = line.at(tick);
  const [facts, common] = [position.facts(), position.board()];
  const shown = common.length > 0 || human === undefined ? common : position.board(human);
  const board = layOut(shown, common.length > 0);
  const deeds = play.ticks
    .slice(0, line.reached)
    .map(({ done }) => done.map((it) => it.join(": ")));
  const tooLarge = `The board is not drawn: it has more than ${MOST_CELLS} cells.`;
  return {
    board,
    facts: facts.slice(0, MOST_FACTS).map(show).map(brief),
    moreFacts: Math.max(facts.length - MOST_FACTS, 0),
    timeline: [["start"], ...deeds].map((done, tick) => ({ tick, text: brief(done.join("; ")) })),
    warnings: [...line.warnings, ...(shown.length > 0 && !board ? [tooLarge] : [])],
  };
}

function secretly(line: Line, tick: number, who: Value): Sight {
  const view = line.at(line.reached).view(who);
  const seen = view.slice(0, tick + 1).flatMap((it) => it.sees);
  const timeline = view.map(({ tick, did, sees }) => {
    const own = did === undefined ? [] : [`${show(who)}: ${show(did)}`];
    const told = sees.length === 0 ? [] : [`sees ${sees.map(show).join(", ")}`];
    return { tick, text: brief([...own, ...told].join("; ")) || (tick === 0 ? "start" : "") };
  });
  return {
    board: layOut(line.at(tick).board(who), false),
    facts: seen.slice(-MOST_SEEN).reverse().map(show).map(brief),
    moreFacts: 0,
    timeline,
    warnings: [],
  };
}

export function look(sitting: Sitting): Scene {
  const { line, fault, players, humans, ending, asked, keepsSecrets, tick } = sit(sitting);
  const name = asked && show(asked.who);
  const holder = humans.length === 1 ? humans[0] : humans.find((it) => it === sitting.holder);
  const handOver = keepsSecrets && name !== undefined && name !== holder;
  const viewer = keepsSecrets
    ? handOver
      ? undefined
      : holder
    : (name ?? holder ?? players[0]?.who);
  const who = viewer === undefined ? undefined : line.players.get(viewer);
  let sight: Sight = { facts: [], moreFacts: 0, timeline: [], warnings: [] };
  if (!keepsSecrets) sight = openly(line, sitting, tick, who);
  else if (who !== undefined) sight = secretly(line, tick, who);
  const options = asked && !handOver && tick === line.reached ? asked.options : [];
  if (options.length > MOST_MOVES) {
    sight.warnings.push(`Only the first ${MOST_MOVES} of ${options.length} moves are offered.`);
  }
  return {
    ...sight,
    timeline: sight.timeline.slice(Math.max(tick - TIMELINE, 0), tick + TIMELINE),
    isHidden: line.game.hidden,
    keepsSecrets,
    hasScript: line.hasScript,
    players,
    isShared: humans.length > 1,
    reached: line.reached,
    at: tick,
    fault,
    ending: ending && { ...ending, scores: withZeros(ending.scores, players) },
    asked: name,
    handOver,
    viewer,
    moves: options.slice(0, MOST_MOVES).map(matcher(sight.board)),
  };
}

/** A player without a score has 0. */
function withZeros(scores: Ending["scores"], players: Scene["players"]): Ending["scores"] {
  return [...new Map([...players.map(({ who }): [string, number] => [who, 0]), ...scores])];
}

function choose(line: Line, choice: Choice, seat: Seat | undefined, seed: number): Value {
  const [position, { who, options, weights }] = [line.at(line.reached), choice];
  if (weights || options.length === 1 || seat === "random")
    return position.choose(who, "random", seed);
  try {
    if (seat === "rules") return position.choose(who, "rules", seed);
    return using(position.opponent(who, seed), (opponent) => {
      opponent.think(THINKING);
      return opponent.best();
    });
  } catch (error) {
    line.warnings.add(`${show(who)} moved at random, because of this:\n${faultOf(error)}`);
    return position.choose(who, "random", seed);
  }
}

/** All that is done in the coming tick, once no human is left to ask. */
export function decide(sitting: Sitting): Deed[] {
  const { line, players, position } = sit(sitting);
  return position.choices.map((choice) => {
    const who = show(choice.who);
    const seat = players.find((it) => it.who === who)?.seat;
    const own = new Map(sitting.chosen).get(who);
    return [who, own ?? show(choose(line, choice, seat, sitting.play.seed))];
  });
}

export function why(asked: Sitting & { goal: string }): string {
  const { line, keepsSecrets, tick } = sit(asked);
  if (keepsSecrets) return "That could tell a secret, so it waits until the game is over.";
  const lines = line.explain(tick, asked.goal).trimEnd().split("\n");
  const rest = lines.splice(MOST_LINES).length;
  return [...lines, ...(rest > 0 ? [`… and ${rest} more lines`] : [])].join("\n");
}
