// Charts, drawn as SVG at the size of their place. They scale from there, as for printing.
import {el, fill} from "./dom.js";
import {percent, words} from "./format.js";

/** @typedef {{time: string}} Step */

const HEIGHT = 165;
const MARGIN = {left: 56, right: 8, top: 8, bottom: 22};
const TICK_SPACING = 100;
const GRID_LINES = 4;
const MOST_CAUSES = 8;
const TWO_DAYS_MS = 2 * 24 * 3600 * 1000;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @param {Step[]} steps */
function timeLabels(steps) {
  const long = Date.parse(steps[steps.length - 1].time) - Date.parse(steps[0].time) > TWO_DAYS_MS;
  /** @type {Intl.DateTimeFormatOptions} */
  const style = long ? {month: "short", day: "numeric"} : {hour: "2-digit", minute: "2-digit", hourCycle: "h23"};
  return steps.map((step) => new Date(step.time).toLocaleString([], style));
}

/**
 * Draws the axes, and gives the scales.
 * @param {HTMLElement} place
 * @param {string[]} names One for each slot. Some are left out where they would be less than `spacing` apart.
 * @param {[number, number]} range
 * @param {(value: number) => string} label
 */
function axes(place, names, [low, high], label, spacing = TICK_SPACING) {
  const width = place.clientWidth;
  const slot = (width - MARGIN.left - MARGIN.right) / names.length;
  const x = (/** @type {number} */ index) => MARGIN.left + (index + 0.5) * slot;
  const y = (/** @type {number} */ value) =>
    MARGIN.top + ((high - value) / (high - low)) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const chart = svg("svg", {viewBox: `0 0 ${width} ${HEIGHT}`, role: "img"});
  for (let line = 0; line <= GRID_LINES; ++line) {
    const value = low + ((high - low) * line) / GRID_LINES;
    chart.append(
      svg("line", {class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(value), y2: y(value)}),
      svg("text", {x: MARGIN.left - 8, y: y(value) + 4, "text-anchor": "end"}, label(value)));
  }
  const every = Math.max(1, Math.ceil(spacing / slot));
  for (let index = 0; index < names.length - (every - 1) / 3; index += every) {
    chart.append(svg("text", {x: x(index), y: HEIGHT - 4, "text-anchor": "middle"}, names[index]));
  }
  fill(place, chart);
  return {chart, x, y, slot};
}

/**
 * The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no less than `value`.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((digit) => digit * power >= value) || 10);
}

/**
 * @param {number} most
 * @returns {[number, number]}
 */
function countRange(most) {
  return [0, roundUp(Math.max(1, most / GRID_LINES)) * GRID_LINES];
}

/**
 * @param {HTMLElement} place
 * @param {(Step & {routes: import("./types.js").FinalRoutes})[]} steps
 */
export function drawRoutes(place, steps) {
  const times = timeLabels(steps);
  const most = Math.max(...steps.map(({routes}) => routes.accept + routes.review + routes.reject));
  const {chart, x, y, slot} = axes(place, times, countRange(most), String);
  const width = Math.min(60, slot * 0.76);
  steps.forEach((step, index) => {
    let below = 0;
    for (const [route, count] of Object.entries(step.routes).filter(([, parts]) => parts > 0)) {
      const box = {class: `column ${route}`, x: x(index) - width / 2, y: y(below + count), width, height: y(0) - y(count)};
      chart.append(svg("rect", box, svg("title", {}, `${times[index]}: ${count} ${route}`)));
      below += count;
    }
  });
}

/**
 * @param {HTMLElement} place
 * @param {{name: string, parts: number}[]} all The most frequent first.
 */
export function drawPareto(place, all) {
  if (all.length === 0) return fill(place, el("p", {className: "empty"}, "No part had a defect."));
  const sum = (/** @type {typeof all} */ some) => some.reduce((total, cause) => total + cause.parts, 0);
  const others = {name: "others", parts: sum(all.slice(MOST_CAUSES - 1))};
  const causes = all.length <= MOST_CAUSES ? all : [...all.slice(0, MOST_CAUSES - 1), others];
  const letters = Math.floor((place.clientWidth - MARGIN.left) / causes.length / 7);
  const names = causes.map(({name}) => words(name.length > letters ? `${name.slice(0, letters - 1)}…` : name));
  const total = sum(all);
  const {chart, x, y, slot} = axes(place, names, [0, 1], percent, 0);
  const width = Math.min(70, slot * 0.7);
  const soFar = causes.map((_, index) => [x(index), y(sum(causes.slice(0, index + 1)) / total)]);
  causes.forEach(({name, parts}, index) => chart.append(
    svg("rect", {class: "column review", x: x(index) - width / 2, y: y(parts / total), width, height: y(0) - y(parts / total)},
      svg("title", {}, `${words(name)}: ${parts}`)),
    svg("text", {class: "amount", x: x(index) + width / 2 + 4, y: y(parts / total) + 6}, parts.toLocaleString()),
    svg("circle", {class: "dot", cx: soFar[index][0], cy: soFar[index][1], r: 3})));
  chart.append(svg("polyline", {class: "trace", points: soFar.join(" ")}));
}

/**
 * @param {HTMLElement} place
 * @param {number[][]} rows
 */
export function drawMap(place, rows) {
  const most = Math.max(1, ...rows.flat());
  fill(place, ...rows.flat().map((count) => {
    const cell = el("i", {title: String(count)});
    cell.style.setProperty("--heat", count === 0 ? "0%" : percent(0.2 + (0.8 * count) / most));
    return cell;
  }));
}

/**
 * Each step's mean, with a line from its least value to its greatest.
 * @param {HTMLElement} place
 * @param {Step[]} steps
 * @param {(import("./types.js").Spread | null)[]} spreads
 * @param {[number, number] | undefined} limits
 * @param {(value: number) => string} label
 */
export function drawSeries(place, steps, spreads, limits, label) {
  const points = spreads.flatMap((spread, index) => (spread ? [{index, ...spread}] : []));
  const values = [...(limits || []), ...points.flatMap(({least, most}) => [least, most])];
  const interval = roundUp(Math.max(0.01, (Math.max(...values) - Math.min(...values)) / (GRID_LINES - 1)));
  const low = Math.floor(Math.min(...values) / interval) * interval;
  const times = timeLabels(steps);
  const {chart, x, y, slot} = axes(place, times, [low, low + GRID_LINES * interval], label);
  const [lowest, highest] = limits || [-Infinity, Infinity];
  const band = {class: "band", x: MARGIN.left, y: y(highest), width: slot * steps.length, height: y(lowest) - y(highest)};
  if (limits) chart.append(svg("rect", band));
  chart.append(svg("polyline", {class: "trace", points: points.map(({index, mean}) => `${x(index)},${y(mean)}`).join(" ")}));
  for (const {index, mean, least, most} of points) {
    const tone = (/** @type {number[]} */ some) => (some.some((value) => value < lowest || value > highest) ? "reject" : "");
    chart.append(
      svg("line", {class: `whisker ${tone([least, most])}`, x1: x(index), x2: x(index), y1: y(least), y2: y(most)}),
      svg("circle", {class: `dot ${tone([mean])}`, cx: x(index), cy: y(mean), r: 2.5},
        svg("title", {}, `${times[index]}: ${label(mean)}`)));
  }
}
