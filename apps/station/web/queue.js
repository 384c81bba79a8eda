// The list of parts that wait for a person, oldest first, or of accepted parts to audit, newest first.
import {get} from "./api.js";
import {byId, el, fill, onSegment} from "./dom.js";
import {moment, words} from "./format.js";

let kind = "open";
/** @type {import("./types.js").ResultPage} */
let page = {items: [], next: null};
/** @type {(id: number | null) => unknown} */
let onChosen = () => null;
let latestLoad = 0;
let shown = "";

/** @param {(id: number | null) => unknown} chosen */
export function onChoice(chosen) {
  onChosen = chosen;
}

export function queuedIds() {
  return page.items.map((result) => result.id);
}

export async function loadQueue() {
  const load = ++latestLoad;
  const loaded = await get("inspections", {status: kind, order: kind === "open" ? "oldest" : "newest"});
  if (load === latestLoad) page = loaded;
}

/** @param {number | null} selected */
export function showQueue(selected) {
  // Rebuilding an unchanged list would swallow a click in progress.
  const state = JSON.stringify([queuedIds(), page.next, selected]);
  if (state === shown) return;
  shown = state;
  const entries = page.items.map((result) => {
    const entry = el("button", {title: result.part, onclick: () => onChosen(result.id)},
      el("b", {}, result.part),
      el("small", {}, words(result.reason === "defect" ? result.class || "" : result.reason)),
      el("small", {}, moment(result.time).split(" ")[0]));
    entry.toggleAttribute("aria-current", result.id === selected);
    return entry;
  });
  fill(byId("queue"), ...entries, page.next !== null && el("p", {className: "muted"}, "More follow these."));
}

export function scrollToSelected() {
  const entry = byId("queue").querySelector("[aria-current]");
  if (entry) entry.scrollIntoView({block: "nearest"});
}

onSegment(byId("queue-kinds"), async (value) => {
  kind = value;
  await loadQueue();
  await onChosen(queuedIds()[0] || null);
});
