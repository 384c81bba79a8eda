// The improve view: retraining the running product from its reviews, and its versions.
import {get} from "./api.js";
import {announceChange, byId, el, fill, pill, tableRow} from "./dom.js";
import {moment, percent} from "./format.js";
import {TrainingPanel} from "./training.js";
import {switchTo, VersionPanel} from "./version.js";

/** @typedef {import("./types.js").TaughtProduct} TaughtProduct */

const training = new TrainingPanel(byId("improve-training"), "Retrain");
const version = new VersionPanel(byId("improve-version"));
/** The version on the screen, of as many as there were when it was chosen. A new one takes its place. */
let chosen = {product: 0, number: 0, of: 0};
let listed = "";

/** @param {TaughtProduct} product */
function showHistory(product) {
  const {id, versions, switches} = product;
  const state = JSON.stringify([id, versions, switches]);
  if (state === listed) return;
  listed = state;
  const [present, before] = [...switches].reverse();
  const back = byId("go-back");
  back.hidden = !before;
  if (before) {
    fill(back, before.version === present.version ? "Go back to the last threshold" : `Go back to version ${before.version}`);
    back.onclick = () => switchTo(product, {version: before.version, max_escape_rate: before.max_escape_rate});
  }
  /** @param {number} number */
  const show = (number) => {
    chosen = {product: id, number, of: versions.length};
    announceChange();
  };
  fill(byId("versions"), ...[...versions].reverse().map((each) => tableRow([
    el("button", {onclick: () => show(each.version)}, `Version ${each.version}`),
    moment(each.time), each.by || "From its file", each.version === present?.version && pill("accept", "Running")])));
  fill(byId("switches"), ...[...switches].reverse().map((each) => tableRow([
    `Version ${each.version}`, moment(each.time), each.by || "Its file changed",
    each.max_escape_rate === null ? "As its recipe" : percent(each.max_escape_rate, 1)])));
}

/** @param {import("./types.js").Status} status */
export async function update(status) {
  /** @type {{products: {id: number, name: string}[]}} */
  const {products} = await get("teach/products");
  const running = products.find(({name}) => name === status.product);
  byId("nothing-to-improve").hidden = Boolean(running);
  byId("improvement").hidden = !running;
  if (!running) return;
  /** @type {TaughtProduct} */
  const product = await get(`teach/products/${running.id}`);
  const newest = product.versions.length;
  if (chosen.product !== product.id || chosen.of !== newest) chosen = {product: product.id, number: newest, of: newest};
  fill(byId("improve-title"), `Improve ${product.name}`);
  Object.assign(byId("own-images"), {
    href: `#teach/${product.id}/collect`,
    textContent: `its ${Object.values(product.image_counts).reduce((sum, count) => sum + count, 0)} own images`,
  });
  training.update(product);
  showHistory(product);
  await version.update(product, chosen.number, status);
}
