// The trends view: routes, defect classes and drift over the last hour, shift, day or week.
import {get} from "./api.js";
import {drawDrift, drawRoutes} from "./charts.js";
import {bars, byId, el, fill, onSegment, pill} from "./dom.js";
import {words} from "./format.js";

const ROUTES = ["accept", "resample", "review", "reject"];
let minutes = "60";
let shown = "";

/** @param {import("./types.js").Step[]} steps */
function showTotals(steps) {
  const counts = ROUTES.map((route) => steps.reduce((sum, step) => sum + (step.routes[route] || 0), 0));
  const all = counts.reduce((sum, count) => sum + count);
  /** @type {(tone: string, name: string, count: number, note: string) => HTMLElement} */
  const total = (tone, name, count, note) => el("div", {className: "card"},
    pill(tone, name), el("span", {}, el("b", {}, count.toLocaleString()), el("small", {}, note)));
  fill(byId("totals"), total("", "Inspections", all, ""), ...ROUTES.map((route, index) =>
    total(route, words(route), counts[index], all ? `${((100 * counts[index]) / all).toFixed(1)}%` : "")));
}

/** @param {Record<string, number>} classes */
function showClasses(classes) {
  const most = Math.max(...Object.values(classes));
  const rows = Object.entries(classes).sort((a, b) => b[1] - a[1])
    .map(([name, count]) => ({name: words(name), share: count / most, value: count.toLocaleString(), tone: "review"}));
  fill(byId("class-chart"), rows.length > 0 ? bars(rows) : el("p", {className: "empty"}, "No defect in this time."));
}

export async function update() {
  /** @type {import("./types.js").Trends} */
  const trends = await get("trends", {minutes});
  const state = JSON.stringify([trends, byId("route-chart").clientWidth]);
  if (state === shown || byId("trends-view").hidden) return;
  shown = state;
  fill(byId("route-step"), `inspections ${trends.step_minutes === 1 ? "a minute" : `in ${trends.step_minutes} minutes`}`);
  showTotals(trends.steps);
  showClasses(trends.classes);
  drawRoutes(byId("route-chart"), trends.steps, ROUTES);
  drawDrift(byId("brightness-chart"), trends.steps, "brightness", trends.limits.brightness);
  drawDrift(byId("typicality-chart"), trends.steps, "typicality", trends.limits.typicality);
}

onSegment(byId("spans"), (value) => {
  minutes = value;
  return update();
});
