// Files that are dropped in or picked, and how they join a game.

import {
  type Files,
  isNamed,
  isRules,
  isTable,
  MOST_BYTES,
  MOST_FILES,
  type Project,
  readProject,
  type TextFile,
} from "../model";

/** A saved page is mostly the engine. */
const LARGEST_PAGE = 64 << 20;

export const isPage = (name: string): boolean => /\.html?$/i.test(name);

export function checkName(name: string): void {
  if (!/^[^'"\\/]{1,100}\.(dl|kif|gdl|csv|tsv|json|txt|xsb|sok)$/i.test(name)) {
    const endings = ".dl, .kif, .gdl, .csv, .tsv, .json, .txt, .xsb or .sok";
    throw new Error(`“${name}” needs a name without quotes or slashes that ends in ${endings}`);
  }
}

export async function readFile(file: File): Promise<TextFile> {
  const { name, size } = file;
  const most = isPage(name) ? LARGEST_PAGE : MOST_BYTES;
  if (!isPage(name)) checkName(name);
  if (size > most) throw new Error(`${name} is larger than ${most >> 20} MiB`);
  const bytes = await file.arrayBuffer();
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return { name, text: text.replace(/\r\n?/g, "\n") };
  } catch {
    throw new Error(`${name} is not UTF-8 text; a spreadsheet saves that as “CSV UTF-8”`);
  }
}

/** Rules that the open game does not know are a game of their own, with all that came beside them. */
export function gameOf(added: TextFile[], open: Files): Project | undefined {
  const isKnown = (name: string) => open.some((it) => it.name === name) || isNamed(name, open);
  const roots = added.filter(({ name }) => isRules(name) && !isNamed(name, added));
  const [main] = roots.sort((a, b) => b.text.length - a.text.length);
  if (!main || roots.every(({ name }) => isKnown(name))) return undefined;
  const { files } = joined([main], added);
  return readProject({ title: main.name.replace(/\.\w+$/, ""), files });
}

function directiveFor({ name, text }: TextFile): string | undefined {
  if (name.endsWith(".dl")) return `:- include('${name}').`;
  if (!isTable(name)) return undefined;
  const [first = ""] = text.split("\n", 1);
  const hasHeader = !/\.json$/i.test(name) && !/(^|[,;\t])\s*-?[\d.]+\s*($|[,;\t])/.test(first);
  return `:- input('${name}'${hasHeader ? ", header" : ""}).`;
}

/** Adds or replaces files, and has the rules read those that nothing names yet. */
export function joined(open: Files, added: TextFile[]): { files: Files; directives: string[] } {
  const texts = new Map([...open, ...added].map(({ name, text }) => [name, text]));
  const files = Array.from(texts, ([name, text]) => ({ name, text })) as Files;
  if (files.length > MOST_FILES) throw new Error(`a game has at most ${MOST_FILES} files`);
  const [main] = files;
  const unread = added.filter(({ name }) => name !== main.name && !isNamed(name, files));
  const directives = main.name.endsWith(".dl")
    ? unread.flatMap((it) => directiveFor(it) ?? [])
    : [];
  if (directives.length > 0) main.text = `${main.text.trimEnd()}\n\n${directives.join("\n")}\n`;
  return { files, directives };
}
