// Calls to the station. The token goes in a header and never in a cookie, so no other site can make use of it.
import {ask} from "./prompts.js";

/** @type {Promise<string> | null} */
let tokenQuestion = null;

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

/**
 * @param {string} path Below /api/v1/.
 * @param {RequestInit} request
 * @returns {Promise<Response>}
 */
async function call(path, request = {}) {
  const token = (localStorage.getItem("token") || "").replace(/[^!-~]/g, "");
  const response = await fetch(`api/v1/${path}`, {...request, headers: token ? {Authorization: `Bearer ${token}`} : {}});
  if (response.status === 401 && (await askForToken())) return call(path, request);
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * @param {string} path
 * @param {Record<string, string>} parameters
 */
export async function get(path, parameters = {}) {
  return (await call(`${path}?${new URLSearchParams(parameters)}`)).json();
}

/**
 * @param {"POST" | "PUT"} method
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
