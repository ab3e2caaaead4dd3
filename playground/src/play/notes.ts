// What is said above the board: slow or broken rules, a play that was cut short, and warnings.

import { button, type Child, counted, make, redraw } from "../dom";
import type { Table, Trouble } from "./table";

const note = (tone: string, text: string, ...more: Child[]) =>
  make("div", { class: `note ${tone}` }, make("p", {}, text), ...more);

function describe(trouble: Trouble, table: Table): HTMLElement {
  if (trouble.kind === "stopped") {
    const resume = button("Go on", () => table.resume(), { "data-key": "run" });
    return note("info", "Stopped. Your moves are kept.", resume);
  }
  const detail = make("pre", { tabindex: 0 }, trouble.message);
  if (trouble.kind === "rules") return note("bad", "The rules cannot run.", detail);
  if (!table.scene?.keepsSecrets) return note("bad", "The play cannot go on.", detail);
  const reveal: HTMLElement = button("Show the error", () => reveal.replaceWith(detail));
  return note("bad", "The play cannot go on. The error may tell a secret.", reveal);
}

export function drawNotes(element: HTMLElement, table: Table): void {
  const { trouble, isSlow, play, scene } = table;
  const [cut, warnings] = [play.uncut?.length, scene?.warnings ?? []];
  redraw(element, [trouble, isSlow, cut, warnings, scene?.keepsSecrets], () => {
    const stop = button("Stop", () => table.stop(), { "data-key": "run" });
    const comfort = "Until you move, another edit can bring the rest back.";
    return [
      isSlow && note("info", "The rules are taking long.", stop),
      trouble && describe(trouble, table),
      cut !== undefined &&
        !trouble &&
        note(
          "info",
          `These rules do not allow all ${counted(cut, "tick")} of the play. ${comfort}`,
        ),
      warnings.length > 0 &&
        make(
          "details",
          { class: "note warn" },
          make("summary", {}, counted(warnings.length, "warning")),
          make("pre", { tabindex: 0 }, warnings.join("\n")),
        ),
    ];
  });
}
