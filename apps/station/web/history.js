// The history view: every result, newest first, with filters.
import {download, get} from "./api.js";
import {byId, el, fill, meter, pill, tableRow} from "./dom.js";
import {box, degree, moment, words} from "./format.js";

const PAGE_SIZE = "50";
const TYPING_PAUSE_MS = 250;

const form = /** @type {HTMLFormElement} */ (byId("filters"));
/** @type {number | null} */
let next = null;
let lastSeen = -1;
/** New results would push away what someone has scrolled down to read. */
let readingOlder = false;
let latestLoad = 0;
let typingTimer = 0;

function filters() {
  const given = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value);
  const isTime = (/** @type {string} */ name) => name === "since" || name === "until";
  return Object.fromEntries(given.map(([name, value]) => [name, isTime(name) ? new Date(value).toISOString() : value]));
}

/** @param {import("./types.js").Result} result */
function row(result) {
  const address = `#review/${result.id}`;
  const good = result.memberships && result.kind === "inspection" ? result.memberships.good : null;
  const cells = [
    moment(result.time),
    el("a", {href: address, title: result.part}, result.part),
    pill(result.route, words(result.route)),
    result.kind === "undo" ? "Review undone" : words(result.reason),
    result.class && words(result.class),
    box(result),
    good !== null && el("span", {className: "row"}, meter(good, "accept"), degree(good)),
    String(result.attempt),
    result.product,
    result.lot,
    result.reviewer || el("span", {className: "muted"}, `${result.model}${result.shadow ? ", in shadow" : ""}`),
  ];
  return Object.assign(tableRow(cells), {onclick: () => location.assign(address)});
}

/** @param {number | null} cursor Where the rows on the screen end; null to start again. */
async function load(cursor) {
  const thisLoad = ++latestLoad;
  readingOlder = cursor !== null;
  /** @type {import("./types.js").ResultPage} */
  const page = await get("inspections", {...filters(), limit: PAGE_SIZE, ...(cursor ? {cursor: String(cursor)} : {})});
  if (thisLoad !== latestLoad) return;
  if (!cursor) fill(byId("rows"));
  byId("rows").append(...page.items.map(row));
  next = page.next;
  byId("older").hidden = next === null;
  byId("no-rows").hidden = byId("rows").hasChildNodes();
}

/**
 * @param {string} name
 * @param {string[]} values
 */
function offerChoices(name, values) {
  const select = /** @type {HTMLSelectElement} */ (form.elements.namedItem(name));
  if (select.length === 0) select.add(new Option("All", ""));
  const offered = [...select.options].map((option) => option.value);
  for (const value of values.filter((one) => !offered.includes(one))) select.add(new Option(value, value));
}

form.addEventListener("submit", (event) => event.preventDefault());
form.oninput = () => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => load(null), TYPING_PAUSE_MS);
};
byId("older").onclick = () => load(next);
byId("download").onclick = () => download("inspections", {...filters(), format: "csv"}, "inspections.csv");
window.addEventListener("hashchange", () => {
  readingOlder = false;
  lastSeen = -1;
});

/** @param {import("./types.js").Status} status */
export async function update(status) {
  offerChoices("product", status.products.map((product) => product.name));
  offerChoices("class", status.classes);
  offerChoices("grade", status.grades);
  byId("grade-filter").hidden = status.grades.length === 0;
  if (lastSeen < 0) offerChoices("class", (await get("labels")).labels);
  // Nor do rows move while the pointer is about to choose one.
  const held = lastSeen >= 0 && (readingOlder || byId("rows").matches(":hover"));
  if (status.last_result === lastSeen || held) return;
  await load(null).then(() => (lastSeen = status.last_result));
}
