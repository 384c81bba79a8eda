// What the model made of a part, and why.
import {bars, byId, el, fill, pill} from "./dom.js";
import {box, degree, moment, percent, plainCause, plainRegion, words} from "./format.js";
import {zoomToRegion} from "./stage.js";

const SHOWN_DEFECTS = 2;
const LEAST_SHOWN = 0.005;

/** An engineer who opens the fold keeps it open from part to part. */
let unfolded = false;

/** @param {Record<string, number>} memberships */
function membershipBars(memberships) {
  const {good, ...defects} = memberships;
  const strongest = Object.entries(defects).filter(([, share]) => share >= LEAST_SHOWN).sort((a, b) => b[1] - a[1]);
  /** @type {[string, number][]} */
  const shown = [["good", good], ...strongest.slice(0, SHOWN_DEFECTS)];
  return bars(shown.map(([name, share]) => ({
    name: words(name),
    share,
    value: degree(share),
    tone: name === "good" ? "accept" : "review",
  })));
}

/** @param {import("./types.js").ExplainedRegion} region */
function finding(region) {
  const likenesses = region.prototypes.filter((match) => match.picture).map((match) => el("figure", {title: match.file},
    el("img", {src: match.picture, alt: ""}),
    `${match.drawn ? "Drawn defect" : words(match.class)} ${degree(match.membership)}`));
  const features = region.features.map(({meaning, share}) => ({name: words(meaning), share, value: percent(share)}));
  return el("div", {className: "finding"},
    el("b", {}, words(region.class)),
    el("p", {}, region.summary),
    likenesses.length > 0 && el("h3", {}, "Most like, in training"),
    likenesses.length > 0 && el("div", {className: "likenesses"}, ...likenesses),
    features.length > 0 && el("h3", {}, "What stands out"),
    features.length > 0 && bars(features));
}

/** @param {import("./types.js").Evidence} evidence */
export function showVerdict({result, explanation}) {
  const facts = [
    moment(result.time),
    result.product,
    box(result),
    result.lot && `lot ${result.lot}`,
    result.attempt > 1 && `attempt ${result.attempt}`,
    result.shadow && "shadow mode",
    `${result.provisional ? "provisional model" : "model"}\u00a0${result.model}`,
  ];
  fill(byId("verdict"),
    el("div", {className: "row"}, el("h2", {}, result.part), pill(result.route, words(result.reason))),
    el("small", {}, facts.filter(Boolean).join(" · ")),
    el("p", {className: "cause"}, plainCause(result) || "Nothing stands out"));

  byId("explanation").hidden = !explanation;
  if (!explanation) return;
  const seen = explanation.regions.map(({region}) => el("div", {className: "row seen"},
    el("span", {}, plainRegion(result.regions[region], result.unit)),
    el("button", {onclick: () => zoomToRegion(region)}, "Show")));
  const rules = explanation.rules.map((rule) => el("div", {className: "finding"},
    el("b", {}, rule.text), ...rule.reasons.map((reason) => el("p", {}, reason))));
  const fold = el("details", {open: unfolded},
    el("summary", {}, "For the engineer"),
    el("div", {className: "stack"},
      result.memberships && membershipBars(result.memberships),
      el("p", {}, explanation.summary), ...rules, ...explanation.regions.map(finding),
      ...(explanation.measures || []).map((line) => el("small", {}, line))));
  fold.ontoggle = () => (unfolded = fold.open);
  fill(byId("explanation"), result.detail && el("p", {}, `${words(result.detail)}.`), ...seen, fold);
  byId("explanation").scrollTop = 0;
}
