// The reports view: what became of the parts of a shift, a lot or a product.
import {download, get} from "./api.js";
import {drawMap, drawPareto, drawRoutes, drawSeries} from "./charts.js";
import {bars, byId, el, fill, pill} from "./dom.js";
import {percent, share, words} from "./format.js";
import {periodOf} from "./periods.js";

/** @typedef {import("./types.js").Report} Report */

const LONGEST_TREND_MINUTES = 31 * 24 * 60;
/** A report may read a million results, so it is not made again for each new one. */
const REFRESH_MS = 5000;

const form = /** @type {HTMLFormElement} */ (byId("report-filters"));
/** @type {string[]} */
let shifts = [];
let loaded = {state: "", time: 0};

/** @returns {Record<string, string>} */
function filters() {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  const {period, since, until, product, lot} = Object.fromEntries(fields);
  const typed = [since, until].map((time) => time && new Date(time));
  const [from, to] = period === "custom" ? typed : periodOf(period, shifts, new Date());
  const given = {since: from && from.toISOString(), until: to && to.toISOString(), product, lot};
  return Object.fromEntries(Object.entries(given).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** @param {Report} report */
function showTotals({parts, routes}) {
  /** @type {(tone: string, name: string, count: number) => HTMLElement} */
  const total = (tone, name, count) => el("div", {className: "card"},
    pill(tone, name), el("span", {}, el("b", {}, count.toLocaleString()), tone && el("small", {}, share(count, parts))));
  fill(byId("totals"), total("", "Parts", parts), total("accept", "Final yield", routes.accept),
    total("reject", "Rejected", routes.reject), total("review", "In review", routes.review));
}

/** @param {Report} report */
function showGrades({parts, grades, routes}) {
  const boxes = grades.length > 0 ? grades : [{name: "accepted", parts: routes.accept}, {name: "rejected", parts: routes.reject}];
  const rest = parts - boxes.reduce((sum, each) => sum + each.parts, 0);
  const rows = [...boxes, ...(rest > 0 ? [{name: "no grade yet", parts: rest}] : [])].map(({name, parts: count}) => (
    {name: words(name), share: count / parts, value: `${count.toLocaleString()} (${share(count, parts)})`}));
  fill(byId("grade-chart"), bars(rows));
}

/** @param {Report} report */
function showAudit({audit, routes}) {
  fill(byId("audit"), audit.parts === 0
    ? `None of the ${routes.accept.toLocaleString()} accepted parts has been audited, so nothing is known of escapes.`
    : `${audit.escapes} of ${audit.parts} audited parts had escaped. With 95% confidence, between ` +
      `${percent(audit.at_least, 1)} and ${percent(audit.at_most, 1)} of the parts that passed unaided are defective.`);
}

/**
 * @param {Report} report
 * @param {"delta_e" | "side"} measure
 */
function showMeasure({steps, limits}, measure) {
  const place = byId(`${measure}-chart`);
  const spreads = steps.map((step) => step[measure]);
  /** @type {HTMLElement} */ (place.parentElement).hidden = !spreads.some(Boolean);
  if (spreads.some(Boolean)) drawSeries(place, steps, spreads, limits[measure], (value) => value.toFixed(2));
}

/**
 * @param {Report} report
 * @param {string[]} known The products that have a model.
 * @returns {Promise<import("./types.js").Trends | null>}
 */
async function trendsOf({products, first, last}, known) {
  if (products.length !== 1 || !known.includes(products[0])) return null;
  const minutes = Math.min(LONGEST_TREND_MINUTES, Math.ceil((Date.parse(last) - Date.parse(first)) / 60000) + 1);
  return get("trends", {product: products[0], minutes: String(minutes), until: last});
}

/**
 * @param {Report} report
 * @param {import("./types.js").Trends | null} trends
 */
function showReport(report, trends) {
  const time = (/** @type {string} */ iso) => new Date(iso).toLocaleString([], {hourCycle: "h23"});
  fill(byId("report-subject"), [report.products.join(", "), report.lots.length > 0 && `lot ${report.lots.join(", ")}`,
    `${time(report.first)} to ${time(report.last)}`].filter(Boolean).join(" · "));
  showTotals(report);
  showGrades(report);
  showAudit(report);
  fill(byId("route-step"), `parts ${report.step_minutes === 1 ? "a minute" : `in ${report.step_minutes} minutes`}`);
  fill(byId("side-unit"), report.limits.unit || "");
  // Before any chart takes the width of its place.
  for (const card of document.querySelectorAll(".drift")) card.toggleAttribute("hidden", !trends);
  drawRoutes(byId("route-chart"), report.steps);
  drawPareto(byId("pareto-chart"), report.defects);
  drawMap(byId("defect-map"), report.map);
  showMeasure(report, "delta_e");
  showMeasure(report, "side");
  if (!trends) return;
  for (const measure of /** @type {const} */ (["brightness", "typicality"])) {
    const spreads = trends.steps.map(({[measure]: mean}) => (mean === null ? null : {mean, least: mean, most: mean}));
    drawSeries(byId(`${measure}-chart`), trends.steps, spreads, trends.limits[measure], percent);
  }
}

form.addEventListener("submit", (event) => event.preventDefault());
form.oninput = () => {
  byId("custom-period").hidden = new FormData(form).get("period") !== "custom";
  loaded = {state: "", time: 0};
};
byId("print").onclick = () => window.print();
byId("save-regions").onclick = () => download("reports/regions", filters(), "regions.csv");
window.addEventListener("hashchange", () => (loaded = {state: "", time: 0}));

/** @param {import("./types.js").Status} status */
export async function update(status) {
  shifts = status.shifts;
  const known = status.products.map((product) => product.name);
  const product = /** @type {HTMLSelectElement} */ (form.elements.namedItem("product"));
  const offered = [...product.options].map((option) => option.value);
  for (const name of known.filter((one) => !offered.includes(one))) product.add(new Option(name, name));
  const state = JSON.stringify([filters(), status.last_result, byId("reports-view").clientWidth]);
  if (state === loaded.state || Date.now() - loaded.time < REFRESH_MS) return;
  const load = (loaded = {state, time: Date.now()});
  /** @type {Report} */
  const report = await get("reports", filters());
  const trends = await trendsOf(report, known);
  if (load !== loaded) return;
  fill(byId("report-station"), status.station);
  if (!filters().lot) fill(byId("lots"), ...report.lots.map((lot) => new Option(lot)));
  byId("no-parts").hidden = report.parts > 0;
  byId("report").hidden = report.parts === 0;
  if (report.parts > 0) showReport(report, trends);
}
