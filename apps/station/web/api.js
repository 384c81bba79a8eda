// Calls to the station. The token goes in a header and never in a cookie, so no other site can make use of it.
import {ask} from "./prompts.js";

/** So that an engineer who walks away does not leave the station open. */
const ENGINEER_MS = 15 * 60 * 1000;

/** @type {Promise<string> | null} */
let tokenQuestion = null;
let engineer = {token: "", until: 0};

/** Calls that fail together share one question. */
function askForToken() {
  const text = "This station needs its token, which is in its settings as http.token.";
  tokenQuestion = tokenQuestion || ask({title: "Sign in", text, input: "password"}).then((token) => {
    tokenQuestion = null;
    if (token) localStorage.setItem("token", token);
    return token;
  });
  return tokenQuestion;
}

async function askForEngineer() {
  const text = "Changing models and thresholds needs the token that is in the station's settings as http.engineer_token.";
  engineer = {token: await ask({title: "The engineer's token", text, input: "password"}), until: Date.now() + ENGINEER_MS};
  return engineer.token;
}

/**
 * @param {string} path Below /api/v1/.
 * @param {RequestInit} request
 * @returns {Promise<Response>}
 */
async function call(path, request = {}) {
  const asEngineer = Boolean(request.method && engineer.token) && Date.now() < engineer.until;
  const token = (asEngineer ? engineer.token : localStorage.getItem("token") || "").replace(/[^!-~]/g, "");
  const response = await fetch(`api/v1/${path}`, {...request, headers: token ? {Authorization: `Bearer ${token}`} : {}});
  if (response.ok) return response;
  const {error} = await response.json();
  const needsEngineer = error.includes("http.engineer_token") || (response.status === 401 && asEngineer);
  if (needsEngineer ? await askForEngineer() : response.status === 401 && (await askForToken())) return call(path, request);
  throw new Error(error);
}

/**
 * @param {string} path
 * @param {Record<string, string>} parameters
 */
export async function get(path, parameters = {}) {
  return (await call(`${path}?${new URLSearchParams(parameters)}`)).json();
}

/**
 * @param {"POST" | "PUT" | "DELETE"} method
 * @param {string} path
 * @param {object} body
 */
export async function send(method, path, body) {
  return (await call(path, {method, body: JSON.stringify(body)})).json();
}

/**
 * A blob: address for a picture or a download, which the caller must revoke.
 * @param {string} path
 */
export async function fetchFile(path) {
  return URL.createObjectURL(await (await call(path)).blob());
}

/**
 * @param {string} path
 * @param {File} body
 */
export async function sendFile(path, body) {
  return (await call(path, {method: "POST", body})).json();
}

/**
 * Has the browser save the reply as a file.
 * @param {string} path
 * @param {Record<string, string>} parameters
 * @param {string} name
 */
export async function download(path, parameters, name) {
  const href = await fetchFile(`${path}?${new URLSearchParams(parameters)}`);
  Object.assign(document.createElement("a"), {href, download: name}).click();
  URL.revokeObjectURL(href);
}

/**
 * An image that fills in when it has come, and stays blank if it cannot be had.
 * @param {string} path
 */
export function fetchedImage(path) {
  const image = new Image();
  image.alt = "";
  image.onload = () => URL.revokeObjectURL(image.src);
  fetchFile(path).then((address) => (image.src = address), () => {});
  return image;
}
