// Puts the page together, and follows the run that its address names.

import { $, runs, title } from "./data.js";
import { showMeasures } from "./measures.js";
import { showPlays } from "./plays.js";
import { setUpRuns } from "./runs.js";
import { showLengths, showPlayers, showSummary } from "./summary.js";
import { showEvents, showMoves } from "./tables.js";

const PARTS = [
  showSummary,
  showPlayers,
  showLengths,
  showMeasures,
  showEvents,
  showMoves,
  showPlays,
];

document.title = title ? `Playtest: ${title}` : "Playtest";
$("#title").textContent = document.title;
if (runs.length) {
  const choose = setUpRuns((at) => {
    if (runs.length > 1) history.replaceState(null, "", `#run=${at + 1}`);
    for (const show of PARTS) show(runs[at]);
  });
  const follow = () => {
    const at = Number(new URLSearchParams(location.hash.slice(1)).get("run")) - 1;
    choose(runs[at] ? at : 0);
  };
  addEventListener("hashchange", follow);
  follow();
}
