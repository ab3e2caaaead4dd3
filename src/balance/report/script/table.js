// A table that sorts by any column, and adds its rows as they are scrolled to.

import { byId, element, grouped, percent } from "./data.js";
import { nameButton, roving } from "./view.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => number | string | null} value what it sorts by, and shows by default
 * @property {(row: Row) => import("./data.js").Entrant} [entrant] a name to click on
 * @property {number} [meter] shows a fraction as a bar, which this value fills
 * @property {boolean} [lowFirst] whether a first click puts small numbers on top
 * @property {(value: number, row: Row) => string} [format]
 */

/**
 * @template Row
 * @param {Column<Row>} column
 * @param {Row} row
 */
function cell(column, row) {
  const [value, one] = [column.value(row) ?? "", column.entrant?.(row)];
  if (one) return element("td", { class: "name" }, nameButton(one));
  if (typeof value === "string") return element("td", {}, value);
  if (!column.meter)
    return element("td", { class: "number" }, column.format?.(value, row) ?? grouped(value));
  const fill = `--fill: ${(100 * value) / column.meter}%`;
  return element("td", { class: "number meter", style: fill }, percent(value));
}

/**
 * An order is `up` or `down` and a column's position, such as `down3`; or empty for that of `all`.
 * @template Row
 * @param {string} id
 * @param {Row[]} all
 * @param {Column<Row>[]} columns
 * @param {(order: string) => void} [onSort] takes over the showing of a new order
 * @returns {(order: string, keep?: (row: Row) => boolean) => Row[]} shows rows, and returns them
 */
export function sortableTable(id, all, columns, onSort) {
  const [table, head, body] = [byId(id), element("tr"), element("tbody")];
  const [scroller, enter] = [table.parentElement ?? table, roving(body, () => extend(Infinity))];
  const pinned = columns.findIndex((column) => column.entrant);
  const { compare } = new Intl.Collator("en", { numeric: true });
  let shown = all;

  const extend = (count = 200) => {
    for (const row of shown.slice(body.childElementCount, body.childElementCount + count)) {
      const cells = columns.map((column) => cell(column, row));
      cells[pinned].classList.add("pinned");
      body.append(element("tr", {}, ...cells));
    }
  };
  /** @type {(order: string, keep?: (row: Row) => boolean) => Row[]} */
  const show = (order, keep = () => true) => {
    const [, way, at] = order.match(/^(up|down)(\d+)$/) ?? [];
    const column = columns[Number(at)];
    shown = all.filter(keep);
    if (column) {
      shown.sort((a, b) => {
        const [x, y] = [column.value(a), column.value(b)];
        if (x === null || y === null) return Number(x === null) - Number(y === null);
        const isNumeric = typeof x === "number" && typeof y === "number";
        return (way === "up" ? 1 : -1) * (isNumeric ? x - y : compare(`${x}`, `${y}`));
      });
    }
    for (const [index, heading] of [...head.children].entries()) {
      heading.ariaSort = index !== Number(at) ? null : way === "up" ? "ascending" : "descending";
    }
    body.replaceChildren();
    extend();
    enter();
    scroller.scrollTop = 0;
    return shown;
  };
  for (const [at, column] of columns.entries()) {
    const numeric = all.some((row) => typeof column.value(row) === "number");
    const button = element("button", { type: "button", tabindex: -1 }, column.title);
    const heading = element("th", { scope: "col", class: numeric ? "number" : "" }, button);
    heading.addEventListener("click", () => {
      const was = heading.ariaSort;
      const up = was ? was === "descending" : !numeric || column.lowFirst;
      (onSort ?? show)(`${up ? "up" : "down"}${at}`);
    });
    heading.classList.toggle("pinned", at === pinned);
    head.append(heading);
  }
  scroller.addEventListener("scroll", () => {
    if (scroller.scrollTop + 3 * scroller.clientHeight > scroller.scrollHeight) extend();
  });
  // With the focus on the box itself, End scrolls to the bottom of what there is.
  scroller.addEventListener("keydown", ({ key, target }) => {
    if (key === "End" && target === scroller) extend(Infinity);
  });
  roving(head)();
  table.append(element("thead", {}, head), body);
  table.hidden = all.length === 0;
  show("");
  return show;
}
