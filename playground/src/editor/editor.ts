// The files of a game, one at a time in CodeMirror, with their problems below.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import type { Place, Problem } from "ludolog";
import { notify } from "../dialogs";
import { button, byId, make, messageOf, redraw } from "../dom";
import { Dropped, type Engine } from "../engine";
import type { Files } from "../model";
import { assistance, offsetOf } from "./assist";
import { colours } from "./language";

/** Milliseconds after a keystroke until the rules are checked, and that a check may take. */
const DELAY = 120;
const LONGEST_CHECK = 20_000;

type Edit = Problem["fixes"][number]["edit"];

export class Editor {
  readonly #engine: Engine;
  readonly #changed: (files: Files) => void;
  readonly #view = new EditorView({ parent: byId("code") });
  /** The selection and the undo history of each file that has been shown. */
  readonly #states = new Map<string, EditorState>();
  #files: Files;
  #timer?: ReturnType<typeof setTimeout>;
  file: string;

  constructor(engine: Engine, files: Files, changed: (files: Files) => void) {
    [this.#engine, this.#files, this.#changed] = [engine, files, changed];
    this.file = files[0].name;
  }

  /** Shows other files. One whose text has changed can be undone, unless the game `isNew`. */
  load(files: Files, name: string, isNew: boolean): void {
    if (isNew) this.#states.clear();
    for (const [known, state] of this.#states) {
      const insert = files.find((file) => file.name === known)?.text;
      if (insert === undefined) this.#states.delete(known);
      else if (insert !== state.doc.toString()) {
        this.#states.set(
          known,
          state.update({ changes: { from: 0, to: state.doc.length, insert } }).state,
        );
      }
    }
    this.#files = files;
    this.#show(name);
  }

  jump(file: string, line: number): void {
    const start = { line: line - 1, character: 0 };
    this.#go({ file, start, end: { ...start, character: Number.MAX_SAFE_INTEGER } });
  }

  async format(): Promise<void> {
    const [name, { doc }] = [this.file, this.#view.state];
    try {
      const insert = await this.#engine.call("format", { name, text: doc.toString() });
      if (this.#view.state.doc !== doc || insert === doc.toString()) return;
      const anchor = Math.min(this.#view.state.selection.main.head, insert.length);
      this.#view.dispatch({ changes: { from: 0, to: doc.length, insert }, selection: { anchor } });
    } catch (error) {
      if (error instanceof Dropped) return;
      notify(`Nothing was formatted. ${messageOf(error).split("\n")[0]}`, "bad");
    }
  }

  #show(name: string): void {
    const { name: file, text } = this.#files.find((it) => it.name === name) ?? this.#files[0];
    const state = this.#states.get(file) ?? this.#stateOf(file, text);
    this.file = file;
    this.#states.set(file, state);
    this.#view.setState(state);
    this.#view.scrollDOM.scrollTo(0, 0);
    byId("format").hidden = !file.endsWith(".dl");
    byId("remove").hidden = file === this.#files[0].name;
    const names = this.#files.map((it) => it.name);
    redraw(byId("files"), [names, file], () =>
      names.map((it) =>
        button(it, () => this.#show(it), { "aria-pressed": `${it === file}`, "data-key": it }),
      ),
    );
    this.#checkSoon();
  }

  #stateOf(name: string, doc: string): EditorState {
    const subject = () => ({ files: this.#files, file: this.file });
    const format = { key: "Shift-Alt-f", run: () => Boolean(this.format()) };
    const forRules = [
      colours,
      bracketMatching(),
      closeBrackets(),
      assistance({ engine: this.#engine, subject, go: (place) => this.#go(place) }),
      keymap.of([format, ...closeBracketsKeymap]),
      EditorView.lineWrapping,
    ];
    const extensions = [
      name.endsWith(".dl") ? forRules : [],
      lineNumbers(),
      history(),
      drawSelection(),
      highlightActiveLine(),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": `The text of ${name}` }),
      // The page takes a dropped file as a file, and not as text to insert.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ state, docChanged }) => {
        this.#states.set(name, state);
        if (docChanged) this.#edited(name, state.doc.toString());
      }),
    ];
    return EditorState.create({ doc, extensions });
  }

  #edited(name: string, text: string): void {
    this.#files = this.#files.map((it) => (it.name === name ? { name, text } : it)) as Files;
    this.#changed(this.#files);
    this.#checkSoon();
  }

  #go({ file, start, end }: Place): void {
    if (!this.#files.some((it) => it.name === file)) return;
    if (file !== this.file) this.#show(file);
    const [anchor, head] = [end, start].map((point) => offsetOf(this.#view.state.doc, point));
    const effects = EditorView.scrollIntoView(head ?? 0, { y: "center" });
    this.#view.dispatch({ selection: { anchor: anchor ?? 0, head }, effects });
    this.#view.focus();
  }

  /** A fix is for the text that was checked, and would garble any other. */
  #fix({ place, text: insert }: Edit, checked: Files): void {
    if (checked !== this.#files || !checked.some((it) => it.name === place.file)) return;
    this.#go(place);
    this.#view.dispatch(this.#view.state.replaceSelection(insert));
  }

  #checkSoon(): void {
    this.#engine.drop();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), DELAY);
  }

  async #check(): Promise<void> {
    const [files, file] = [this.#files, this.file];
    const fail = (message: string) => {
      const start = { line: 0, character: 0 };
      this.#report([{ place: { file, start, end: start }, is_warning: true, message, fixes: [] }]);
    };
    const timer = setTimeout(() => {
      this.#engine.stop();
      fail(`These rules were not checked: it took over ${LONGEST_CHECK / 1000} seconds.`);
    }, LONGEST_CHECK);
    try {
      this.#report(await this.#engine.call("problems", { files, file }));
    } catch (error) {
      if (!(error instanceof Dropped)) fail(messageOf(error));
    } finally {
      clearTimeout(timer);
    }
  }

  #report(problems: Problem[]): void {
    const [{ state }, checked] = [this.#view, this.#files];
    const diagnostics = problems
      .filter(({ place }) => place.file === this.file)
      .map(({ place, is_warning, message, fixes }) => ({
        from: offsetOf(state.doc, place.start),
        to: offsetOf(state.doc, place.end),
        severity: is_warning ? ("warning" as const) : ("error" as const),
        message,
        actions: fixes.map(({ title, edit }) => ({
          name: title,
          apply: () => this.#fix(edit, checked),
        })),
      }));
    this.#view.dispatch(setDiagnostics(state, diagnostics));
    const item = ({ place, is_warning, message, fixes }: Problem) =>
      make(
        "li",
        { class: is_warning ? "warn" : "bad" },
        button(`${place.file}:${place.start.line + 1}`, () => this.#go(place), { class: "link" }),
        make("span", {}, message),
        ...fixes.map(({ title, edit }) => button(title, () => this.#fix(edit, checked))),
      );
    const items = problems.map(item);
    byId("problems").replaceChildren(
      ...(items.length ? items : [make("li", { class: "fine" }, "No problems")]),
    );
  }
}
