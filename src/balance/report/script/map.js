// The heat map. Only what is in view is drawn, so the size of the roster does not matter.

import {
  boundsText,
  byId,
  data,
  doubtOf,
  entrants,
  isSampled,
  percent,
  ranked,
  share,
  stepsOf,
} from "./data.js";
import { choose, explainOnHover, picked, view, watch } from "./view.js";

/** @typedef {import("./data.js").Entrant} Mapped */

const LABEL_FONT = "11px system-ui, sans-serif";

/** @param {Mapped[]} pair the row and the column */
function describePair([row, column]) {
  if (row === column) return `${row.name} against itself`;
  const own = share(row, column);
  const { isSure, isEstimated } = doubtOf(row.id, column.id);
  const unsure = isEstimated ? "never met" : "is unsure against";
  const verb = isSure ? ["loses to", "draws with", "beats"][Math.sign(own - 0.5) + 1] : unsure;
  const split = isSampled
    ? `${isEstimated ? "an estimated " : ""}${percent(own)} for the row ${boundsText(row, column)}`
    : `${percent(own)} to ${percent(1 - own)}`;
  const figure = data.steps > 2 ? `: ${split}` : "";
  const types = data.types.length ? `\n${row.typing} against ${column.typing}` : "";
  return `${row.name} (row) ${verb} ${column.name} (column)${figure}${types}`;
}

/** A colour for each step of a share, as pixels. Even a narrow result shows its side. */
function palette() {
  const style = getComputedStyle(document.documentElement);
  const [loss, draw, win] = ["--loss", "--draw", "--win"].map((name) =>
    [1, 3, 5].map((at) =>
      Number.parseInt(
        style
          .getPropertyValue(name)
          .trim()
          .slice(at, at + 2),
        16,
      ),
    ),
  );
  const channels = Array.from({ length: data.steps + 1 }, (_, step) => {
    const lead = (2 * step) / data.steps - 1;
    const [end, part] = [lead < 0 ? loss : win, lead && 0.12 + 0.88 * Math.abs(lead)];
    return [...draw.map((from, at) => Math.round(from + part * (end[at] - from))), 255];
  });
  return new Uint32Array(Uint8Array.from(channels.flat()).buffer);
}

/** The colour of the lines across a pair that never met, as a pixel. */
const [HATCHING] = new Uint32Array(Uint8Array.of(138, 148, 163, 255).buffer);

/**
 * The step of a share's bound that is nearest to even. An estimate shows only its side.
 * @param {number} row
 * @param {number} column
 * @param {ReturnType<typeof doubtOf>} doubt
 */
function shownSteps(row, column, { margin, isSure, isEstimated }) {
  const [steps, even] = [stepsOf(row, column), data.steps / 2];
  if (!isSure) return isEstimated ? even + Math.sign(steps - even) : even;
  const lead = Math.max(Math.abs(steps - even) - Math.round(margin * data.steps), 1);
  return even + Math.sign(steps - even) * lead;
}

export class HeatMap {
  /** The sizes of a cell from which every name fits, and at which zoom ends. */
  static LABELLED = 11;
  static LARGEST = 40;

  frame = byId("map");
  canvas = /** @type {HTMLCanvasElement} */ (byId("heat"));
  colours = palette();
  order = ranked;
  /** The room for names, and the side of a cell, in CSS pixels. */
  margin = 0;
  size = 0;
  /** @type {Mapped[]} The row and the column of the cell that is being read, if any. */
  cell = [];

  constructor() {
    const select = /** @type {HTMLSelectElement} */ (byId("order"));
    select.addEventListener("change", () => choose({ order: select.value }));
    byId("zoom-in").addEventListener("click", () => this.zoom(this.size * 2));
    byId("zoom-out").addEventListener("click", () => this.zoom(this.size / 2));
    byId("zoom-fit").addEventListener("click", () => this.zoom(0));
    this.frame.addEventListener("scroll", () => this.draw());
    this.frame.addEventListener("keydown", (event) => this.press(event));
    this.frame.addEventListener("focus", () => {
      if (!this.cell.length && this.frame.matches(":focus-visible")) this.move([0, 0]);
    });
    this.canvas.addEventListener("click", (event) => this.tap(event));
    explainOnHover(this.canvas, (event) => {
      const [row, column] = this.under(event);
      return row && column && describePair([row, column]);
    });
    addEventListener("resize", () => this.measure());
    this.measure();
    watch(["order", "pick"], () => {
      const byType = ranked.toSorted((a, b) => a.types[0] - b.types[0]);
      this.order = view.order === "type" ? byType : view.order === "file" ? entrants : ranked;
      const one = picked();
      if (one && one !== this.cell[0]) {
        this.read([]);
        this.frame.scrollTop = (this.order.indexOf(one) + 0.5) * this.size - this.room[1] / 2;
      }
      this.draw();
    });
  }

  /** Makes room for the longest name, up to two fifths of the map. A longer one is narrowed. */
  measure() {
    const pen = this.canvas.getContext("2d");
    if (!pen) return;
    pen.font = `bold ${LABEL_FONT}`;
    const longest = entrants.toSorted((a, b) => b.name.length - a.name.length).slice(0, 50);
    const width = Math.max(60, ...longest.map((one) => pen.measureText(one.name).width));
    this.margin = Math.ceil(Math.min(width + 10, 0.4 * this.frame.offsetWidth, 200));
    this.frame.dataset.margin = String(this.margin);
    const whole = this.margin + HeatMap.LARGEST * entrants.length + 8;
    this.frame.style.height = `${Math.min(600, whole, this.frame.offsetWidth)}px`;
    this.zoom(this.size);
  }

  /** The width and height in which cells are drawn. */
  get room() {
    return [this.frame.clientWidth, this.frame.clientHeight].map((side) => side - this.margin);
  }

  get scroll() {
    return [this.frame.scrollLeft, this.frame.scrollTop];
  }

  /**
   * How far the pointer is from the corner of the cells' room.
   * @param {MouseEvent} event
   */
  offsets({ clientX, clientY }) {
    const { left, top } = this.canvas.getBoundingClientRect();
    // A click has whole coordinates, so a move must be read in the same way.
    return [Math.floor(clientX) - left - this.margin, Math.floor(clientY) - top - this.margin];
  }

  /**
   * The row and the column under the pointer. Over a name, there is only the one.
   * @param {MouseEvent} event
   * @returns {(Mapped | undefined)[]}
   */
  under(event) {
    const at = this.offsets(event).map((offset, axis) =>
      offset < 0 ? undefined : this.order[Math.floor((offset + this.scroll[axis]) / this.size)],
    );
    return at.reverse();
  }

  /**
   * Reads a cell, and enlarges a small one where it is. A name picks its entrant.
   * @param {MouseEvent} event
   */
  tap(event) {
    const [row, column] = this.under(event);
    const one = row ?? column;
    if (!row || !column) {
      if (one && Math.min(...this.offsets(event)) < 0) choose({ pick: one.name });
      return;
    }
    this.read([row, column]);
    const centre = [column, row].map((each) => this.order.indexOf(each) + 0.5);
    if (this.size < HeatMap.LABELLED) this.zoom(14, centre, this.offsets(event));
    this.draw();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const [page, all] = [Math.max(1, Math.floor(this.room[1] / 14)), entrants.length];
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => this.move([-1, 0]),
      ArrowDown: () => this.move([1, 0]),
      ArrowLeft: () => this.move([0, -1]),
      ArrowRight: () => this.move([0, 1]),
      PageUp: () => this.move([-page, 0]),
      PageDown: () => this.move([page, 0]),
      Home: () => this.move([0, -all]),
      End: () => this.move([0, all]),
      Enter: () => this.cell.length && choose({ pick: this.cell[0].name }),
    };
    if (!Object.hasOwn(actions, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * Moves the cell that is being read, which starts in the picked row, and keeps it in view.
   * @param {number[]} by rows and columns
   */
  move(by) {
    const first = picked() ?? this.order[0];
    const from = this.cell.length
      ? this.cell
      : [first, this.order.find((one) => one !== first) ?? first];
    const at = from.map((one, axis) =>
      Math.min(Math.max(this.order.indexOf(one) + by[axis], 0), entrants.length - 1),
    );
    this.read(at.map((index) => this.order[index]));
    if (this.size < HeatMap.LABELLED && by.some(Boolean)) this.zoom(14, at.toReversed());
    const [x, y] = at.toReversed().map((index, axis) => {
      const least = (index + 1) * this.size - this.room[axis];
      return Math.min(Math.max(this.scroll[axis], least), index * this.size);
    });
    this.frame.scrollTo(x, y);
    this.draw();
  }

  /** @param {Mapped[]} cell */
  read(cell) {
    this.cell = cell;
    byId("cell").textContent = cell.length ? describePair(cell) : "";
  }

  /**
   * @param {number} size
   * @param {number[]} [anchor] a column and a row; by default the middle of the view
   * @param {number[]} [offsets] where in the view the anchor is to be
   */
  zoom(size, anchor, offsets) {
    const middle = this.room.map((side) => Math.min(side, this.size * entrants.length) / 2);
    const held = anchor ?? middle.map((half, axis) => (this.scroll[axis] + half) / this.size || 0);
    const extent = byId("map-extent").style;
    // The whole map is measured without scroll bars, and leaves room for its last label.
    extent.width = extent.height = this.canvas.style.width = this.canvas.style.height = "0";
    const whole = (Math.min(...this.room) - 7) / entrants.length;
    this.size = Math.min(Math.max(size, whole), HeatMap.LARGEST);
    const scroll = held.map(
      (at, axis) => at * this.size - (offsets?.[axis] ?? this.room[axis] / 2),
    );
    // Near the far edges, the map ends in blank space so that the anchor can stay put.
    [extent.width, extent.height] = scroll.map((start, axis) => {
      const needed = offsets ? Math.ceil(start + this.room[axis]) : 0;
      return `${this.margin + Math.max(this.size * entrants.length, needed)}px`;
    });
    this.frame.scrollTo(scroll[0], scroll[1]);
    this.draw();
  }

  draw() {
    const { canvas, frame } = this;
    const [width, height] = [frame.clientWidth, frame.clientHeight];
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = canvas.getContext("2d");
    if (!pen || Math.min(...this.room) <= 0) return;
    pen.putImageData(this.pixels(), this.margin * devicePixelRatio, this.margin * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: LABEL_FONT, textBaseline: "middle", fillStyle: "#5b6675" });
    pen.fillText("column →", this.margin - 62, this.margin - 30);
    pen.fillText("row ↓", this.margin - 62, this.margin - 16);
    this.label(pen, 0);
    this.label(pen, 1);
    this.mark("picked-row", picked());
    this.mark("read-cell", ...this.cell);
  }

  /**
   * Frames a row, or one cell of it, if that is in view.
   * @param {string} id
   * @param {Mapped} [row]
   * @param {Mapped} [column]
   */
  mark(id, row, column) {
    const [x, y] = [column, row].map((one, axis) =>
      one ? (this.order.indexOf(one) + 0.5) * this.size - this.scroll[axis] : 0,
    );
    const side = Math.max(this.size, 3);
    const across = Math.min(this.room[0], this.size * entrants.length - this.scroll[0]);
    byId(id).hidden = !row || [x, y].some((at, axis) => at < 0 || at > this.room[axis]);
    Object.assign(byId(id).style, {
      left: `${this.margin + (column ? x - side / 2 : 0)}px`,
      top: `${this.margin + y - side / 2}px`,
      width: `${column ? side : across}px`,
      height: `${side}px`,
    });
  }

  pixels() {
    // For each pixel along each axis, its entrant; -1 on a line between cells and past the end.
    const [columns, rows] = this.room.map((side, axis) => {
      const scroll = this.scroll[axis];
      return Int32Array.from({ length: side * devicePixelRatio }, (_, pixel) => {
        const place = scroll + (pixel + 0.5) / devicePixelRatio;
        const between = this.size >= HeatMap.LABELLED && place % this.size < 1 / devicePixelRatio;
        return between ? -1 : (this.order[Math.floor(place / this.size)]?.id ?? -1);
      });
    });
    const image = new ImageData(columns.length, rows.length);
    const pixels = new Uint32Array(image.data.buffer);
    rows.forEach((row, y) => {
      for (let x = 0; row >= 0 && x < columns.length; x++) {
        if (columns[x] < 0) continue;
        const doubt = doubtOf(row, columns[x]);
        const isLine = doubt.isEstimated && Math.floor((x + y) / devicePixelRatio) % 5 === 0;
        pixels[y * columns.length + x] = isLine
          ? HATCHING
          : this.colours[shownSteps(row, columns[x], doubt)];
      }
    });
    return image;
  }

  /**
   * Names the picked entrant and the cell's along one axis, then as many others as fit.
   * @param {CanvasRenderingContext2D} pen
   * @param {number} axis 0 for the columns, 1 for the rows
   */
  label(pen, axis) {
    const [scroll, room] = [this.scroll[axis], this.room[axis]];
    const step = this.size >= HeatMap.LABELLED ? 1 : Math.ceil(20 / this.size);
    const bold = [picked(), this.cell[1 - axis]].filter((one) => one !== undefined);
    const places = bold.map((one) => this.order.indexOf(one));
    const first = step * Math.floor(scroll / this.size / step);
    for (let at = first; at < entrants.length && at * this.size < scroll + room; at += step)
      places.push(at);
    /** @type {number[]} */
    const taken = [];
    for (const at of places) {
      const [one, place] = [this.order[at], (at + 0.5) * this.size - scroll];
      if (place < 0 || place > room || taken.some((other) => Math.abs(other - place) < 10.9))
        continue;
      taken.push(place);
      pen.save();
      pen.translate(this.margin + (axis ? 0 : place), this.margin + (axis ? place : 0));
      pen.rotate(axis ? 0 : -Math.PI / 2);
      pen.textAlign = axis ? "right" : "left";
      if (bold.includes(one))
        Object.assign(pen, { font: `bold ${pen.font}`, fillStyle: "#1b2430" });
      pen.fillText(one.name, axis ? -7 : 7, 0, this.margin - 8);
      pen.fillRect(axis ? -4 : 0, -0.5, 4, 1);
      pen.restore();
    }
  }
}
