// One version of a product's model: what to expect of it at each threshold, how it compares, and putting it on the line.
import {fetchedImage, get, send} from "./api.js";
import {announceChange, el, fill, pill, tableRow} from "./dom.js";
import {percent, share, words} from "./format.js";
import {ask, toast} from "./prompts.js";
import {reviewerName} from "./reviewer.js";

/** @typedef {import("./types.js").TaughtProduct} TaughtProduct */
/** @typedef {import("./types.js").Threshold} Threshold */

/**
 * @param {TaughtProduct} product
 * @param {{version: number, max_escape_rate: number | null, shadow?: boolean}} change
 * @returns {Promise<boolean>} Whether it was done.
 */
export async function switchTo(product, change) {
  const by = await reviewerName();
  if (!by) return false;
  await send("POST", `teach/products/${product.id}/switches`, {...change, by});
  toast("accept", `Running version ${change.version} of ${product.name}${change.shadow ? " in shadow mode" : ""}`);
  announceChange();
  return true;
}

/**
 * @param {string} title
 * @param {string} value
 * @param {string} note
 */
function figure(title, value, note) {
  return el("div", {className: "figure"}, el("h3", {}, title), el("b", {}, value), el("small", {}, note));
}

/** @param {Threshold} threshold */
function figures({good_accepted: good, escapes, synthetic_escapes: drawn}) {
  return [
    figure("Good parts passed", share(good.events, good.images), `${good.events} of ${good.images} held-out images`),
    escapes.images > 0
      ? figure("Escapes", share(escapes.events, escapes.images),
        `${escapes.events} of ${escapes.images}; at most ${percent(escapes.at_most, 1)} of defective parts`)
      : figure("Escapes", "Not measured", "No real defects that count have come yet."),
    drawn.images > 0 &&
      figure("Faint synthetic defects passed", share(drawn.events, drawn.images), "Real defects look different."),
  ];
}

/** @param {import("./types.js").Comparison} comparison */
function compared({advice, new_escapes: newEscapes, passed, changed}) {
  const names = {defective: "Reviewed as defective", good: "Passed by a reviewer", unreviewed: "Not reviewed"};
  const verdict = (/** @type {{route: string, grade: string}} */ {route, grade}) => pill(route, words(`${route} ${grade}`));
  return el("div", {className: "comparison"},
    el("h2", {}, "Against the model that was running"),
    el("p", {className: newEscapes > 0 ? "failure" : ""}, advice),
    el("table", {},
      tableRow(["Parts that neither trained on", "Parts", "Passed before", "Passed now"], "th"),
      ...Object.entries(names).map(([truth, name]) =>
        tableRow([name, ...[passed[truth].parts, passed[truth].before, passed[truth].after].map(String)]))),
    el("small", {}, "Reviews hold mostly what the running model stopped. Only audits show what it let through."),
    changed.length === 0 ? el("p", {}, "No part changes its route.") : el("table", {className: "changed"},
      tableRow(["Parts that change route", "Review", "Before", "Now"], "th"),
      ...changed.map(({id, part, truth, before, after}) =>
        tableRow([el("a", {href: `#review/${id}`}, part), names[truth], verdict(before), verdict(after)]))));
}

/**
 * @param {TaughtProduct} product
 * @param {{file: string, why: string}} suspect
 */
function suspectLine(product, {file, why}) {
  const [, id] = file.match(/(?:^|\/)(\d+)\.\w+$/) || [];
  const path = `teach/products/${product.id}/images/${id}`;
  const leaveOut = () => send("DELETE", path, {}).then(() => line.remove());
  const line = el("li", {}, id ? fetchedImage(path) : `${file}: `, el("span", {}, words(why)),
    id ? el("button", {onclick: leaveOut}, "Leave it out next time") : null);
  return line;
}

export class VersionPanel {
  /** @param {HTMLElement} place */
  constructor(place) {
    this.place = place;
    this.shown = "";
  }

  /**
   * @param {TaughtProduct} product
   * @param {number} number 0 if the product has no version yet.
   * @param {import("./types.js").Status} status
   */
  async update(product, number, status) {
    const state = JSON.stringify([product.id, number, product.switches.length, status.product, status.shadow]);
    if (state === this.shown) return;
    this.shown = state;
    if (number === 0) return fill(this.place, el("p", {className: "empty"}, "Train a model first."));
    /** @type {import("./types.js").Version | Error} */
    const version = await get(`teach/products/${product.id}/versions/${number}`).catch((error) => error);
    if (state !== this.shown) return;
    if (version instanceof Error) return fill(this.place, el("p", {className: "failure"}, words(version.message)));
    const runs = status.product === product.name && product.switches[product.switches.length - 1]?.version === number;
    this.show(product, version, runs ? (status.shadow ? "Running in shadow mode" : "Running") : "");
  }

  /**
   * @param {TaughtProduct} product
   * @param {import("./types.js").Version} shown
   * @param {string} state
   */
  show(product, shown, state) {
    const {version, model, thresholds, max_escape_rate: usual, comparison, suspects = [], warnings = [], text} = shown;
    const recommendation = el("p", {className: "recommendation"});
    const numbers = el("div", {className: "figures"});
    const asked = el("small", {});
    const slider = el("input", {type: "range", min: "0", max: String(thresholds.length - 1), ariaLabel: "Threshold"});
    slider.valueAsNumber = thresholds.findIndex((threshold) => threshold.max_escape_rate === usual);
    const chosen = () => thresholds[slider.valueAsNumber];
    const showChosen = () => {
      fill(recommendation, chosen().recommendation);
      fill(numbers, ...figures(chosen()));
      fill(asked, `Aiming at ${percent(chosen().max_escape_rate, 1)} escapes`);
    };
    slider.oninput = showChosen;
    showChosen();
    /** @param {boolean} shadow */
    const run = async (shadow) => {
      const question = shadow
        ? {title: `Run ${product.name} in shadow mode?`, text: "Its verdicts are recorded, and the line gets none."}
        : {title: `Put version ${version} of ${product.name} on the line?`, text: "It decides from the next part on."};
      if (await ask(question)) await switchTo(product, {version, max_escape_rate: chosen().max_escape_rate, shadow});
    };
    const ready = chosen().recommendation.startsWith("Ready") && !comparison?.new_escapes;
    fill(this.place,
      el("div", {className: "row"},
        el("h2", {}, `Version ${version}`, el("small", {}, `model ${model}`)), state && pill("accept", state)),
      recommendation,
      shown.backbone_may_help ? el("p", {}, "More good parts may pass with a pretrained network's second opinion.") : null,
      numbers,
      el("div", {className: "slider"}, slider,
        el("div", {className: "row"}, el("small", {}, "Safer"), asked, el("small", {}, "Passes more"))),
      comparison ? compared(comparison) : null,
      el("div", {className: "row"},
        el("button", {className: `go-live ${ready ? "primary" : ""}`, onclick: () => run(false)}, "Go live"),
        el("button", {className: `go-shadow ${ready ? "" : "primary"}`, onclick: () => run(true)}, "Run in shadow mode")),
      suspects.length > 0 && el("h3", {}, "Look again at these images"),
      suspects.length > 0 && el("ul", {className: "suspects"}, ...suspects.map((suspect) => suspectLine(product, suspect))),
      text ? el("details", {}, el("summary", {}, "For the engineer"), el("pre", {}, [text, ...warnings].join("\n"))) : null);
  }
}
