// Asking and telling the operator things.
import {byId, fill} from "./dom.js";

const TOAST_MS = 6000;
const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
const answer = /** @type {HTMLInputElement} */ (byId("answer"));
let toastTimer = 0;

byId("cancel").onclick = () => dialog.close();

export function isAsking() {
  return dialog.open;
}

/**
 * Gives what was typed, or "yes" where there is no `input`; empty if the question was cancelled.
 * @param {{title: string, text: string, input?: "text" | "password", value?: string}} question
 * @returns {Promise<string>}
 */
export function ask({title, text, input, value = ""}) {
  if (dialog.open) return Promise.resolve("");
  fill(byId("question-title"), title);
  fill(byId("question-text"), text);
  Object.assign(answer, {type: input || "text", value, hidden: !input, disabled: !input});
  dialog.returnValue = "";
  dialog.showModal();
  answer.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue && input ? answer.value.trim() : dialog.returnValue);
  });
}

/**
 * @param {string} tone
 * @param {...import("./dom.js").Child} content
 */
export function toast(tone, ...content) {
  const box = byId("toast");
  fill(box, ...content);
  Object.assign(box, {className: tone, hidden: false});
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), TOAST_MS);
}
