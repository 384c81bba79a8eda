// The review view: choosing a part, deciding on it, and undoing that.
import {get, send} from "./api.js";
import {announceChange, byId, el, fill, onSegment, pill} from "./dom.js";
import {moment, words} from "./format.js";
import {ask, isAsking, toast} from "./prompts.js";
import {loadQueue, onChoice, queuedIds, scrollToSelected, showQueue} from "./queue.js";
import {reviewerName} from "./reviewer.js";
import * as stage from "./stage.js";
import {showVerdict} from "./verdict.js";

const KEYED_LABELS = 9;

/** @type {number | null} */
let selected = null;
/** @type {import("./types.js").Evidence | null} Null until the part is on the screen: none is decided unseen. */
let onScreen = null;
/** @type {string[]} */
let labels = [];
/** @type {number[]} What was decided on this page, latest last. */
const decided = [];
let busy = false;
/** What the next decision gives the part on the screen; empty for the best grade if it passes, and else none that sells. */
let grade = "";
let lastSeen = -1;

/**
 * @param {string} key
 * @param {string} text
 * @param {() => unknown} onclick
 */
function keyButton(key, text, onclick, id = "") {
  return el("button", {id, onclick, title: text}, key && el("kbd", {}, key), text);
}

/** @param {string[]} grades */
function gradeChoice(grades) {
  const row = el("div", {className: "segments grades", id: "grades"},
    ...["", ...grades].map((value) => el("button", {value}, value ? words(value) : "By verdict")));
  row.children[0].setAttribute("aria-pressed", "true");
  onSegment(row, (value) => (grade = value));
  return row;
}

/** @param {import("./types.js").Evidence} evidence */
function showDecision({review, explanation, grades}) {
  grade = "";
  byId("decision").hidden = !explanation;
  if (review) {
    fill(byId("decision"),
      el("div", {className: "row"},
        pill(review.route, review.route === "accept" ? "Passed" : words(review.class || "")),
        review.grade ? el("b", {}, words(review.grade)) : null,
        el("span", {className: "muted"}, `by ${review.reviewer} at ${moment(review.time)}`)),
      keyButton("U", "Undo this review", undo));
    return;
  }
  const defects = labels.map((label, index) =>
    keyButton(index < KEYED_LABELS ? String(index + 1) : "", words(label), () => decide(label)));
  fill(byId("decision"),
    grades.length > 0 && el("h3", {}, "Grade"),
    grades.length > 0 && gradeChoice(grades),
    keyButton("P", "Pass: the part is good", () => decide("good"), "pass"),
    el("h3", {}, "Or name its defect"),
    el("div", {className: "labels"}, ...defects, keyButton("N", "Another…", decideNewLabel)));
}

/** @param {boolean} shown */
function showPanes(shown) {
  byId("all-clear").hidden = shown;
  byId("stage").hidden = byId("panel").hidden = !shown;
}

/** @param {number | null} id */
async function select(id) {
  selected = id;
  onScreen = null;
  delete byId("panel").dataset.ready;
  showQueue(id);
  scrollToSelected();
  if (id === null) return showPanes(false);
  byId("all-clear").hidden = true;
  const evidence = await get(`inspections/${id}/evidence`).catch((error) => {
    if (selected === id) selected = null;
    showPanes(false);
    throw error;
  });
  if (selected !== id) return;
  labels = evidence.labels;
  showPanes(true);
  showVerdict(evidence);
  showDecision(evidence);
  await stage.showPart(evidence);
  if (selected !== id) return;
  onScreen = evidence;
  byId("panel").dataset.ready = evidence.result.part;
}

/**
 * Runs one change at a time, so that a key pressed twice does not decide two parts.
 * @param {(reviewer: string) => Promise<void>} change
 */
async function asReviewer(change) {
  if (busy) return;
  busy = true;
  await reviewerName().then((reviewer) => (reviewer ? change(reviewer) : undefined)).finally(() => {
    busy = false;
    announceChange();
  });
}

/** @param {string} label */
async function decide(label) {
  if (!onScreen || onScreen.review || !onScreen.explanation) return;
  const {id, part} = onScreen.result;
  const good = label === "good";
  const boxes = good ? [] : stage.markedBoxes();
  await asReviewer(async (reviewer) => {
    const place = Math.max(0, queuedIds().indexOf(id));
    const review = await send("POST", `inspections/${id}/review`, {reviewer, label, boxes, grade}).catch(async (error) => {
      await select(id);  // Someone else may have been first.
      throw error;
    });
    decided.push(id);
    const outcome = review.route === "accept" ? ` passed${review.grade ? ` as ${review.grade}` : ""}` : ` rejected: ${words(label)}`;
    toast(review.route, el("span", {}, el("b", {}, part), outcome), keyButton("U", "Undo", undo));
    await loadQueue();
    await select(queuedIds()[place] || queuedIds()[0] || null);
  });
}

async function decideNewLabel() {
  if (!onScreen || onScreen.review) return;
  const name = await ask({title: "Name the defect", text: "It gets a key of its own from now on.", input: "text"});
  if (name) await decide(labels.find((label) => words(label).toLowerCase() === words(name).toLowerCase()) || name);
}

/** Undoes the review on the screen, or else the last one made here. */
async function undo() {
  const id = onScreen && onScreen.review ? onScreen.result.id : decided[decided.length - 1];
  if (!id) return;
  await asReviewer(async (reviewer) => {
    if (decided.includes(id)) decided.splice(decided.indexOf(id), 1);
    const result = await send("POST", `inspections/${id}/undo`, {reviewer});
    toast("review", el("span", {}, "The review of ", el("b", {}, result.part), " is undone"));
    await loadQueue();
    await select(id);
  });
}

/** @param {number} offset */
function step(offset) {
  const id = queuedIds()[queuedIds().indexOf(selected || 0) + offset];
  return id && select(id);
}

/** @type {Record<string, () => unknown>} */
const keys = {
  ...stage.keys,
  p: () => decide("good"),
  n: decideNewLabel,
  u: undo,
  arrowdown: () => step(1),
  arrowup: () => step(-1),
};

document.addEventListener("keydown", (event) => {
  if (byId("review-view").hidden || isAsking() || event.ctrlKey || event.metaKey || event.altKey) return;
  const label = labels[Number(event.key) - 1];
  const action = label ? () => decide(label) : keys[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action();
});

onChoice(select);

/** @param {number | null} id The part that the address names; with none, the view shows its queue. */
export async function enter(id) {
  lastSeen = -1;
  if (id) return select(id);
  await loadQueue();
  if (!queuedIds().includes(selected || 0)) await select(queuedIds()[0] || null);
}

/** @param {import("./types.js").Status} status */
export async function update(status) {
  if (busy) return;
  if (lastSeen !== status.last_result) await loadQueue().then(() => (lastSeen = status.last_result));
  // The part on the screen is never changed under the reviewer's hand.
  if (selected === null && !busy) await select(queuedIds()[0] || null);
  showQueue(selected);
}
