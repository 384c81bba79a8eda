// The live view: the last parts, the rate and the yield, to be read from across the line.
import {fetchFile, get} from "./api.js";
import {byId, el, fill} from "./dom.js";
import {box, plainCause, share, words} from "./format.js";

/** @typedef {import("./types.js").LivePart} LivePart */

/** @type {Map<number, Promise<string>>} The pictures of the parts on the screen. */
const pictures = new Map();
let shown = "";

/** @param {LivePart} part */
async function picture({id, frame, regions}) {
  if (frame && !pictures.has(id)) pictures.set(id, fetchFile(`live/${id}/picture`).catch(() => ""));
  const src = await pictures.get(id);
  if (!frame || !src) return el("div", {className: "shot none"}, "No picture");
  const image = el("img", {src, alt: ""});
  await image.decode().catch(() => {});
  const boxes = regions.filter(({file, page}) => file === frame.file && page === frame.page).map((region) => {
    const outline = el("i", {className: region.tolerated ? "box tolerated" : "box"});
    Object.assign(outline.style, {
      left: `${(100 * region.x) / frame.width}%`,
      top: `${(100 * region.y) / frame.height}%`,
      width: `${(100 * region.width) / frame.width}%`,
      height: `${(100 * region.height) / frame.height}%`,
    });
    return outline;
  });
  const fitted = el("div", {}, image, ...boxes);
  fitted.style.setProperty("--aspect", String(frame.width / frame.height));
  return el("div", {className: "shot"}, fitted);
}

/**
 * @param {LivePart} part
 * @param {number} age 0 for the newest.
 */
async function card(part, age) {
  return el("a", {className: `passed ${part.route}`, href: `#review/${part.id}`, title: part.part},
    await picture(part),
    el("div", {className: "said"},
      el("b", {}, words(part.route)),
      el("span", {}, words(age === 0 ? box(part) : part.grade || "")),
      age === 0 && el("span", {}, plainCause(part)),
      age === 0 && el("small", {}, `${part.part}${part.shadow ? ", in shadow mode" : ""}`)));
}

/** @param {LivePart[]} parts */
async function showParts(parts) {
  const state = JSON.stringify(parts.map((part) => part.id));
  if (state === shown) return;
  shown = state;
  const [newest, ...earlier] = await Promise.all(parts.map(card));
  if (state !== shown) return;
  fill(byId("newest"), newest || el("p", {className: "empty"}, "No part has come yet."));
  fill(byId("earlier"), ...earlier);
  for (const [id, address] of pictures) {
    if (parts.some((part) => part.id === id)) continue;
    pictures.delete(id);
    address.then(URL.revokeObjectURL);
  }
}

/** @param {import("./types.js").Status} status */
export async function update(status) {
  byId("no-product").hidden = status.product !== "";
  byId("line").hidden = status.product === "";
  if (status.product === "") return;
  /** @type {{parts: LivePart[], parts_a_minute: number, last_hour: import("./types.js").FinalRoutes}} */
  const live = await get("live");
  const {accept, review, reject} = live.last_hour;
  fill(byId("live-rate"), String(live.parts_a_minute));
  fill(byId("live-yield"), share(accept, accept + review + reject));
  fill(byId("live-waiting"), String(status.open_reviews));
  await showParts(live.parts);
}
