// Building elements. Text is only ever added as text, never parsed as HTML.

/** @typedef {Node | string | null | false} Child */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Replaces an element's children, leaving out those that are null or false.
 * @param {Element} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...Child} children
 */
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

/**
 * A label in the colour of a route.
 * @param {string} tone
 * @param {string} text
 */
export function pill(tone, text = tone) {
  return el("span", {className: `pill ${tone}`}, text);
}

/**
 * @param {number} share From 0 to 1.
 * @param {string} tone
 */
export function meter(share, tone = "") {
  const bar = el("i", {});
  bar.style.width = `${share * 100}%`;
  return el("span", {className: `meter ${tone}`}, bar);
}

/** @param {{name: string, share: number, value: string, tone?: string}[]} rows */
export function bars(rows) {
  const cells = rows.flatMap((row) => [el("span", {}, row.name), meter(row.share, row.tone), el("span", {}, row.value)]);
  return el("div", {className: "bars"}, ...cells);
}

/**
 * Makes a row of buttons choose one value.
 * @param {HTMLElement} row
 * @param {(value: string) => void} chosen
 */
export function onSegment(row, chosen) {
  const buttons = [...row.querySelectorAll("button")];
  for (const button of buttons) {
    button.onclick = () => {
      for (const other of buttons) other.setAttribute("aria-pressed", String(other === button));
      chosen(button.value);
    };
  }
}

/**
 * @param {Child[]} cells
 * @param {"td" | "th"} tag
 */
export function tableRow(cells, tag = "td") {
  return el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
}

/** Has the page read the station's state now, and not at its next poll. */
export function announceChange() {
  window.dispatchEvent(new Event("station-changed"));
}
