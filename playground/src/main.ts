// The playground: loads the engine, finds the work to open, and connects the page's controls.

import { notify } from "./dialogs";
import { byId, fill, make, messageOf } from "./dom";
import { prepare } from "./engine";
import type { Example } from "./model";
import { readFragment } from "./work/link";
import { addFile, chooseGame, share, tryOut } from "./work/menus";
import { fetched } from "./work/page";
import { desk, shelf } from "./work/store";
import { Workshop, workOf } from "./work/workshop";

/** The build puts them in. */
declare const EXAMPLES: [Example, ...Example[]];

const tabs = [...document.querySelectorAll<HTMLElement>("nav [data-pane]")];
const wide = matchMedia("(min-width: 900px)");

/** A wide window always shows the rules. */
function showPane(wanted: string | undefined): void {
  const pane = wanted === "rules" && wide.matches ? "play" : wanted;
  document.body.dataset.pane = pane;
  for (const tab of tabs) tab.ariaPressed = String(tab.dataset.pane === pane);
}

async function followLink(workshop: Workshop): Promise<void> {
  const fragment = location.hash;
  if (!fragment) return;
  try {
    await workshop.adopt(await readFragment(fragment));
    showPane("play");
  } catch (error) {
    notify(`This link could not be opened: ${messageOf(error)}. Your work is as it was.`, "bad");
  }
  // A reload must bring back the edits, and not the link's game.
  history.replaceState(history.state, "", location.pathname + location.search);
  workshop.keep();
}

function acceptFiles(workshop: Workshop): void {
  const picker = byId("picker") as HTMLInputElement;
  picker.addEventListener("change", () => {
    workshop.take([...(picker.files ?? [])], picker.dataset.purpose === "join");
    picker.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") workshop.take([...event.dataTransfer.files]);
    });
  }
}

async function start(): Promise<void> {
  const [script, wasm] = await Promise.all([fetched("worker.js"), fetched("ludolog.wasm")]);
  const parts = await prepare(await script.text(), await wasm.arrayBuffer());
  const [latest] = shelf();
  const work = desk() ?? (latest ? workOf(latest) : tryOut(EXAMPLES[0]));
  const workshop = new Workshop(parts, work, () => showPane("rules"));

  const actions: Record<string, () => unknown> = {
    games: () => chooseGame(workshop, EXAMPLES),
    share: () => share(workshop),
    save: () => workshop.savePage(),
    rescue: () => workshop.savePage(),
    add: () => addFile(workshop),
    format: () => workshop.editor.format(),
    download: () => workshop.downloadFile(),
    remove: () => workshop.removeFile(),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
  const title = byId("title") as HTMLInputElement;
  title.addEventListener("input", () => workshop.rename(title.value));
  addEventListener("hashchange", () => followLink(workshop));
  addEventListener("beforeunload", (event) => workshop.work.isUnsaved && event.preventDefault());
  acceptFiles(workshop);
  await followLink(workshop);
}

for (const tab of tabs) tab.addEventListener("click", () => showPane(tab.dataset.pane));
wide.addEventListener("change", () => showPane(document.body.dataset.pane));
start().catch((error) => {
  const text = `The playground could not start: ${messageOf(error)}. Your work is still stored.`;
  fill(byId("play"), make("p", { class: "note bad" }, text));
});
