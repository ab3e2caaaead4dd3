// Draws the report from the page's data. Names only ever go into the page as text.

/**
 * @typedef {object} Entry
 * @property {string} name
 * @property {number[]} types
 * @property {number} hp
 * @property {number} attack
 * @property {number} defense
 * @property {number} rank
 * @property {number} wins
 * @property {number} losses
 * @property {number} draws
 * @property {number} share
 * @property {number} score
 *
 * @typedef {Entry & {id: number, typing: string}} Species
 *
 * @typedef {object} Data
 * @property {string} title
 * @property {number} level
 * @property {string[]} types
 * @property {number[][]} chart
 * @property {Entry[]} species
 * @property {string} outcomes
 * @property {number[]} levels
 * @property {number[][]} winsByLevel
 * @property {{id: number, by: number, better: number}[]} dominated
 */

/** @type {Data} */
const data = JSON.parse(byId("data").textContent);

/** @type {Species[]} */
const species = data.species.map((entry, id) => ({
  ...entry,
  id,
  typing: entry.types.map((type) => data.types[type]).join(" / "),
}));
const ranked = species.toSorted((a, b) => a.rank - b.rank);
const opponents = Math.max(species.length - 1, 1);

/** The Okabe-Ito colours that show well on white. */
const LINE_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000"];

/** The species picked out in the charts, oldest first, with their colours: at first three, far apart. */
const followed = new Map(
  [0, 0.5, 1].map((part, at) => [ranked[Math.floor(part * (ranked.length - 1))], LINE_COLOURS[at]]),
);

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  const made = ["path", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @param {number} fraction */
const percent = (fraction) => `${(fraction * 100).toFixed(1)}%`;
/** @param {number} whole */
const grouped = (whole) => whole.toLocaleString("en");
/** @param {string} name */
const short = (name) => (name.length > 14 ? `${name.slice(0, 13)}…` : name);

/**
 * How the fight ends for `row`: 0 is a loss, 1 a draw and 2 a win.
 * @param {number} row
 * @param {number} column
 * @returns {number}
 */
function outcome(row, column) {
  if (row <= column) return row === column ? 1 : 2 - outcome(column, row);
  const at = (row * (row - 1)) / 2 + column;
  const digits = data.outcomes.charCodeAt((at / 3) | 0) - 64;
  return ((digits / (at % 3 === 0 ? 1 : at % 3 === 1 ? 3 : 9)) | 0) % 3;
}

/**
 * Shows what `describe` says about the place under the pointer.
 * @param {HTMLElement} target
 * @param {(event: MouseEvent) => string | undefined} describe
 */
function explainOnHover(target, describe) {
  const tip = byId("tip");
  target.addEventListener("mousemove", (event) => {
    tip.textContent = describe(event) ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.clientY + 18, innerHeight - tip.offsetHeight - 4)}px`;
  });
  for (const type of ["mouseleave", "click", "wheel"]) {
    target.addEventListener(type, () => tip.toggleAttribute("hidden", true), { passive: true });
  }
}

/** @param {Species} one */
function toggle(one) {
  if (!followed.delete(one)) {
    if (followed.size === LINE_COLOURS.length) followed.delete([...followed.keys()][0]);
    const taken = [...followed.values()];
    followed.set(one, LINE_COLOURS.filter((colour) => !taken.includes(colour))[0]);
  }
  for (const button of document.querySelectorAll("[data-id]")) {
    button.ariaPressed = String(followed.has(species[Number(button.getAttribute("data-id"))]));
  }
  drawLevels();
  heatMap.reveal(followed.has(one) ? one : undefined);
}

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string} value what it sorts by, and shows unless told otherwise
 * @property {(row: Row) => Species} [species] a name to click on
 * @property {number} [meter] shows a fraction as a bar, which this value fills
 * @property {boolean} [lowFirst] whether a first click puts small numbers on top
 * @property {(value: number) => string} [format]
 */

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => Species} which
 * @returns {Column<Row>}
 */
const nameColumn = (title, which) => ({ title, value: (row) => which(row).name, species: which });

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function cell(column, row) {
  const [value, one] = [column.value(row), column.species?.(row)];
  if (one) {
    const state = { "data-id": one.id, "aria-pressed": String(followed.has(one)) };
    const button = element("button", state, one.name);
    button.addEventListener("click", () => toggle(one));
    return element("td", {}, button);
  }
  if (typeof value === "string") return element("td", {}, value);
  if (!column.meter) return element("td", { class: "number" }, (column.format ?? grouped)(value));
  return element(
    "td",
    { class: "number meter", style: `--fill: ${percent(value / column.meter)}` },
    percent(value),
  );
}

/**
 * A table that sorts by any column, and adds its rows as they are scrolled to.
 * @template Row
 * @param {string} id
 * @param {Row[]} all
 * @param {Column<Row>[]} columns
 * @returns {(keep: (row: Row) => boolean) => number} filters the rows, and counts those left
 */
function sortableTable(id, all, columns) {
  const [table, body] = [byId(id), element("tbody")];
  const scroller = table.parentElement ?? table;
  let [sorted, shown] = [all, all];
  /** @type {(row: Row) => boolean} */
  let filter = () => true;

  const extend = () => {
    for (const row of shown.slice(body.childElementCount, body.childElementCount + 200)) {
      body.append(element("tr", {}, ...columns.map((column) => cell(column, row))));
    }
  };
  const refresh = () => {
    shown = sorted.filter(filter);
    body.replaceChildren();
    extend();
    scroller.scrollTop = 0;
    return shown.length;
  };
  const headings = columns.map((column) => {
    const numeric = all.length > 0 && typeof column.value(all[0]) === "number";
    const attributes = { scope: "col", class: numeric ? "number" : "" };
    const heading = element("th", attributes, element("button", {}, column.title));
    heading.addEventListener("click", () => {
      const was = heading.ariaSort;
      const up = was ? was === "descending" : !numeric || column.lowFirst;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = up ? "ascending" : "descending";
      const { compare } = new Intl.Collator("en", { numeric: true });
      sorted = all.toSorted((a, b) => {
        const [x, y] = [column.value(a), column.value(b)];
        return (up ? 1 : -1) * (numeric ? Number(x) - Number(y) : compare(`${x}`, `${y}`));
      });
      refresh();
    });
    return heading;
  });
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop + 3 * scroller.clientHeight > scroller.scrollHeight) extend();
  });
  table.append(element("thead", {}, element("tr", {}, ...headings)), body);
  table.hidden = all.length === 0;
  refresh();
  return (keep) => {
    filter = keep;
    return refresh();
  };
}

function drawTables() {
  const filterRanking = sortableTable("ranking", ranked, [
    { title: "#", value: (one) => one.rank, lowFirst: true },
    nameColumn("Species", (one) => one),
    { title: "Types", value: (one) => one.typing },
    { title: "Hp", value: (one) => one.hp },
    { title: "Atk", value: (one) => one.attack },
    { title: "Def", value: (one) => one.defense },
    { title: "Won", value: (one) => one.wins },
    { title: "Lost", value: (one) => one.losses },
    { title: "Drawn", value: (one) => one.draws },
    { title: "Win rate", value: (one) => one.wins / opponents, meter: 1 },
  ]);

  const viable = ranked.toSorted((a, b) => b.share - a.share || b.score - a.score);
  const picked = viable.filter((one) => one.share > 0).length;
  byId("equilibrium-note").textContent =
    `Pick at random by these shares, and none of the ${grouped(species.length)} species beats you ` +
    "on average. A score is wins less losses against that mix; those nearest 0 are nearly viable.";
  sortableTable("equilibrium", viable, [
    nameColumn("Species", (one) => one),
    { title: "Types", value: (one) => one.typing },
    { title: "Share", value: (one) => one.share, meter: viable[0].share },
    { title: "Score", value: (one) => one.score, format: (score) => score.toFixed(2) },
  ]);

  byId("dominated-note").textContent = data.dominated.length
    ? "Each has a replacement that does at least as well against every opponent."
    : "There are none: each species does better than any other against some opponent.";
  const filterDominated = sortableTable("dominated", data.dominated, [
    { title: "#", value: (row) => species[row.id].rank, lowFirst: true },
    nameColumn("Species", (row) => species[row.id]),
    { title: "Types", value: (row) => species[row.id].typing },
    nameColumn("Replacement", (row) => species[row.by]),
    { title: "Does better against", value: (row) => row.better },
  ]);

  const search = /** @type {HTMLInputElement} */ (byId("search"));
  /** @param {string} text */
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  search.addEventListener("input", () => {
    const words = plain(search.value).split(/\s+/);
    /** @param {Species} one */
    const matches = (one) =>
      words.every((word) => plain(`${one.name} ${one.typing}`).includes(word));
    filterDominated((row) => matches(species[row.id]));
    const found = `${grouped(filterRanking(matches))} of ${grouped(species.length)} match.`;
    byId("found").textContent = search.value ? found : "";
  });

  const summary = {
    Strongest: `${short(ranked[0].name)}, ${percent(ranked[0].wins / opponents)}`,
    "In the equilibrium": grouped(picked),
    Dominated: `${grouped(data.dominated.length)} of ${grouped(species.length)}`,
  };
  for (const [term, value] of Object.entries(summary)) {
    byId("summary").append(element("div", {}, element("dt", {}, term), element("dd", {}, value)));
  }
}

function drawTypeChart() {
  /** @type {Record<number, string>} */
  const spelled = { 1: "", 0.5: "½", 0.25: "¼" };
  const names = data.types.map((type) =>
    element("th", { scope: "col" }, element("span", {}, type)),
  );
  const rows = data.chart.map((row, attacking) => {
    const cells = row.map((multiplier, defending) => {
      const effect = multiplier > 1 ? "win" : multiplier === 0 ? "immune" : "loss";
      const title = `${data.types[attacking]} deals ×${multiplier} to ${data.types[defending]}`;
      const text = spelled[multiplier] ?? String(Number(multiplier.toPrecision(3)));
      return element("td", { class: multiplier === 1 ? "" : effect, title }, text);
    });
    return element("tr", {}, element("th", { scope: "row" }, data.types[attacking]), ...cells);
  });
  const head = element("thead", {}, element("tr", {}, element("th"), ...names));
  byId("chart").append(head, element("tbody", {}, ...rows));
}

/** The plot's edges, in the units of its `viewBox`. */
const PLOT = { left: 42, right: 570, top: 10, bottom: 304 };
const lastLevel = data.levels[data.levels.length - 1];
/** @param {number} level */
const levelX = (level) => PLOT.left + ((PLOT.right - PLOT.left) * level) / lastLevel;
/** @param {number} wins */
const winsY = (wins) => PLOT.bottom - ((PLOT.bottom - PLOT.top) * wins) / opponents;

/** @param {Species} one */
function lineOf(one) {
  const points = data.levels.map(
    (level, at) => `${levelX(level).toFixed(1)},${winsY(data.winsByLevel[at][one.id]).toFixed(1)}`,
  );
  return `M${points.join("L")}`;
}

/** The axes, and every species in grey; of a very large roster, an even sample. */
function levelBackground() {
  const parts = [];
  const [rule, faint] = [
    { stroke: "var(--rule)" },
    { fill: "var(--faint)", "text-anchor": "middle" },
  ];
  for (const part of [0, 0.25, 0.5, 0.75, 1]) {
    const [y, level] = [winsY(part * opponents), Math.round(part * lastLevel)];
    parts.push(element("path", { ...rule, d: `M${PLOT.left},${y}H${PLOT.right}` }));
    parts.push(element("text", { ...faint, x: 20, y: y + 4 }, `${part * 100}%`));
    parts.push(element("text", { ...faint, x: levelX(level), y: 320 }, grouped(level)));
  }
  parts.push(element("text", { ...faint, x: levelX(lastLevel / 2), y: 336 }, "level"));
  const opacity = Math.max(0.08, Math.min(0.3, 20 / species.length));
  for (const one of ranked.filter((_, at) => at % Math.ceil(species.length / 2000) === 0)) {
    parts.push(element("path", { d: lineOf(one), stroke: `rgb(91 102 117 / ${opacity})` }));
  }
  const marker = `M${levelX(data.level)},${PLOT.top}V${PLOT.bottom}`;
  return [...parts, element("path", { d: marker, stroke: "var(--faint)", "stroke-dasharray": 3 })];
}

function drawLevels() {
  const svg = byId("levels");
  if (!svg.hasChildNodes()) svg.append(...levelBackground());
  for (const old of svg.querySelectorAll(".followed")) old.remove();
  const final = data.winsByLevel[data.levels.length - 1];
  const lines = [...followed].sort(([a], [b]) => final[b.id] - final[a.id]);
  let y = 0;
  for (const [at, [one, colour]] of lines.entries()) {
    // Labels keep a line apart, and leave room for those below.
    const end = winsY(final[one.id]);
    y = Math.min(Math.max(end, y + 14), PLOT.bottom - 14 * (lines.length - 1 - at));
    const d = `${lineOf(one)}M${PLOT.right + 2},${end}L${PLOT.right + 12},${y}`;
    svg.append(
      element("path", { class: "followed", d, stroke: colour, "stroke-width": 2.2 }),
      element("text", { class: "followed", x: PLOT.right + 15, y: y + 4 }, short(one.name)),
    );
  }
}

function watchLevels() {
  const svg = byId("levels");
  /** @param {MouseEvent} event */
  const nearest = (event) => {
    const box = svg.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top].map(
      (d) => (d * 680) / box.width,
    );
    const gaps = data.levels.map((level) => Math.abs(levelX(level) - x));
    const at = gaps.indexOf(Math.min(...gaps));
    /** @param {Species} one */
    const distance = (one) =>
      Math.abs(winsY(data.winsByLevel[at][one.id]) - y) - (followed.has(one) ? 3 : 0);
    return { at, one: ranked.reduce((a, b) => (distance(b) < distance(a) ? b : a)) };
  };
  explainOnHover(svg, (event) => {
    const { at, one } = nearest(event);
    const rate = percent(data.winsByLevel[at][one.id] / opponents);
    return `${one.name} wins ${rate} at level ${grouped(data.levels[at])}`;
  });
  svg.addEventListener("click", (event) => toggle(nearest(event).one));
}

/** The matchups. Only what is in view is drawn, so the size of the roster does not matter. */
class HeatMap {
  /** The room for names, and the sizes of a cell from which they fit and at which zoom ends. */
  static MARGIN = 96;
  static LABELLED = 11;
  static LARGEST = 40;

  view = byId("map");
  canvas = /** @type {HTMLCanvasElement} */ (byId("heat"));
  order = ranked;
  /** The side of a cell, in CSS pixels. */
  size = 0;

  constructor() {
    const select = /** @type {HTMLSelectElement} */ (byId("order"));
    select.addEventListener("change", () => {
      const byType = ranked.toSorted((a, b) => a.types[0] - b.types[0]);
      this.order = { type: byType, file: species }[select.value] ?? ranked;
      this.draw();
    });
    byId("zoom-in").addEventListener("click", () => this.zoom(this.size * 2));
    byId("zoom-out").addEventListener("click", () => this.zoom(this.size / 2));
    byId("zoom-fit").addEventListener("click", () => this.zoom(0));
    this.view.addEventListener("scroll", () => this.draw());
    this.canvas.addEventListener("click", (event) => {
      const [row, column] = this.under(event);
      if (row && column)
        this.zoom(
          Math.max(this.size, 14),
          [column, row].map((one) => this.order.indexOf(one) + 0.5),
        );
    });
    explainOnHover(this.canvas, (event) => {
      const [row, column] = this.under(event);
      if (!row || !column) return undefined;
      const verb = ["loses to", "draws with", "beats"][outcome(row.id, column.id)];
      return `${row.name} (row) ${verb} ${column.name} (column)\n${row.typing} against ${column.typing}`;
    });
    addEventListener("resize", () => this.zoom(this.size));
    this.zoom(0);
  }

  /** The width and height in which cells are drawn. */
  get room() {
    return [this.view.clientWidth, this.view.clientHeight].map((side) => side - HeatMap.MARGIN);
  }

  get scroll() {
    return [this.view.scrollLeft, this.view.scrollTop];
  }

  /**
   * The species of the row and of the column under the pointer.
   * @param {MouseEvent} event
   */
  under({ offsetX, offsetY }) {
    const places = [offsetX, offsetY].map((offset) => offset - HeatMap.MARGIN);
    const at = places.map((place, axis) => Math.floor((place + this.scroll[axis]) / this.size));
    return Math.min(...places) < 0 ? [] : [this.order[at[1]], this.order[at[0]]];
  }

  /**
   * @param {number} size
   * @param {number[]} [centre] the column and row to bring to the middle
   */
  zoom(size, centre) {
    const drawn = this.room.map((side) => Math.min(side, this.size * species.length));
    const [x, y] = centre ?? drawn.map((side, axis) => (this.scroll[axis] + side / 2) / this.size);
    const extent = byId("map-extent").style;
    // The whole map is measured without scroll bars, and leaves room for its last label.
    extent.width = extent.height = this.canvas.style.width = this.canvas.style.height = "0";
    const whole = (Math.min(...this.room) - 7) / species.length;
    this.size = Math.min(Math.max(size, whole), HeatMap.LARGEST);
    extent.width = extent.height = `${HeatMap.MARGIN + this.size * species.length}px`;
    const [width, height] = this.room;
    this.view.scrollTo(x * this.size - width / 2, y * this.size - height / 2);
    this.draw();
  }

  /** @param {Species} [one] the row to scroll to */
  reveal(one) {
    if (one) this.view.scrollTop = this.order.indexOf(one) * this.size - this.room[1] / 2;
    this.draw();
  }

  draw() {
    const { canvas, view } = this;
    const [width, height] = [view.clientWidth, view.clientHeight];
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    if (!pen || Math.min(...this.room) <= 0) return;
    const margin = HeatMap.MARGIN * devicePixelRatio;
    pen.putImageData(this.cells(), margin, margin);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.fillStyle = "#5b6675";
    pen.fillText("column →", 30, HeatMap.MARGIN - 30);
    pen.fillText("row ↓", 30, HeatMap.MARGIN - 16);
    this.label(pen, 0);
    this.label(pen, 1);
  }

  cells() {
    // For each pixel along each axis, its species; -1 on a line between cells and past the end.
    const [columns, rows] = this.room.map((side, axis) => {
      const scroll = this.scroll[axis];
      return Int32Array.from({ length: side * devicePixelRatio }, (_, pixel) => {
        const place = scroll + (pixel + 0.5) / devicePixelRatio;
        const between = this.size >= HeatMap.LABELLED && place % this.size < 1 / devicePixelRatio;
        return between ? -1 : (this.order[Math.floor(place / this.size)]?.id ?? -1);
      });
    });
    const style = getComputedStyle(this.canvas);
    const channels = ["--loss", "--draw", "--win"].flatMap((name) => {
      const hex = `${style.getPropertyValue(name).trim()}ff`;
      return [1, 3, 5, 7].map((at) => Number.parseInt(hex.slice(at, at + 2), 16));
    });
    const colours = new Uint32Array(Uint8Array.from(channels).buffer);
    const image = new ImageData(columns.length, rows.length);
    const pixels = new Uint32Array(image.data.buffer);
    rows.forEach((row, y) => {
      for (let x = 0; row >= 0 && x < columns.length; x++) {
        if (columns[x] >= 0) pixels[y * columns.length + x] = colours[outcome(row, columns[x])];
      }
    });
    return image;
  }

  /**
   * Names the followed species along one axis, then as many others as fit.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} axis 0 for the columns, 1 for the rows
   */
  label(pen, axis) {
    const [scroll, room] = [this.scroll[axis], this.room[axis]];
    const step = this.size >= HeatMap.LABELLED ? 1 : Math.ceil(20 / this.size);
    const places = [...followed.keys()].map((one) => this.order.indexOf(one));
    const first = step * Math.floor(scroll / this.size / step);
    for (let at = first; at < species.length && at * this.size < scroll + room; at += step)
      places.push(at);
    /** @type {number[]} */
    const taken = [];
    for (const at of places) {
      const [one, place] = [this.order[at], (at + 0.5) * this.size - scroll];
      if (place < 0 || place > room || taken.some((other) => Math.abs(other - place) < 10.9))
        continue;
      taken.push(place);
      pen.save();
      pen.translate(HeatMap.MARGIN + (axis ? 0 : place), HeatMap.MARGIN + (axis ? place : 0));
      pen.rotate(axis ? 0 : -Math.PI / 2);
      pen.textAlign = axis ? "right" : "left";
      if (followed.has(one)) Object.assign(pen, { font: `bold ${pen.font}`, fillStyle: "#1b2430" });
      pen.fillText(short(one.name), axis ? -7 : 7, 0, HeatMap.MARGIN - 8);
      pen.fillRect(axis ? -4 : 0, -0.5, 4, 1);
      pen.restore();
    }
  }
}

if (data.title) document.title = byId("title").textContent = `Balance report: ${data.title}`;
byId("subtitle").textContent =
  `${grouped(species.length)} species, each against every other at level ${grouped(data.level)}, unevolved.`;
drawTables();
drawTypeChart();
drawLevels();
watchLevels();
const heatMap = new HeatMap();
