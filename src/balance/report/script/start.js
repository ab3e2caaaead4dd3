// Puts the page together, in the words of its game.

import { drawLevels, drawTypeChart } from "./charts.js";
import { byId, capital, data, element, entrants, grouped, isSampled, noun, nouns } from "./data.js";
import { HeatMap } from "./map.js";
import { drawAdvice, drawDetail, drawRanking } from "./ranking.js";
import { followAddress } from "./view.js";

const haveAllMet = entrants.every((one) => one.estimated === 0);
if (data.title) document.title = byId("title").textContent = `Balance report: ${data.title}`;
byId("subtitle").textContent = [
  `${grouped(entrants.length)} ${entrants.length === 1 ? noun : nouns}`,
  haveAllMet ? ", each against every other" : "",
  data.level === null ? "" : ` at level ${grouped(data.level)}`,
  data.fight ? ", unevolved." : ".",
  isSampled ? " The figures come from a sample of games, and have 95% bounds." : "",
].join("");
for (const note of data.notes) {
  const text = `${capital(note).replace(/`([^`]*)`/g, "“$1”")}.`;
  byId("notes").append(element("li", {}, text));
}
byId("origin").textContent = data.fight
  ? "Fights have no moves, speed or chance."
  : data.origin && `Matchups come from ${data.origin}.`;
byId("depth").hidden = data.steps === 2;
if (isSampled) {
  byId("depth").textContent = "Deeper is more surely one-sided.";
  byId("even").append(" or unsure");
}
byId("unmet").hidden = haveAllMet;

drawRanking();
drawDetail();
drawAdvice();
if (data.types.length) drawTypeChart();
else for (const id of ["chart-section", "by-type"]) byId(id).remove();
if (data.levels.length) drawLevels();
else byId("levels-section").remove();
new HeatMap();
followAddress();
