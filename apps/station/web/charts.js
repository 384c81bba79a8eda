// Charts over time, drawn as SVG at the size of their place.
import {fill} from "./dom.js";
import {percent} from "./format.js";

/** @typedef {import("./types.js").Step} Step */

const HEIGHT = 165;
const MARGIN = {left: 44, right: 8, top: 8, bottom: 22};
const TICK_SPACING = 100;
const GRID_LINES = 4;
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
  const long = Date.now() - Date.parse(steps[0].time) > TWO_DAYS_MS;
  /** @type {Intl.DateTimeFormatOptions} */
  const style = {weekday: long ? "short" : undefined, hour: "2-digit", minute: "2-digit", hourCycle: "h23"};
  return steps.map((step) => new Date(step.time).toLocaleString([], style));
}

/**
 * Draws the axes, and gives the scales.
 * @param {HTMLElement} place
 * @param {Step[]} steps
 * @param {[number, number]} range
 * @param {(value: number) => string} label
 */
function axes(place, steps, [low, high], label) {
  const width = place.clientWidth;
  const slot = (width - MARGIN.left - MARGIN.right) / steps.length;
  const x = (/** @type {number} */ index) => MARGIN.left + (index + 0.5) * slot;
  const y = (/** @type {number} */ value) =>
    MARGIN.top + ((high - value) / (high - low)) * (HEIGHT - MARGIN.top - MARGIN.bottom);
  const chart = svg("svg", {width, height: HEIGHT, role: "img"});
  for (let line = 0; line <= GRID_LINES; ++line) {
    const value = low + ((high - low) * line) / GRID_LINES;
    chart.append(
      svg("line", {class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(value), y2: y(value)}),
      svg("text", {x: MARGIN.left - 8, y: y(value) + 4, "text-anchor": "end"}, label(value)));
  }
  const times = timeLabels(steps);
  const every = Math.max(1, Math.ceil(TICK_SPACING / slot));
  for (let index = steps.length - 1; index >= every / 3; index -= every) {
    const anchor = index === steps.length - 1 ? "end" : "middle";
    chart.append(svg("text", {x: x(index), y: HEIGHT - 4, "text-anchor": anchor}, times[index]));
  }
  fill(place, chart);
  return {chart, x, y, slot, times};
}

/**
 * The least of 1, 2, 5, 10, 20 and so on that is no less than `value`.
 * @param {number} value
 */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return power * ([1, 2, 5].find((digit) => digit * power >= value) || 10);
}

/**
 * @param {HTMLElement} place
 * @param {Step[]} steps
 * @param {string[]} routes From the bottom up.
 */
export function drawRoutes(place, steps, routes) {
  const most = Math.max(...steps.map((step) => Object.values(step.routes).reduce((sum, count) => sum + count, 0)));
  const {chart, x, y, slot, times} = axes(place, steps, [0, roundUp(most / GRID_LINES) * GRID_LINES], String);
  const width = slot * 0.76;
  steps.forEach((step, index) => {
    let below = 0;
    for (const route of routes.filter((name) => step.routes[name])) {
      const above = below + step.routes[route];
      const box = {class: `column ${route}`, x: x(index) - width / 2, y: y(above), width, height: y(below) - y(above)};
      chart.append(svg("rect", box, svg("title", {}, `${times[index]}: ${step.routes[route]} ${route}`)));
      below = above;
    }
  });
}

/**
 * @param {HTMLElement} place
 * @param {Step[]} steps
 * @param {"brightness" | "typicality"} measure
 * @param {[number, number]} normal
 */
export function drawDrift(place, steps, measure, [least, most]) {
  const points = steps.flatMap((step, index) => {
    const value = step[measure];
    return value === null ? [] : [{index, value}];
  });
  const values = [least, most, ...points.map((point) => point.value)];
  const low = Math.max(0, Math.ceil(Math.min(...values) * 5 - 1.1) / 5);
  const high = Math.min(1, Math.floor(Math.max(...values) * 5 + 1.1) / 5);
  const {chart, x, y, slot, times} = axes(place, steps, [low, high], percent);
  const top = y(Math.min(most, high));
  chart.append(
    svg("rect", {class: "band", x: MARGIN.left, y: top, width: slot * steps.length, height: y(least) - top}),
    svg("polyline", {class: "trace", points: points.map(({index, value}) => `${x(index)},${y(value)}`).join(" ")}));
  for (const {index, value} of points) {
    const outside = value < least || value > most;
    const dot = {class: outside ? "dot reject" : "dot", cx: x(index), cy: y(value), r: outside ? 3.5 : 2};
    chart.append(svg("circle", dot, svg("title", {}, `${times[index]}: ${percent(value)}`)));
  }
}
