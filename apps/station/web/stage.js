// The middle of the review view: which of a part's shots is shown, and the tools above it.
import {byId, el, fill, onSegment} from "./dom.js";
import {words} from "./format.js";
import * as viewer from "./viewer.js";

/** @typedef {import("./types.js").Evidence} Evidence */

/** @type {Evidence | null} */
let evidence = null;
/** @type {import("./types.js").MarkedBox[]} */
let marks = [];
let position = 0;
let zoomedRegion = -1;

export function markedBoxes() {
  return marks;
}

function showOutlines() {
  if (!evidence || evidence.shots.length === 0) return;
  const {result, shots} = evidence;
  const regions = shots[position].regions.map((index) => result.regions[index]).map((region) => ({
    box: region,
    kind: region.tolerated ? "tolerated" : "",
    text: region.class === "unknown" ? "Mark" : words(region.class),
  }));
  const marked = marks.filter((box) => box.shot === position).map((box) => ({box, kind: "marked", text: ""}));
  viewer.showOutlines([...regions, ...marked]);
}

/** @param {number} wanted */
async function showShot(wanted) {
  if (!evidence) return;
  position = wanted;
  const shot = evidence.shots[position];
  [...byId("shots").children].forEach((tab, index) => tab.setAttribute("aria-pressed", String(index === position)));
  const size = shot.width ? `${shot.width} × ${shot.height}` : "";
  fill(byId("shot-caption"), [shot.file, size, shot.detail].filter(Boolean).join(" · "));
  if (await viewer.showShot(`inspections/${evidence.result.id}/shots/${position}`, shot)) showOutlines();
}

/** @param {import("./types.js").Shot[]} shots */
function showTabs(shots) {
  const views = [...new Set(shots.map((shot) => shot.view))];
  const retaken = shots.some((shot) => shot.attempt > 1);
  const tabs = shots.map((shot, index) => {
    const name = [views.length > 1 && `View ${views.indexOf(shot.view) + 1}`, retaken && `Attempt ${shot.attempt}`];
    return el("button", {value: String(index), title: `${shot.file} (key V)`}, name.filter(Boolean).join(", "));
  });
  fill(byId("shots"), ...tabs);
  byId("shots").hidden = shots.length < 2;
  onSegment(byId("shots"), (index) => showShot(Number(index)));
}

/**
 * Starts with the shot that has the strongest region, or else the last that could be decoded.
 * @param {Evidence} shown
 */
export async function showPart(shown) {
  evidence = shown;
  marks = (shown.review && shown.review.boxes) || [];
  zoomedRegion = -1;
  setMarking(false);
  showTabs(shown.shots);
  const face = shown.explanation && shown.explanation.face;
  byId("face").hidden = !face;
  if (face) fill(byId("face"), el("img", {src: face.picture, alt: ""}), `Face ${face.number}, as trained`);
  if (shown.shots.length === 0) {
    fill(byId("shot-caption"));
    viewer.showNothing(shown.explanation ? "No image came for this part." : "This part's images are not kept.");
    return;
  }
  const strongest = shown.shots.findIndex((shot) => shot.regions.includes(0));
  const lastDecoded = shown.shots.map((shot) => shot.width > 0).lastIndexOf(true);
  await showShot(strongest >= 0 ? strongest : Math.max(0, lastDecoded));
}

/** @param {number} index Into the result's regions. */
export async function zoomToRegion(index) {
  const holder = evidence ? evidence.shots.findIndex((shot) => shot.regions.includes(index)) : -1;
  if (!evidence || holder < 0) return;
  const region = evidence.result.regions[index];
  if (holder !== position) await showShot(holder);
  zoomedRegion = index;
  viewer.zoomTo(region);
}

/** @param {boolean} on */
function setMarking(on) {
  byId("tool-mark").setAttribute("aria-pressed", String(on));
  viewer.setMarking(on ? (box) => setMarks([...marks, {...box, shot: position}]) : null);
}

/** @param {import("./types.js").MarkedBox[]} boxes */
function setMarks(boxes) {
  if (!evidence || evidence.review) return;
  marks = boxes;
  showOutlines();
}

/** @param {"heat" | "regions"} layer */
function toggleLayer(layer) {
  const hidden = byId("viewer").classList.toggle(`no-${layer}`);
  byId(`tool-${layer}`).setAttribute("aria-pressed", String(!hidden));
}

/** @type {Record<string, () => unknown>} What each key does. */
export const keys = {
  h: () => toggleLayer("heat"),
  r: () => toggleLayer("regions"),
  b: () => setMarking(byId("tool-mark").getAttribute("aria-pressed") !== "true"),
  z: () => evidence && zoomToRegion((zoomedRegion + 1) % evidence.result.regions.length),
  f: viewer.fit,
  v: () => evidence && evidence.shots.length > 1 && showShot((position + 1) % evidence.shots.length),
  backspace: () => setMarks(marks.slice(0, -1)),
  escape: () => setMarking(false),
};

for (const [tool, key] of Object.entries({heat: "h", regions: "r", mark: "b", zoom: "z", fit: "f"})) {
  byId(`tool-${tool}`).onclick = keys[key];
}
