// Teaching's second step: the camera's frames with advice on them, the region to inspect, and the recipe.
import {get, send} from "./api.js";
import {announceChange, byId, el, fill, onSegment} from "./dom.js";
import {percent} from "./format.js";
import {toast} from "./prompts.js";

/** @typedef {import("./types.js").TaughtProduct} TaughtProduct */

/** In the frame's pixels: a smaller drag is a click. */
const LEAST_REGION = 16;

const stage = byId("frame");
const pixelSize = /** @type {HTMLInputElement} */ (byId("pixel-size"));
const recipe = /** @type {HTMLTextAreaElement} */ (byId("recipe"));
/** @type {TaughtProduct | null} */
let product = null;
let camera = "";
let frame = {number: 0, width: 1, height: 1};

/** @param {number[] | null} region */
function showRegion(region) {
  byId("region").hidden = byId("whole-frame").hidden = !region;
  if (!region) return;
  const [left, top, width, height] = region.map((value, index) => `${(100 * value) / (index % 2 ? frame.height : frame.width)}%`);
  Object.assign(byId("region").style, {left, top, width, height});
}

/** @param {object} change */
async function changeRecipe(change) {
  if (product) await send("PUT", `teach/products/${product.id}/recipe`, change);
  announceChange();
}

/** @param {PointerEvent} event */
function pixelAt({clientX, clientY}) {
  const {left, top, width, height} = stage.getBoundingClientRect();
  /** @type {(share: number, side: number) => number} */
  const pixel = (share, side) => Math.round(Math.min(1, Math.max(0, share)) * side);
  return [pixel((clientX - left) / width, frame.width), pixel((clientY - top) / height, frame.height)];
}

stage.onpointerdown = (/** @type {PointerEvent} */ down) => {
  const [x, y] = pixelAt(down);
  /** @param {PointerEvent} event */
  const regionTo = (event) => {
    const [toX, toY] = pixelAt(event);
    return [Math.min(x, toX), Math.min(y, toY), Math.abs(toX - x), Math.abs(toY - y)];
  };
  stage.setPointerCapture(down.pointerId);
  stage.onpointermove = (move) => showRegion(regionTo(move));
  stage.onpointerup = stage.onpointercancel = (up) => {
    stage.onpointermove = stage.onpointerup = stage.onpointercancel = null;
    const region = regionTo(up);
    return up.type === "pointerup" && Math.min(region[2], region[3]) >= LEAST_REGION && changeRecipe({region});
  };
};
byId("whole-frame").onclick = () => changeRecipe({region: null});
pixelSize.onchange = () => changeRecipe({pixel_size_mm: pixelSize.value === "" ? null : pixelSize.valueAsNumber});
byId("save-recipe").onclick = () =>
  changeRecipe({recipe: recipe.value}).then(() => toast("accept", "The recipe is saved for the next training"));

/** @param {string[]} cameras */
function offerCameras(cameras) {
  const row = byId("frame-cameras");
  if (cameras.length < 2 || !row.hidden) return;
  camera = cameras[0];
  fill(row, ...cameras.map((value) => el("button", {value}, value)));
  row.children[0].setAttribute("aria-pressed", "true");
  row.hidden = false;
  onSegment(row, (value) => (camera = value));
}

/** @param {import("./types.js").LiveFrame} live */
function showFrame({number, picture, width, height, advice, brightness, outline = []}) {
  frame = picture ? {number, width, height} : {...frame, number};
  if (picture) /** @type {HTMLImageElement} */ (byId("frame-picture")).src = picture;
  stage.hidden = !picture;
  stage.style.setProperty("--aspect", String(frame.width / frame.height));
  byId("outline").setAttribute("viewBox", `0 0 ${frame.width} ${frame.height}`);
  byId("outline").children[0].setAttribute("points", outline.join(" "));
  const fine = el("li", {className: "accept"}, `This frame is fine: ${width} × ${height}, brightness ${percent(brightness)}.`);
  fill(byId("advice"), ...(advice.length > 0 ? advice.map((line) => el("li", {className: "review"}, line)) : [fine]));
}

/**
 * @param {TaughtProduct} shown
 * @param {string[]} cameras
 */
export async function update(shown, cameras) {
  offerCameras(cameras);
  if (shown.id !== product?.id || shown.recipe !== product.recipe) {
    recipe.value = shown.recipe;
    pixelSize.value = String(shown.pixel_size_mm ?? "");
    frame.number = 0;
  }
  product = shown;
  /** @type {import("./types.js").LiveFrame} */
  const live = await get(`teach/products/${shown.id}/frame`, {camera, after: String(frame.number)});
  byId("no-frame").hidden = live.number > 0;
  if (live.number !== frame.number) showFrame(live);
  if (!stage.onpointermove) showRegion(shown.region);
}
