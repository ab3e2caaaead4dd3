// Keeps work in the browser. Edited games are on a shelf that all tabs share, and each tab has a
// desk of its own for its game and its play.
//
// Invariant: a game on the shelf is replaced only by a tab that last saw that very version.

import { type Play, type Project, readPlay, readProject } from "../model";

const SHELF = "ludolog.game.";
const DESK = "ludolog.desk";

export interface Shelved {
  id: string;
  /** Differs after each write. */
  version: string;
  time: number;
  project: Project;
}

export interface Work {
  project: Project;
  play: Play;
  /** Where it is on the shelf. An example that nobody has edited is not there. */
  place?: { id: string; version: string };
  /** Whether it has edits that the shelf did not take. */
  isUnsaved: boolean;
}

const token = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Storage may be switched off, full or damaged. */
function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function shelved(id: string): Shelved | undefined {
  return attempt(() => {
    const { version, time, project } = JSON.parse(localStorage.getItem(SHELF + id) ?? "");
    return { id, version: String(version), time: Number(time), project: readProject(project) };
  });
}

/** The latest comes first. */
export function shelf(): Shelved[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const games = keys.flatMap(
    (key) => (key.startsWith(SHELF) && shelved(key.slice(SHELF.length))) || [],
  );
  return games.sort((a, b) => b.time - a.time);
}

export function unshelve(id: string): void {
  attempt(() => localStorage.removeItem(SHELF + id));
}

/** Puts work on the shelf. If another tab has changed it there, it becomes a copy beside that. */
export function shelve(work: Work): "saved" | "copied" | "refused" {
  const there = work.place && shelved(work.place.id);
  const isCopy = there !== undefined && there.version !== work.place?.version;
  const place = { id: isCopy || !work.place ? token() : work.place.id, version: token() };
  const project = isCopy
    ? { ...work.project, title: `${work.project.title} (copy)` }
    : work.project;
  try {
    const record = { version: place.version, time: Date.now(), project };
    localStorage.setItem(SHELF + place.id, JSON.stringify(record));
  } catch {
    work.isUnsaved = true;
    return "refused";
  }
  Object.assign(work, { place, project, isUnsaved: false });
  return isCopy ? "copied" : "saved";
}

/** Keeps work for a reload. The tab's history takes what its storage will not. */
export function keepOnDesk(work: Work, key = DESK): void {
  const json = JSON.stringify(work);
  try {
    sessionStorage.setItem(key, json);
  } catch {
    attempt(() => sessionStorage.removeItem(key));
    attempt(() => history.replaceState(json, ""));
  }
}

/** What this tab had before a reload, with any later edits of another tab. */
export function desk(key = DESK): Work | undefined {
  const json = attempt(() => sessionStorage.getItem(key)) ?? history.state;
  return attempt(() => {
    const { project, play, place, isUnsaved } = JSON.parse(json);
    const work = { project: readProject(project), play: readPlay(play), place, isUnsaved };
    const latest = place && !isUnsaved && shelved(place.id);
    if (!latest || latest.version === place.version) return work;
    return { ...work, project: latest.project, place: { id: latest.id, version: latest.version } };
  });
}
