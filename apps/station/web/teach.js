// The teach view: a product, step by step from its name to the line.
import {get, send} from "./api.js";
import * as collecting from "./collecting.js";
import {byId, el, fill} from "./dom.js";
import * as framing from "./framing.js";
import {TrainingPanel} from "./training.js";
import {VersionPanel} from "./version.js";

/** @typedef {import("./types.js").TaughtProduct} TaughtProduct */

const STEPS = ["name", "camera", "collect", "train", "live"];

const training = new TrainingPanel(byId("teach-training"), "Train");
const version = new VersionPanel(byId("teach-version"));
/** @type {number | null} */
let id = null;
let step = STEPS[0];
let listed = "";
let wasTraining = false;

/**
 * @param {number | null} product
 * @param {string} wanted
 */
function goTo(product, wanted) {
  location.assign(product ? `#teach/${product}/${wanted}` : "#teach");
}

async function showProducts() {
  /** @type {{products: {id: number, name: string}[]}} */
  const {products} = await get("teach/products");
  if (JSON.stringify(products) === listed) return;
  listed = JSON.stringify(products);
  byId("known-products").hidden = products.length === 0;
  fill(byId("teach-products"), ...products.map((product) =>
    el("button", {onclick: () => goTo(product.id, "camera")}, product.name)));
}

byId("name-form").onsubmit = async (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("product-name"));
  goTo((await send("POST", "teach/products", {name: input.value.trim()})).id, "camera");
  input.value = "";
};
byId("next-step").onclick = () => goTo(id, STEPS[STEPS.indexOf(step) + 1]);
for (const button of byId("steps").querySelectorAll("button")) {
  button.onclick = () => goTo(button.value === "name" ? null : id, button.value);
}

/**
 * @param {number | null} product
 * @param {string} wanted
 */
export function enter(product, wanted) {
  id = product;
  step = product ? STEPS.slice(1).find((name) => name === wanted) || "camera" : "name";
  for (const name of STEPS) byId(`step-${name}`).hidden = name !== step;
  for (const button of byId("steps").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", String(button.value === step));
    button.disabled = !id && button.value !== "name";
  }
  byId("next-step").hidden = step === "name" || step === "live";
  fill(byId("teach-title"), "Teach a product");
}

/** @param {import("./types.js").Status} status */
export async function update(status) {
  if (!id) return showProducts();
  /** @type {TaughtProduct} */
  const product = await get(`teach/products/${id}`);
  if (product.id !== id) return;
  fill(byId("teach-title"), `Teach ${product.name}`);
  if (step === "camera") await framing.update(product, status.cameras);
  if (step === "collect") collecting.update(product);
  if (step === "train") training.update(product);
  if (step === "live") await version.update(product, product.versions.length, status);
  if (step === "train" && wasTraining && product.training?.stage === "done") goTo(id, "live");
  wasTraining = Boolean(product.training?.running);
}
