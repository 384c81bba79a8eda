// Teaching's third step: training images, from the line or from files.
import {fetchedImage, send, sendFile} from "./api.js";
import {announceChange, byId, el, fill, pill} from "./dom.js";
import {words} from "./format.js";
import {toast} from "./prompts.js";

/** @typedef {import("./types.js").TaughtProduct} TaughtProduct */

const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (byId(id));
/** @type {TaughtProduct | null} */
let product = null;
/** @type {Map<string, HTMLElement>} */
let thumbnails = new Map();

/** The folder of the data set that the images go to. */
function label() {
  const name = input("collect-name").value.trim();
  return {good: "good", shade: `shades/${name}`}[input("collect-kind").value] || name;
}

/** @param {FileList | null} files */
async function upload(files) {
  if (!product || !files) return;
  const path = `teach/products/${product.id}/images?${new URLSearchParams({label: label()})}`;
  /** @type {string[]} */
  const refused = [];
  let added = 0;
  for (const file of [...files]) {
    await sendFile(path, file).then((reply) => (added += reply.new), (error) => refused.push(`${file.name}: ${error.message}.`));
    if (refused.length === 5 && added === 0) break;
  }
  input("collect-files").value = "";
  const outcome = [`Added ${added} new ${added === 1 ? "image" : "images"}.`, ...refused.slice(0, 3)];
  toast(refused.length > 0 ? "reject" : "accept", outcome.join(" "));
  announceChange();
}

/**
 * @param {string} path
 * @param {string} name
 */
function thumbnail(path, name) {
  const remove = el("button", {title: "Leave this image out", onclick: () => send("DELETE", path, {}).then(announceChange)}, "×");
  return el("figure", {}, fetchedImage(path), name !== "good" && el("figcaption", {}, words(name)), remove);
}

input("collect-kind").onchange = () => (byId("collect-name").hidden = input("collect-kind").value === "good");
input("collect-files").onchange = () => upload(input("collect-files").files);
byId("drop").ondragover = (event) => event.preventDefault();
byId("drop").ondrop = (event) => {
  event.preventDefault();
  return upload(event.dataTransfer && event.dataTransfer.files);
};
byId("collect").onclick = () => product && send("PUT", `teach/products/${product.id}/collection`,
  product.to_collect > 0 ? {count: 0} : {count: input("collect-count").valueAsNumber, label: label()}).then(announceChange);

/** @param {TaughtProduct} shown */
export function update(shown) {
  product = shown;
  fill(byId("collect"), shown.to_collect > 0 ? `Stop: ${shown.to_collect} to go` : "Collect from the line");
  const counts = Object.entries(shown.image_counts)
    .map(([name, count]) => pill(name === "good" ? "accept" : "", `${count} ${name}`));
  fill(byId("image-counts"), ...(counts.length > 0 ? counts : ["No images yet."]));
  const keys = shown.images.map((image) => `${shown.id} ${image.id} ${image.label}`);
  if (keys.join() === [...thumbnails.keys()].join()) return;
  thumbnails = new Map(shown.images.map((image, index) =>
    [keys[index], thumbnails.get(keys[index]) || thumbnail(`teach/products/${shown.id}/images/${image.id}`, image.label)]));
  fill(byId("thumbnails"), ...thumbnails.values());
}
