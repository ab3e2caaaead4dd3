// The pane in which a game is played, both in the playground and in a saved page.

import { brief, button, make, redraw, select } from "../dom";
import { SEATS, type Seat } from "../model";
import { BoardView, colourOf } from "./board";
import { drawNotes } from "./notes";
import { outcome, scoreText } from "./outcome";
import type { Scene } from "./scene";
import type { Table } from "./table";
import { type Jump, WhySheet } from "./why";

const SEAT_NAMES: Record<Seat, string> = {
  human: "Human",
  search: "Computer: search",
  rules: "Computer: rules",
  random: "Computer: random",
};

/** A longer list of moves has a filter, and no more than `MOST_MOVES` are drawn. */
const MANY_MOVES = 40;
const MOST_MOVES = 200;

const section = (name: string) =>
  make("section", { class: name.toLowerCase(), "aria-label": name });

export class PlayView {
  readonly #table: Table;
  readonly #isDesigner: boolean;
  readonly #board: BoardView;
  readonly #why: WhySheet;
  readonly #status = make("h2", { class: "status", "aria-live": "polite" });
  readonly #undo = button("Undo", () => this.#table.undo());
  readonly #notes = make("div", { class: "notes", role: "status" });
  readonly #cover = make("div", { class: "cover" });
  readonly #filter = make("input", { type: "search", "aria-label": "Find a move" });
  readonly #moves = section("Moves");
  readonly #timeline = section("Timeline");
  readonly #facts = section("Facts");
  readonly #players = section("Players");
  readonly #stage = make("div", { class: "stage" });
  #shown?: Scene;
  readonly element: HTMLElement;

  /** Only a designer has rules to `jump` to, and may look at secrets. */
  constructor(table: Table, jump?: Jump) {
    [this.#table, this.#isDesigner] = [table, jump !== undefined];
    this.#why = new WhySheet(table, jump);
    this.#board = new BoardView({
      move: (text) => table.move(text),
      // While a computer thinks, a click is more likely an early move than a question.
      explain: (fact) => this.element.ariaBusy === "false" && this.#why.explain(fact),
      narrow: () => this.draw(),
    });
    this.#filter.placeholder = "Find a move";
    this.#filter.addEventListener("input", () => this.draw());
    this.#stage.append(this.#board.element);
    const restart = button("New play", () => table.restart());
    this.element = make(
      "div",
      { class: "play" },
      make("header", {}, this.#status, this.#undo, restart),
      this.#notes,
      this.#cover,
      this.#stage,
      this.#filter,
      this.#moves,
      this.#facts,
      this.#timeline,
      this.#players,
      this.#why.element,
    );
    document.addEventListener("keydown", (event) => this.#press(event));
  }

  draw(): void {
    const { scene, trouble, isCurrent, canUndo } = this.#table;
    // A proof is of one position, and may tell the secrets of the next.
    if (scene !== this.#shown) {
      [this.#shown, this.#filter.value] = [scene, ""];
      this.#why.close();
    }
    const rests = scene && (scene.ending || scene.asked !== undefined || scene.at < scene.reached);
    this.element.ariaBusy = String(!trouble && !(isCurrent && rests));
    this.element.classList.toggle("stale", trouble !== undefined && trouble.kind !== "play");
    this.element.classList.toggle("boardless", !scene?.board);
    this.#undo.disabled = !canUndo;
    this.#undo.hidden = scene !== undefined && !this.#table.mayRewind;
    this.#board.show(scene?.board, scene?.moves ?? []);
    this.#stage.hidden = !scene?.board;
    this.#drawStatus(scene);
    drawNotes(this.#notes, this.#table);
    this.#drawCover(scene?.handOver ? scene.asked : undefined);
    this.#drawMoves(scene);
    this.#drawFacts(scene);
    this.#drawTimeline(scene);
    this.#drawPlayers(scene);
  }

  #press(event: KeyboardEvent): void {
    const isTyping = (event.target as Element).closest("input, select, dialog, .why, #rules, nav");
    const isPlain = !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey);
    const moves = this.#table.scene?.moves ?? [];
    if (isTyping || !isPlain || !this.element.offsetParent) return;
    if (event.key.startsWith("Arrow") && moves.some((it) => it.key)) event.preventDefault();
    const move = moves.find((it) => it.key === event.key);
    if (move) this.#table.move(move.text);
  }

  #swatch(who: string): HTMLElement {
    const players = this.#table.scene?.players.map((it) => it.who) ?? [];
    return make("span", { class: `swatch ${colourOf(who, players)}` });
  }

  #drawStatus(scene: Scene | undefined): void {
    const { trouble } = this.#table;
    let [text, who]: [string, string?] = [trouble ? "Paused" : scene ? "Playing…" : "Starting…"];
    if (scene && scene.at < scene.reached) text = `Tick ${scene.at} of ${scene.reached}`;
    else if (scene?.ending) ({ text, winner: who } = outcome(scene.ending));
    else if (scene?.asked !== undefined && !trouble) {
      who = scene.asked;
      text = scene.isShared ? `${who} to move` : who === "you" ? "Your move" : `Your move, ${who}`;
    }
    redraw(this.#status, [text, who], () => [who !== undefined && this.#swatch(who), text]);
  }

  #drawCover(who: string | undefined): void {
    redraw(this.#cover, who, () =>
      who === undefined
        ? []
        : [
            make("h3", {}, `Pass the screen to ${who}`),
            make("p", {}, "Everyone else, look away."),
            button(`I am ${who}`, () => this.#table.takeScreen(), { class: "primary" }),
          ],
    );
  }

  #drawMoves(scene: Scene | undefined): void {
    const { fitting, isNarrowed } = this.#board;
    const wanted = this.#filter.value.replaceAll(" ", "").toLowerCase();
    const moves = fitting.filter((it) =>
      it.text.replaceAll(" ", "").toLowerCase().includes(wanted),
    );
    const isEnd = scene?.ending && scene.at === scene.reached;
    const scores = isEnd ? scene.ending?.scores : undefined;
    this.#filter.hidden = (scene?.moves.length ?? 0) <= MANY_MOVES;
    this.#moves.hidden = !scene || scene.handOver;
    const past = scene && scene.at < scene.reached ? scene.at : undefined;
    const { mayRewind } = this.#table;
    redraw(this.#moves, [moves, isNarrowed, scores, past, mayRewind, scene?.asked], () => {
      // What lies below keeps its place while there are no moves to list.
      const keepsRoom = moves.length === 0 && !scores;
      this.#moves.style.minHeight = keepsRoom ? `${this.#moves.offsetHeight}px` : "";
      const chips = moves.slice(0, MOST_MOVES).map((move) =>
        button(brief(move.text), () => this.#table.move(move.text), {
          class: "chip move",
          // The focus must not show the next human what this one has chosen.
          "data-key": `${scene?.asked} ${move.text}`,
          pointerenter: () => this.#board.preview(move),
          pointerleave: () => this.#board.preview(undefined),
        }),
      );
      const results = scores?.map(([who, score]) =>
        make("span", { class: "score" }, this.#swatch(who), scoreText(who, score)),
      );
      const foremost = { class: "primary", "data-key": "" };
      return [
        make(
          "header",
          {},
          make("h3", {}, scores ? "Result" : past === undefined ? "Moves" : "An earlier tick"),
          isNarrowed && button("Show all", () => this.#board.unpick(), { class: "link" }),
        ),
        make(
          "div",
          { class: "chips" },
          ...(results ?? chips),
          past !== undefined && button("Back to now", () => this.#table.visit(undefined), foremost),
          past !== undefined &&
            mayRewind &&
            button("Play on from here", () => this.#table.rewind(past)),
          scores && button("Play again", () => this.#table.restart(), foremost),
          moves.length > MOST_MOVES && make("small", {}, `and ${moves.length - MOST_MOVES} more`),
        ),
      ];
    });
  }

  #drawFacts(scene: Scene | undefined): void {
    const { facts = [], moreFacts = 0, viewer, keepsSecrets } = scene ?? {};
    this.#facts.hidden = !scene || (keepsSecrets === true && facts.length === 0);
    const chip = (fact: string) =>
      keepsSecrets
        ? make("span", { class: "chip fact" }, fact)
        : button(fact, () => this.#why.explain(fact), { class: "chip fact", "data-key": fact });
    redraw(this.#facts, [facts, moreFacts, viewer, keepsSecrets], () => [
      make(
        "header",
        {},
        make("h3", {}, keepsSecrets ? `Seen by ${viewer ?? "you"}, latest first` : "Facts"),
        !keepsSecrets && facts.length > 0 && make("small", {}, "Click one to see why it holds"),
        !keepsSecrets && button("Ask why…", () => this.#why.explain(""), { class: "link" }),
      ),
      make(
        "div",
        { class: "chips" },
        ...facts.map(chip),
        moreFacts > 0 && make("small", {}, `and ${moreFacts} more`),
      ),
    ]);
  }

  #drawTimeline(scene: Scene | undefined): void {
    const { timeline = [], at } = scene ?? {};
    this.#timeline.hidden = timeline.length === 0;
    redraw(this.#timeline, [timeline, at], () => {
      const entries = timeline.map(({ tick, text }) =>
        make(
          "button",
          {
            type: "button",
            class: "chip tick",
            "data-key": tick,
            "aria-current": tick === at && "step",
            click: () => this.#table.visit(tick),
          },
          make("b", {}, String(tick)),
          ` ${text}`,
        ),
      );
      const strip = make("div", { class: "strip" }, ...entries);
      const current = entries.find((entry) => entry.ariaCurrent);
      queueMicrotask(() => strip.scrollTo((current?.offsetLeft ?? 0) - strip.clientWidth / 2, 0));
      return [make("header", {}, make("h3", {}, "Timeline")), strip];
    });
  }

  #drawPlayers(scene: Scene | undefined): void {
    const table = this.#table;
    const { players = [], hasScript, isHidden } = scene ?? {};
    this.#players.hidden = players.length === 0;
    const seat = ({ who, seat }: Scene["players"][number]) => {
      const kinds = SEATS.filter((it) => it !== "rules" || hasScript || seat === it);
      const options = kinds.map((it): [Seat, string] => [it, SEAT_NAMES[it]]);
      const menu = select(options, seat, (kind) => table.seat(who, kind));
      [menu.dataset.key, menu.ariaLabel] = [who, `Who plays ${who}`];
      return make("label", {}, this.#swatch(who), who, menu);
    };
    const peek = () =>
      make("input", {
        type: "checkbox",
        checked: table.peek,
        "data-key": "",
        change: () => table.showSecrets(!table.peek),
      });
    redraw(this.#players, [players, hasScript, isHidden, table.peek], () => [
      make("header", {}, make("h3", {}, "Players")),
      make(
        "div",
        { class: "seats" },
        ...players.map(seat),
        isHidden && this.#isDesigner && make("label", {}, peek(), "Show secrets"),
      ),
    ]);
  }
}
