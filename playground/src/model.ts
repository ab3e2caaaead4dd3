// A game and a play of it, as they are stored, linked and sent to workers. Values are ludolog text.

export const SEATS = ["human", "search", "rules", "random"] as const;
export type Seat = (typeof SEATS)[number];

export interface TextFile {
  name: string;
  text: string;
}

/** The first file has the rules, and names the others. */
export type Files = [TextFile, ...TextFile[]];

export interface Project {
  title: string;
  files: Files;
  /** Of those who are left out, the first player is human and the others search. */
  seats: [who: string, seat: Seat][];
}

export interface Example extends Project {
  about: string;
}

export type Deed = [who: string, what: string];

export interface Tick {
  done: Deed[];
  /** Whether a human chose in it, which is where undo stops. */
  asked: boolean;
}

export interface Play {
  seed: number;
  ticks: Tick[];
  /** The play before an edit cut it short. Each later edit tries it again, until a human moves. */
  uncut?: Tick[];
}

/** The most text that a game may have, and the most files. */
export const MOST_BYTES = 4 << 20;
export const MOST_FILES = 100;

export const isRules = (name: string): boolean => /\.(dl|kif|gdl)$/i.test(name);
export const isTable = (name: string): boolean => /\.(csv|tsv|json)$/i.test(name);

/** Whether some other file has this one's name in quotes, as a directive that reads it does. */
export function isNamed(name: string, files: TextFile[]): boolean {
  const quoted = [`'${name}'`, `"${name}"`];
  return files.some((file) => file.name !== name && quoted.some((it) => file.text.includes(it)));
}

export function newPlay(): Play {
  const [bits = 0] = crypto.getRandomValues(new Uint32Array(1));
  return { seed: bits % 1_000_000_000, ticks: [] };
}

function fields(data: unknown): Record<string, unknown> {
  return typeof data === "object" && data !== null ? { ...data } : {};
}

const isPair = (it: unknown): it is Deed =>
  Array.isArray(it) && it.length === 2 && it.every((part) => typeof part === "string");

/** Checks a game that came from outside, and keeps only what a game has. */
export function readProject(data: unknown): Project {
  const { title, files, seats } = fields(data);
  const [main, ...others] = (Array.isArray(files) ? files : []).map((file) => {
    const { name, text } = fields(file);
    if (typeof name !== "string" || typeof text !== "string" || !name || name.length > 200) {
      throw new Error("one of its files is damaged");
    }
    // The editor counts a line break as one character, whatever it was.
    return { name, text: text.replace(/\r\n?/g, "\n") };
  });
  if (typeof title !== "string" || !main) throw new Error("it holds no game");
  const all: Files = [main, ...others];
  if (all.length > MOST_FILES) throw new Error(`it has more than ${MOST_FILES} files`);
  if (new Set(all.map((file) => file.name)).size < all.length) {
    throw new Error("two of its files have one name");
  }
  const isSeat = (it: unknown): it is [string, Seat] =>
    isPair(it) && SEATS.some((seat) => seat === it[1]);
  return {
    title: title.slice(0, 100),
    files: all,
    seats: Array.isArray(seats) ? seats.filter(isSeat) : [],
  };
}

/** A stored play, or a new one if that is damaged. */
export function readPlay(data: unknown): Play {
  const { seed, ticks, uncut } = fields(data);
  const areTicks = (all: unknown): all is Tick[] =>
    Array.isArray(all) && all.every((it) => Array.isArray(it?.done) && it.done.every(isPair));
  if (typeof seed !== "number" || !areTicks(ticks)) return newPlay();
  return { seed, ticks, uncut: areTicks(uncut) ? uncut : undefined };
}
