// One measure at a time: its bands over time, and its last values.

import { $, bounds, counted, number, share } from "./data.js";
import { histogram, label, offer } from "./marks.js";

/** @import { Measure, Moment, Run } from "./data.js" */

/** The chart ends where fewer than one in so many plays go on, so that a few long ones do not fill it. */
const FEW = 100;

/**
 * @param {Measure} measure
 * @param {string} unit
 */
function showCourse({ series: whole }, unit) {
  const most = Math.max(...whole.map((moment) => moment[1]));
  const series = whole.slice(0, whole.findLastIndex((moment) => FEW * moment[1] >= most) + 1);
  const values = series.flatMap(([, , mean, quantiles]) => [mean, ...quantiles]);
  const box = /** @type {HTMLInputElement} */ ($("#log-scale"));
  // A logarithmic scale that goes through 0.
  const [bend, unbend] = box.checked ? [Math.asinh, Math.sinh] : [Number, Number];
  const [low, high] = [bend(Math.min(0, ...values)), bend(Math.max(0, ...values))];
  const [first, last] = [series[0]?.[0] ?? 0, series.at(-1)?.[0] ?? 0];
  /** @param {number} time */
  const across = (time) => (100 * (time - first)) / (last - first || 1);
  /** @param {(moment: Moment) => number} of */
  const line = (of) =>
    series.map((one) => `${across(one[0])},${(100 * (high - bend(of(one)))) / (high - low || 1)}`);
  /** @param {number} at */
  const band = (at) => [...line((one) => one[3][at]), ...line((one) => one[3][4 - at]).reverse()];
  const shapes = {
    outer: band(0),
    inner: band(1),
    median: line((one) => one[3][2]),
    mean: line((one) => one[2]),
  };
  for (const [id, points] of Object.entries(shapes))
    $(`#${id}`).setAttribute("points", points.join(" "));
  label(
    "#value-axis",
    [high, (low + high) / 2, low].map((value) => unbend(value)),
  );
  label("#time-axis", [first, (first + last) / 2, last]);

  const chart = $("#course");
  let place = 0;
  /** @param {number} at */
  const read = (at) => {
    place = Math.max(0, Math.min(at, series.length - 1));
    const [time, plays, mean, [p5, p25, p50, p75, p95]] = series[place] ?? [0, 0, 0, []];
    const text = `${unit} ${number(time)}: mean ${number(mean)}, median ${number(p50 ?? null)}; half of ${number(plays)} plays from ${number(p25 ?? null)} to ${number(p75 ?? null)}, and nine in ten from ${number(p5 ?? null)} to ${number(p95 ?? null)}`;
    $("#course-reading").textContent = text;
    $("#cursor").style.left = `${across(time)}%`;
    const state = { valuemin: first, valuemax: last, valuenow: time, valuetext: text };
    for (const [name, value] of Object.entries(state))
      chart.setAttribute(`aria-${name}`, `${value}`);
  };
  chart.onpointerdown = chart.onpointermove = (event) => {
    const { left, width } = chart.getBoundingClientRect();
    const gaps = series.map(([time]) =>
      Math.abs(across(time) - (100 * (event.clientX - left)) / width),
    );
    read(gaps.indexOf(Math.min(...gaps)));
  };
  chart.onkeydown = (event) => {
    /** @type {Record<string, number>} */
    const keys = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: series.length };
    Object.assign(keys, {
      ArrowDown: place - 1,
      ArrowUp: place + 1,
      PageDown: place - 10,
      PageUp: place + 10,
    });
    if (!(event.key in keys)) return;
    event.preventDefault();
    read(keys[event.key]);
  };
  read(series.findLastIndex((moment) => 2 * moment[1] >= most));
}

/** @param {Measure} measure */
function showEnd({ bars, plays, value }) {
  const readings = bars.map(([from, to, count]) => {
    const values = `${from.toLocaleString("en", { maximumFractionDigits: 20 })} to under ${to.toLocaleString("en", { maximumFractionDigits: 20 })}`;
    return `${values}: ${counted(count)} (${share(count, plays)})`;
  });
  $("#end-mean").textContent = value
    ? `At the end of ${number(plays)} plays the mean is ${value.texts[0]} (95% bounds ${bounds(value)}).`
    : "No play ended with a value.";
  histogram(
    "#ends",
    "#end-reading",
    bars.map((one) => one[2]),
    readings,
  );
  label("#end-axis", bars.length ? [bars[0][0], bars[bars.length - 1][1]] : []);
}

/** @param {Run} run */
export function showMeasures({ measures, clock }) {
  $("#measure-section").hidden = measures.length === 0;
  if (measures.length === 0) return;
  const menu = offer(
    "#measure",
    measures.map((one) => one.name),
  );
  const show = () => {
    showCourse(measures[menu.selectedIndex], clock ?? "Tick");
    showEnd(measures[menu.selectedIndex]);
  };
  menu.onchange = $("#log-scale").onchange = show;
  show();
}
