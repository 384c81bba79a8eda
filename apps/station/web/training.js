// The button that trains a product's next model, with its progress.
import {send} from "./api.js";
import {announceChange, el, fill, meter} from "./dom.js";
import {percent, words} from "./format.js";
import {reviewerName} from "./reviewer.js";

/** @type {Record<string, string>} */
const STAGES = {
  downloading: "Downloading the network",
  reading: "Reading the images",
  sampling: "Looking at the surface",
  mining: "Finding the hardest spots",
  fitting: "Learning",
  calibrating: "Measuring what to expect",
  comparing: "Comparing with the running model",
  cancelled: "Training was cancelled. Nothing has changed.",
  done: "",
};

export class TrainingPanel {
  /**
   * @param {HTMLElement} place
   * @param {string} action The button's text.
   */
  constructor(place, action) {
    this.button = el("button", {className: "train"});
    this.state = el("div", {className: "progress"});
    this.action = action;
    this.backbone = el("input", {type: "checkbox"});
    fill(place, this.button, this.state, el("label", {className: "offer"}, this.backbone,
      "Add a pretrained network's second opinion. " +
      "It helps on grainy or mottled surfaces, inspects more slowly, and downloads 88 MB once."));
  }

  /** @param {import("./types.js").TaughtProduct} product */
  update({id, training, backbone}) {
    const running = Boolean(training?.running);
    const onchange = () => send("PUT", `teach/products/${id}/recipe`, {backbone: this.backbone.checked});
    Object.assign(this.backbone, {checked: backbone, disabled: running, onchange});
    const path = `teach/products/${id}/training`;
    fill(this.button, running ? "Cancel" : this.action);
    this.button.classList.toggle("primary", !running);
    this.button.onclick = async () => {
      const by = running || (await reviewerName());
      if (by) await (running ? send("DELETE", path, {}) : send("POST", path, {by}));
      announceChange();
    };
    if (!training) return fill(this.state);
    fill(this.state,
      running && meter(training.share),
      training.error ? el("span", {className: "failure"}, `${words(training.error)}.`) : STAGES[training.stage],
      running && `: ${percent(training.share)}`);
  }
}
