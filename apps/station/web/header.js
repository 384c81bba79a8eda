// The state of the station and its alarms, above every view.
import {send} from "./api.js";
import {byId, el, fill} from "./dom.js";
import {words} from "./format.js";

/** @type {Record<string, string>} */
const ALARM_TITLES = {not_accepted: "Run of non-accepts", broker: "MQTT broker"};
let shownAlarms = "";

/**
 * @param {string} tone
 * @param {string} text
 */
function showState(tone, text) {
  Object.assign(byId("state"), {className: `pill ${tone}`, textContent: text});
}

/** @param {import("./types.js").Alarm} alarm */
function alarmLine({name, message, latched = false}) {
  const acknowledge = async () => showStatus(await send("POST", "alarms/acknowledge", {name}));
  return el("p", {},
    el("span", {}, el("b", {}, ALARM_TITLES[name] || words(name)), message),
    latched && el("button", {onclick: acknowledge}, "Acknowledge"));
}

/** @param {import("./types.js").Alarm[]} alarms */
function showAlarms(alarms) {
  // A screen reader announces every change here.
  if (JSON.stringify(alarms) === shownAlarms) return;
  shownAlarms = JSON.stringify(alarms);
  fill(byId("alarms"), ...alarms.map(alarmLine));
}

/** @param {import("./types.js").Status} status */
export function showStatus(status) {
  document.title = `${status.open_reviews ? `(${status.open_reviews}) ` : ""}${status.station} · Kilnsight`;
  fill(byId("station"), status.station);
  fill(byId("running-product"), status.product || "–");
  fill(byId("running-lot"), status.lot || "–");
  Object.assign(byId("waiting"), {textContent: status.open_reviews, hidden: status.open_reviews === 0});
  if (status.state !== "online") showState("reject", words(status.state));
  else if (!status.product) showState("review", "No product");
  else if (status.shadow) showState("resample", "Shadow mode");
  else showState("accept", "Online");
  showAlarms(status.alarms);
}

export function showNoContact() {
  showState("reject", "No contact");
  showAlarms([{name: "no_contact", message: "The station does not answer. What you see may be out of date."}]);
}
