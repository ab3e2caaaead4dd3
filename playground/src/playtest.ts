// The pane that explores, solves and simulates.

import {
  button,
  byId,
  type Child,
  counted,
  download,
  fill,
  make,
  messageOf,
  redraw,
  select,
} from "./dom";
import { Dropped, type Engine } from "./engine";
import type { Files, Project } from "./model";
import type { Scene } from "./play/scene";
import type { Outcome, Test, Verb } from "./worker/playtest";

const VERBS: [Verb, name: string, about: string][] = [
  ["simulate", "Simulate", "Plays many games. Has a seat an edge? Which move is too good?"],
  ["explore", "Explore", "Visits every position. Can it be won? Can a player get stuck?"],
  ["solve", "Solve", "Finds each player's score under best play, and the best first moves."],
];

const field = (name: string, control: HTMLElement) =>
  make("label", {}, make("span", {}, name), control);
const number = (value: string, min: number, placeholder = "") =>
  make("input", { type: "number", min, max: 1e12, value, placeholder, required: !placeholder });
const text = (placeholder: string) =>
  make("input", { placeholder, autocapitalize: "off", spellcheck: "false" });

/** The command line's page runs its own script, so it gets a frame that has no origin. */
function frame(html: string): HTMLIFrameElement {
  const element = make("iframe", { src: "report.html", sandbox: "allow-scripts", title: "Report" });
  element.addEventListener("load", () => element.contentWindow?.postMessage(html, "*"), {
    once: true,
  });
  return element;
}

type Subject = () => { project: Project; scene?: Scene };

export class Playtest {
  readonly #engine: Engine;
  readonly #subject: Subject;
  #verb: Verb = "simulate";
  readonly #kinds = new Map<string, string>();
  readonly #plays = number("1000", 1);
  readonly #seed = number("0", 0);
  readonly #ticks = number("", 0, "default");
  readonly #goal = text("over");
  readonly #vary = text("target(6..8)");
  readonly #verbs = make("div", {
    class: "verbs",
    role: "group",
    "aria-label": "Kind of playtest",
  });
  readonly #fields = make("div", { class: "fields" });
  readonly #run = make("button", { class: "primary" }, "Run");
  readonly #stop = button("Stop", () => this.#engine.stop(), { hidden: true });
  readonly #bar = make("progress", { hidden: true, "aria-label": "Progress" });
  readonly #status = make("span", { role: "status" });
  readonly #outdated = make(
    "p",
    { class: "note warn", hidden: true },
    "The rules have changed since this run.",
  );
  readonly #results = make("div", { class: "results" });
  #tested?: Files;

  constructor(engine: Engine, subject: Subject) {
    [this.#engine, this.#subject] = [engine, subject];
    const controls = make("div", { class: "run" }, this.#run, this.#stop, this.#bar, this.#status);
    const form = make("form", {}, this.#verbs, this.#fields, controls);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#run.hidden) this.#start();
    });
    fill(byId("playtest"), form, this.#outdated, this.#results);
  }

  /** Forgets the last game. */
  reset(): void {
    this.#tested = undefined;
    this.#engine.stop();
    this.#kinds.clear();
    this.#goal.value = this.#vary.value = this.#ticks.value = "";
    fill(this.#results);
    fill(this.#status);
  }

  draw(): void {
    const [verb, { project, scene }] = [this.#verb, this.#subject()];
    this.#outdated.hidden = !this.#tested || this.#tested === project.files;
    const choose = (chosen: Verb) => () => {
      this.#verb = chosen;
      this.draw();
    };
    redraw(this.#verbs, verb, () =>
      VERBS.map(([it, name, about]) =>
        make(
          "button",
          { type: "button", "aria-pressed": `${it === verb}`, "data-key": it, click: choose(it) },
          make("b", {}, name),
          make("span", {}, about),
        ),
      ),
    );
    const kinds: [string, string][] = [
      ["random", "at random"],
      ...(scene?.hasScript ? [["rules", "by its rules"] as [string, string]] : []),
      ["search:20", "a quick search"],
      ["search:200", "a deeper search"],
    ];
    for (const [who, kind] of this.#kinds) {
      if (!kinds.some(([offered]) => offered === kind)) this.#kinds.delete(who);
    }
    const players = scene?.players.map((it) => it.who) ?? [];
    const seat = (who: string) =>
      field(
        `${who} plays`,
        select(kinds, this.#kinds.get(who) ?? "random", (kind) => this.#kinds.set(who, kind)),
      );
    redraw(this.#fields, [verb, players, kinds], () => [
      ...(verb === "simulate"
        ? [field("Plays", this.#plays), ...players.map(seat), field("Seed", this.#seed)]
        : []),
      verb === "explore" && field("Goal", this.#goal),
      field("Most ticks", this.#ticks),
      field("Vary a fact", this.#vary),
    ]);
  }

  #test(): Test {
    const [verb, { project, scene }] = [this.#verb, this.#subject()];
    const options: Test["options"] = {
      ticks: this.#ticks.value ? this.#ticks.valueAsNumber : undefined,
      vary: this.#vary.value.trim() || undefined,
    };
    if (verb === "explore") options.goal = this.#goal.value.trim() || undefined;
    if (verb !== "simulate") return { files: project.files, verb, seed: 0, options };
    const seated = [...this.#kinds].filter(([who]) => scene?.players.some((it) => it.who === who));
    options.players = Object.fromEntries(seated);
    [options.plays, options.title] = [this.#plays.valueAsNumber, project.title];
    return { files: project.files, verb, seed: this.#seed.valueAsNumber, options };
  }

  async #start(): Promise<void> {
    const test = this.#test();
    const total = test.options.vary ? undefined : test.options.plays;
    const unit = test.verb === "simulate" ? "play" : "position";
    const say = (status: string) => this.#tested === test.files && fill(this.#status, status);
    let done = 0;
    this.#tested = test.files;
    this.#setRunning(true);
    this.#bar.removeAttribute("value");
    fill(this.#results);
    say("Running…");
    try {
      const outcome = await this.#engine.call("playtest", test, (count) => {
        done = count;
        if (total) this.#bar.value = done / total;
        say(`${counted(done, unit)} so far`);
      });
      say(outcome.error ? "Ended early" : "Done");
      fill(this.#results, ...this.#report(outcome));
    } catch (error) {
      say(error instanceof Dropped ? `Stopped after ${counted(done, unit)}` : "Not run");
      if (!(error instanceof Dropped))
        fill(this.#results, make("pre", { class: "bad" }, messageOf(error)));
    } finally {
      this.#setRunning(false);
    }
  }

  #setRunning(isRunning: boolean): void {
    const [from, to] = isRunning ? [this.#run, this.#stop] : [this.#stop, this.#run];
    const hadFocus = document.activeElement === from;
    [from.hidden, to.hidden, this.#bar.hidden] = [true, false, !isRunning];
    if (hadFocus) to.focus();
    this.draw();
  }

  #report({ text, html, warnings, error }: Outcome): Child[] {
    const block = (tone: string, lines: string) => make("pre", { class: tone, tabindex: 0 }, lines);
    return [
      text && block("report", text),
      error && block("bad", error),
      warnings.length > 0 && block("warn", warnings.join("\n")),
      html && frame(html),
      html && button("Download the report", () => download("report.html", html)),
    ];
  }
}
