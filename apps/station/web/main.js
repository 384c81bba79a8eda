// Shows the view that the address names, and keeps it up to date.
import {get} from "./api.js";
import {byId} from "./dom.js";
import {words} from "./format.js";
import {showNoContact, showStatus} from "./header.js";
import * as history from "./history.js";
import * as improve from "./improve.js";
import * as live from "./live.js";
import {toast} from "./prompts.js";
import * as reports from "./reports.js";
import * as review from "./review.js";
import * as setup from "./setup.js";
import * as teach from "./teach.js";

const POLL_MS = 1000;

/** @type {Record<string, {update: (status: import("./types.js").Status) => Promise<void>}>} */
const views = {live, review, history, reports, teach, improve, setup};
let current = "live";

async function refresh() {
  try {
    const status = await get("status");
    showStatus(status);
    await views[current].update(status);
  } catch (error) {
    showNoContact();
    console.warn(error);
  }
}

async function navigate() {
  byId("toast").hidden = true;
  const [name, id, step] = location.hash.slice(1).split("/");
  current = Object.keys(views).includes(name) ? name : "live";
  for (const view of Object.keys(views)) byId(`${view}-view`).hidden = view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    link.toggleAttribute("aria-current", link.getAttribute("href") === `#${current}`);
  }
  if (current === "teach") teach.enter(Number(id) || null, step);
  if (current === "review") await review.enter(Number(id) || null);
  await refresh();
}

async function poll() {
  await refresh();
  setTimeout(poll, POLL_MS);
}

// Whatever an operator's action fails with, they are told.
window.addEventListener("unhandledrejection", (event) => toast("reject", words(event.reason.message)));
window.addEventListener("hashchange", navigate);
window.addEventListener("station-changed", refresh);
navigate().finally(() => setTimeout(poll, POLL_MS));
