// One shot with its heat map and boxes: zooming, panning and drawing a box.
import {fetchFile} from "./api.js";
import {byId, el, fill} from "./dom.js";
import {percent} from "./format.js";

/** @typedef {import("./types.js").Box} Box */
/** @typedef {{box: Box, kind: string, text: string}} Outline */
/** @typedef {{x: number, y: number}} Point */

const MOST_ZOOM = 16;
const PIXELS_SHOW_FROM = 4;
const CLOSE_UP_MARGIN = 48;
const LABEL_GAP = 4;

const viewer = byId("viewer");
const sheet = byId("sheet");
const layers = /** @type {HTMLImageElement[]} */ ([byId("picture"), byId("heat")]);

let size = {width: 1, height: 1};
let view = {x: 0, y: 0, scale: 1};
/** @type {Outline[]} */
let outlines = [];
/** @type {Box | null} */
let drawing = null;
/** @type {((box: Box) => void) | null} */
let onMarked = null;
let latestLoad = 0;

/** @type {(one: DOMRect, other: DOMRect) => boolean} */
const overlap = (one, other) =>
  one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

/** Strongest first, each label takes the nearest free place above or below its box. One that finds none is left out. */
function placeLabels() {
  const room = viewer.getBoundingClientRect();
  const labels = [...byId("boxes").querySelectorAll("span")].map((label) => (
    {label, size: label.getBoundingClientRect(), box: /** @type {Element} */ (label.parentElement).getBoundingClientRect()}));
  /** @type {DOMRect[]} */
  const taken = [];
  for (const {label, size: {width, height}, box} of labels) {
    const left = Math.max(room.left, Math.min(box.left - LABEL_GAP, room.right - width));
    const place = [0, 1, 2].map((row) => LABEL_GAP + row * (height + 1))
      .flatMap((away) => [box.top - away - height, box.bottom + away])
      .map((top) => new DOMRect(left, top, width, height))
      .find((one) => one.top >= room.top && one.bottom <= room.bottom && !taken.some((other) => overlap(one, other)));
    if (!place || box.right < room.left || box.left > room.right) {
      label.remove();
      continue;
    }
    taken.push(place);
    Object.assign(label.style, {left: `${place.left - box.left}px`, top: `${place.top - box.top}px`});
  }
}

function draw() {
  sheet.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.scale})`;
  sheet.classList.toggle("close", view.scale >= PIXELS_SHOW_FROM);
  fill(byId("zoom"), layers[0].hasAttribute("src") && percent(view.scale));
  const all = drawing ? [...outlines, {box: drawing, kind: "marked", text: ""}] : outlines;
  fill(byId("boxes"), ...all.map(({box, kind, text}) => {
    const element = el("div", {className: `box ${kind}`}, text && el("span", {}, text));
    Object.assign(element.style, {
      left: `${view.x + box.x * view.scale}px`,
      top: `${view.y + box.y * view.scale}px`,
      width: `${box.width * view.scale}px`,
      height: `${box.height * view.scale}px`,
    });
    return element;
  }));
  placeLabels();
}

/**
 * @param {Box} box
 * @param {number} margin In the image's pixels.
 */
export function zoomTo(box, margin = CLOSE_UP_MARGIN) {
  const {clientWidth, clientHeight} = viewer;
  const scale = Math.min(clientWidth / (box.width + margin), clientHeight / (box.height + margin), MOST_ZOOM);
  view = {
    x: clientWidth / 2 - (box.x + box.width / 2) * scale,
    y: clientHeight / 2 - (box.y + box.height / 2) * scale,
    scale,
  };
  draw();
}

export function fit() {
  zoomTo({x: 0, y: 0, ...size}, 0);
}

/** @param {Outline[]} shown */
export function showOutlines(shown) {
  outlines = shown;
  draw();
}

/** @param {((box: Box) => void) | null} marked Hears of each box that is drawn; with null, dragging pans. */
export function setMarking(marked) {
  onMarked = marked;
  viewer.classList.toggle("marking", marked !== null);
}

/** @param {string} why */
export function showNothing(why) {
  ++latestLoad;
  for (const layer of layers) {
    URL.revokeObjectURL(layer.src);
    layer.removeAttribute("src");
  }
  showOutlines([]);
  Object.assign(byId("no-picture"), {hidden: false, textContent: why});
}

/**
 * Resolves when the shot is on the screen, to false if another has taken its place.
 * @param {string} path
 * @param {import("./types.js").Shot} shot
 */
export async function showShot(path, shot) {
  showNothing("Loading the picture…");
  const load = latestLoad;
  const names = shot.heat ? ["picture", "heat"] : ["picture"];
  const loaded = await Promise.allSettled(names.map((name) => fetchFile(`${path}/${name}`)));
  const addresses = loaded.flatMap((file) => (file.status === "fulfilled" ? [file.value] : []));
  if (load !== latestLoad || addresses.length < names.length) {
    addresses.forEach(URL.revokeObjectURL);
    if (load !== latestLoad) return false;
    showNothing("This image cannot be shown.");
    return true;
  }
  addresses.forEach((address, index) => (layers[index].src = address));
  await layers[0].decode().catch(() => {});
  if (load !== latestLoad) return false;
  byId("no-picture").hidden = true;
  size = {width: shot.width || layers[0].naturalWidth, height: shot.height || layers[0].naturalHeight};
  Object.assign(sheet.style, {width: `${size.width}px`, height: `${size.height}px`});
  fit();
  return true;
}

/** @param {MouseEvent} event */
function pixelAt(event) {
  const {left, top} = viewer.getBoundingClientRect();
  return {x: (event.clientX - left - view.x) / view.scale, y: (event.clientY - top - view.y) / view.scale};
}

/**
 * The whole pixels between two points, as far as they are in the image.
 * @param {Point} a
 * @param {Point} b
 */
function boxBetween(a, b) {
  const x = Math.max(0, Math.floor(Math.min(a.x, b.x)));
  const y = Math.max(0, Math.floor(Math.min(a.y, b.y)));
  const width = Math.min(size.width, Math.ceil(Math.max(a.x, b.x))) - x;
  const height = Math.min(size.height, Math.ceil(Math.max(a.y, b.y))) - y;
  return width > 1 && height > 1 ? {x, y, width, height} : null;
}

viewer.addEventListener("pointerdown", (down) => {
  const start = pixelAt(down);
  viewer.setPointerCapture(down.pointerId);
  viewer.onpointermove = (move) => {
    const now = pixelAt(move);
    if (onMarked) {
      drawing = boxBetween(start, now);
    } else {
      view.x += (now.x - start.x) * view.scale;
      view.y += (now.y - start.y) * view.scale;
    }
    draw();
  };
});

viewer.onpointerup = viewer.onpointercancel = () => {
  const box = drawing;
  viewer.onpointermove = drawing = null;
  if (box && onMarked) onMarked(box);
};

viewer.addEventListener("wheel", (event) => {
  event.preventDefault();
  const anchor = pixelAt(event);
  const least = Math.min(1, viewer.clientWidth / size.width, viewer.clientHeight / size.height);
  const scale = Math.min(MOST_ZOOM, Math.max(least, view.scale * (event.deltaY < 0 ? 1.25 : 0.8)));
  view = {x: view.x + anchor.x * (view.scale - scale), y: view.y + anchor.y * (view.scale - scale), scale};
  draw();
}, {passive: false});

viewer.ondblclick = fit;
new ResizeObserver(fit).observe(viewer);
