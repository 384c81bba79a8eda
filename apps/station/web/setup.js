// The setup view: changeover, lot, shadow mode and the export of reviews.
import {send} from "./api.js";
import {announceChange, byId, el, fill, pill} from "./dom.js";
import {shellWord} from "./format.js";
import {ask, toast} from "./prompts.js";

/** @typedef {import("./types.js").Status} Status */

const lot = /** @type {HTMLInputElement} */ (byId("lot"));
let shown = "";

/**
 * @param {object} change
 * @param {(status: Status) => string} confirmation
 */
async function apply(change, confirmation) {
  toast("accept", confirmation(await send("PUT", "setup", change)));
  announceChange();
}

/**
 * @param {Status["products"][number]} product
 * @param {boolean} running
 */
function productRow({name, number, file, model}, running) {
  const onclick = async () => {
    const question = running
      ? {title: `Reload the model of ${name}?`, text: "If the model's file has changed, it runs from the next part on."}
      : {title: `Change over to ${name}?`, text: "The next part is judged as this product."};
    if (await ask(question)) await apply({product: name}, (status) => `Running ${name} with model ${status.model}`);
  };
  return el("div", {className: "product"},
    el("kbd", {title: "Its number for the PLC"}, String(number)),
    el("span", {}, el("b", {}, name), el("small", {title: file}, `model ${model}, from ${file.split("/").pop()}`)),
    running && pill("accept", "Running"),
    el("button", {onclick}, running ? "Reload the model" : "Change over"));
}

/** @param {boolean} shadow */
async function setShadow(shadow) {
  const question = shadow
    ? {title: "Turn shadow mode on?", text: "The line will get no verdicts from this station."}
    : {title: "Turn shadow mode off?", text: "This station's verdicts will drive the line."};
  if (await ask(question)) await apply({shadow}, () => `Shadow mode is ${shadow ? "on" : "off"}`);
}

/** @param {Status["products"][number]} product */
async function exportReviews({name}) {
  /** @type {{folder: string, images: Record<string, number>}} */
  const {folder, images} = await send("POST", "exports", {product: name});
  const counts = Object.entries(images).map(([label, count]) => `${count} ${label}`).join(", ");
  fill(byId("exported"),
    el("p", {}, `Exported ${counts}. To train with them:`),
    el("code", {}, `kilnsight train ORIGINAL_DATA ${shellWord(folder)} -o new.ksm`));
  byId("exported").hidden = false;
  byId("exported").scrollIntoView();
}

byId("lot-form").onsubmit = (event) => {
  event.preventDefault();
  return apply({lot: lot.value.trim()}, (status) => (status.lot ? `The lot is ${status.lot}` : "No lot is set"));
};

/** @param {Status} status */
export async function update(status) {
  const state = JSON.stringify([status.products, status.product, status.lot, status.shadow]);
  if (state === shown) return;
  shown = state;
  const running = status.products.filter((product) => product.name === status.product)[0];
  const products = [...status.products].sort((a, b) => a.number - b.number);
  fill(byId("products"), ...products.map((product) => productRow(product, product === running)));
  lot.value = status.lot;
  fill(byId("shadow"), status.shadow ? "Turn shadow mode off" : "Turn shadow mode on");
  byId("shadow").onclick = () => setShadow(!status.shadow);
  byId("export").toggleAttribute("disabled", !running);
  byId("export").onclick = () => exportReviews(running);
}
