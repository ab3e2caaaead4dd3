// A game as one HTML file: the player's page, with the game as data in it.

import { type Project, readProject } from "../model";

const OPENING = '<script id="game" type="application/json">';
const CLOSING = "</script>";

export async function fetched(name: string): Promise<Response> {
  const response = await fetch(name);
  if (!response.ok) throw new Error(`${name} could not be loaded (${response.status})`);
  return response;
}

export async function pageOf({ title, files, seats }: Project): Promise<string> {
  // Without `<`, no text can end its element.
  const json = JSON.stringify({ title, files, seats }).replaceAll("<", "\\u003c");
  const page = await (await fetched("player.html")).text();
  return page.replace(OPENING, () => OPENING + json);
}

/** The game in a saved page, of which nothing is run. */
export function readPage(page: string): Project {
  const start = page.indexOf(OPENING) + OPENING.length;
  const json = page.slice(start, page.indexOf(CLOSING, start));
  if (start < OPENING.length || !json) throw new Error("it is no page that the playground saved");
  return readProject(JSON.parse(json));
}
