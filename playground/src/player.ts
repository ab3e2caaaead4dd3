// A saved page: one game to play, with the engine and its worker as data in the same file.

import { dialog } from "./dialogs";
import { byId, fill, make, messageOf } from "./dom";
import { Engine, prepare } from "./engine";
import { newPlay, readProject } from "./model";
import { Table } from "./play/table";
import { PlayView } from "./play/view";
import { fromBase64 } from "./work/link";
import { desk, keepOnDesk } from "./work/store";

/** A page may be hosted beside the playground, whose desk it must leave alone. */
const DESK = "ludolog.page";

function unpacked(id: string): Response {
  const packed = new Blob([fromBase64(byId(id).textContent)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("gzip")));
}

/** The comment that opens the rules, without any line that is a command. */
function introduction(rules: string): string {
  const [comment = ""] = /^(%.*\n)*/.exec(rules) ?? [];
  const lines = comment.split("\n").map((line) => line.replace(/^%+ ?/, ""));
  const text = lines.filter((line) => !line.startsWith("ludolog ")).join("\n");
  return text.replace(/(?<=\S)\n(?=\S)/g, " ").trim();
}

async function start(): Promise<void> {
  const project = readProject(JSON.parse(byId("game").textContent));
  document.title = project.title;
  fill(byId("name"), project.title);
  const about = introduction(project.files[0].text);
  byId("about").hidden = !about;
  byId("about").onclick = () => dialog(project.title, make("p", { class: "prose" }, about));
  const parts = await prepare(
    await unpacked("worker").text(),
    await unpacked("engine").arrayBuffer(),
  );
  const kept = desk(DESK);
  const isSame = kept && JSON.stringify(kept.project.files) === JSON.stringify(project.files);
  const work = isSame ? kept : { project, play: newPlay() };
  const table: Table = new Table(new Engine(parts), work.project, work.play, () => {
    keepOnDesk({ project: table.project, play: table.play, isUnsaved: false }, DESK);
    view.draw();
  });
  const view = new PlayView(table);
  fill(byId("play"), view.element);
  table.resume();
}

start().catch((error) => {
  fill(
    byId("play"),
    make("p", { class: "note bad" }, `This game could not start: ${messageOf(error)}.`),
  );
});
