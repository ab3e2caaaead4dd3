// Completion, hover and go to definition, from the analysis in a worker.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import type { Extension, Text } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap } from "@codemirror/view";
import type { Place, Point } from "ludolog";
import { make } from "../dom";
import type { Engine } from "../engine";
import type { Files } from "../model";

export function offsetOf(doc: Text, { line, character }: Point): number {
  const found = doc.line(Math.min(line + 1, doc.lines));
  return Math.min(found.from + character, found.to);
}

interface Source {
  engine: Engine;
  subject: () => { files: Files; file: string };
  go: (place: Place) => void;
}

export function assistance({ engine, subject, go }: Source): Extension {
  const at = (doc: Text, offset: number) => {
    const { number, from } = doc.lineAt(offset);
    return { ...subject(), point: { line: number - 1, character: offset - from } };
  };

  // Help that fails is left out: whatever stopped it is shown as a problem.
  async function complete(context: CompletionContext) {
    const word = context.matchBefore(/[\p{L}\p{N}_]+/u);
    if (!word && !context.explicit) return null;
    const found = await engine
      .call("completions", at(context.state.doc, context.pos))
      .catch(() => []);
    return {
      from: word?.from ?? context.pos,
      options: found.map(({ label, text, detail, kind }) => ({
        label,
        apply: text,
        detail,
        type: kind,
      })),
    };
  }

  const hover = hoverTooltip(
    async ({ state }, offset) => {
      const found = await engine.call("hover", at(state.doc, offset)).catch(() => null);
      if (!found || !(found.code || found.comment || found.facts.length)) return null;
      const facts = [...found.facts, ...(found.more ? [`and ${found.more} more`] : [])];
      const dom = make(
        "div",
        { class: "hover" },
        found.code && make("pre", {}, found.code),
        found.comment && make("p", {}, found.comment),
        facts.length > 0 && make("pre", { class: "t-faint" }, facts.join("\n")),
      );
      const { from = offset, to = offset } = state.wordAt(offset) ?? {};
      return { pos: from, end: to, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );

  function define(view: EditorView, offset: number | null): boolean {
    if (offset === null) return false;
    engine.call("definitions", at(view.state.doc, offset)).then(
      ([place]) => place && go(place),
      () => {},
    );
    return true;
  }

  return [
    autocompletion({ override: [complete], icons: false }),
    hover,
    keymap.of([{ key: "F12", run: (view) => define(view, view.state.selection.main.head) }]),
    EditorView.domEventHandlers({
      mousedown: (event, view) =>
        (event.ctrlKey || event.metaKey) && define(view, view.posAtCoords(event)),
    }),
  ];
}
