// The open game: passes each change on to the editor, the play and the store.

import { agrees, notify } from "../dialogs";
import { byId, download, messageOf } from "../dom";
import { Editor } from "../editor/editor";
import { Engine, type Parts } from "../engine";
import { type Files, newPlay, type Project, type TextFile } from "../model";
import { Table } from "../play/table";
import { PlayView } from "../play/view";
import { Playtest } from "../playtest";
import { gameOf, isPage, joined, readFile } from "./files";
import { pageOf, readPage } from "./page";
import { keepOnDesk, type Shelved, shelf, shelve, unshelve, type Work } from "./store";

/** Milliseconds after a keystroke until the play follows the rules. */
const DELAY = 300;

export const workOf = ({ id, version, project }: Shelved): Work => ({
  project,
  play: newPlay(),
  place: { id, version },
  isUnsaved: false,
});

export class Workshop {
  readonly editor: Editor;
  readonly #table: Table;
  readonly #view: PlayView;
  readonly #playtest: Playtest;
  #timer?: ReturnType<typeof setTimeout>;
  work: Work;

  constructor(parts: Parts, work: Work, showRules: () => void) {
    this.work = work;
    this.editor = new Editor(new Engine(parts), work.project.files, (files) => this.#edit(files));
    this.#table = new Table(new Engine(parts), work.project, work.play, () => this.#played());
    this.#view = new PlayView(this.#table, (file, line) => {
      showRules();
      this.editor.jump(file, line);
    });
    // A playtest is of the rules as they are typed, which the play may not have caught up with.
    const subject = () => ({ project: this.work.project, scene: this.#table.scene });
    this.#playtest = new Playtest(new Engine(parts), subject);
    byId("play").replaceChildren(this.#view.element);
    this.#show(work);
    if (work.isUnsaved) this.#save();
  }

  /** Opens other work. The last stays on the shelf, or the person agrees to lose it. */
  async open(work: Work): Promise<boolean> {
    if (this.work.isUnsaved) this.#save();
    const detail = `The browser could not store your changes to “${this.work.project.title}”. To keep them, cancel and choose Save as a page.`;
    if (this.work.isUnsaved && !(await agrees("Lose your changes?", detail, "Lose them")))
      return false;
    this.#show(work);
    return true;
  }

  /** Opens a game from a link or a file, and keeps it beside the others. */
  async adopt(project: Project): Promise<void> {
    const known = shelf().find((it) => JSON.stringify(it.project) === JSON.stringify(project));
    const work = known ? workOf(known) : { project, play: newPlay(), isUnsaved: false };
    if ((await this.open(work)) && !known) this.#save();
  }

  rename(title: string): void {
    this.work.project = { ...this.work.project, title: title.trim() || "Untitled" };
    this.#save();
  }

  /** Takes a game off the shelf, which may make room for the open one. */
  forget(id: string): void {
    unshelve(id);
    if (this.work.place?.id === id) this.work.place = undefined;
    if (this.work.isUnsaved) this.#save();
    else this.keep();
  }

  /** Files that are not said to `join` the open game may be another. */
  async take(dropped: File[], join = false): Promise<void> {
    try {
      const added = await Promise.all(dropped.map(readFile));
      const page = added.find((file) => isPage(file.name));
      if (page && added.length > 1) throw new Error(`${page.name} must be opened by itself`);
      const game = page ? readPage(page.text) : !join && gameOf(added, this.work.project.files);
      if (game) await this.adopt(game);
      else await this.add(added);
    } catch (error) {
      notify(`Nothing was added: ${messageOf(error)}.`, "bad");
    }
  }

  async add(added: TextFile[]): Promise<void> {
    const differs = (file: TextFile) =>
      this.work.project.files.some((it) => it.name === file.name && it.text !== file.text);
    const replaced = added.filter(differs).map((file) => file.name);
    const detail = `This game already has ${replaced.join(", ")}, with other text.`;
    if (replaced.length > 0 && !(await agrees("Replace it?", detail, "Replace"))) return;
    const { files, directives } = joined(this.work.project.files, added);
    this.editor.load(files, added[0]?.name ?? this.editor.file, false);
    this.#edit(files);
    const reading =
      directives.length > 0 ? ` ${files[0].name} now ends in ${directives.join(" ")}` : "";
    notify(`Added ${added.map((file) => file.name).join(", ")}.${reading}`);
  }

  async removeFile(): Promise<void> {
    const name = this.editor.file;
    if (!(await agrees(`Remove ${name}?`, "This cannot be undone.", "Remove"))) return;
    const [main, ...others] = this.work.project.files;
    const files: Files = [main, ...others.filter((file) => file.name !== name)];
    this.editor.load(files, main.name, false);
    this.#edit(files);
  }

  downloadFile(): void {
    const file = this.work.project.files.find((it) => it.name === this.editor.file);
    if (file) download(file.name, file.text);
  }

  async savePage(): Promise<void> {
    const { project } = this.work;
    try {
      const name =
        project.title
          .toLowerCase()
          .match(/[\p{L}\p{N}]+/gu)
          ?.join("-") ?? "game";
      download(`${name}.html`, await pageOf(project));
    } catch (error) {
      notify(`The page was not saved: ${messageOf(error)}. Download still saves each file.`, "bad");
    }
  }

  #show(work: Work): void {
    clearTimeout(this.#timer);
    this.work = work;
    byId("notices").replaceChildren();
    this.editor.load(work.project.files, work.project.files[0].name, true);
    this.#playtest.reset();
    this.#table.open(work.project, work.play);
  }

  #edit(files: Files): void {
    this.work.project = { ...this.work.project, files };
    this.#save();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#table.edit(this.work.project), DELAY);
  }

  #played(): void {
    const { play, project } = this.#table;
    this.work.play = play;
    const hasNewSeats = project.seats !== this.work.project.seats;
    this.work.project = { ...this.work.project, seats: project.seats };
    if (hasNewSeats && this.work.place) this.#save();
    else this.keep();
    this.#view.draw();
    this.#playtest.draw();
  }

  #save(): void {
    if (shelve(this.work) === "copied") {
      notify(
        "Another tab has changed this game, so your edits here go on as a copy. Games has both.",
      );
    }
    this.keep();
  }

  /** Keeps the work for a reload, and says whether it is saved. */
  keep(): void {
    const { project, place, isUnsaved } = this.work;
    keepOnDesk(this.work);
    const title = byId("title") as HTMLInputElement;
    if (document.activeElement !== title) title.value = project.title;
    document.title = `${project.title} · ludolog playground`;
    byId("saved").textContent = isUnsaved ? "Not saved" : place ? "Saved in this browser" : "";
    byId("unsaved").hidden = !isUnsaved;
  }
}
