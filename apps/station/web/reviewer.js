// Who is at the page. The name lasts as long as the browser's tab, so that it does not pass to the next shift unnoticed.
import {byId, fill} from "./dom.js";
import {ask} from "./prompts.js";

function showName() {
  fill(byId("reviewer"), sessionStorage.getItem("reviewer") || "Enter your name");
}

async function askName() {
  const name = await ask({
    title: "What is your name?",
    text: "Your name is recorded with each review, training and switch.",
    input: "text",
    value: sessionStorage.getItem("reviewer") || "",
  });
  if (name) sessionStorage.setItem("reviewer", name);
  showName();
  return name;
}

/** Asks the first time; empty if no name is given. */
export async function reviewerName() {
  return sessionStorage.getItem("reviewer") || askName();
}

byId("reviewer").onclick = askName;
showName();
