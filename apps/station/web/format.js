// Values as people read them.

/** @type {Record<string, string>} Where no region is the cause. */
const REASONS = {
  defect: "It looks defective",
  borderline: "It may have a faint defect",
  ambiguous: "The model cannot tell",
  rule: "A rule of the plant applies",
  unfamiliar: "It is unlike the parts that were taught",
  unreadable: "Its image could not be read",
  no_part: "No whole part was in the picture",
  exposure: "The picture is too dark or too bright",
  blur: "The picture is blurred",
  missing_view: "A picture is missing",
  repeated_frame: "The camera sent the same picture again",
  damaged_frame: "The picture is damaged",
  size: "Its size or shape is off",
  shade: "Its shade is off",
};

/**
 * @param {number} fraction
 * @param {number} places After the point, at most.
 */
export function percent(fraction, places = 0) {
  return `${Number((fraction * 100).toFixed(places))}%`;
}

/**
 * Never "0%" or "100%" for a share that is not.
 * @param {number} count
 * @param {number} all
 */
export function share(count, all) {
  if (all === 0) return "–";
  return percent(count > 0 && count < all ? Math.min(0.999, Math.max(0.001, count / all)) : count / all, 1);
}

/**
 * Such as "Looks like a crack, 4 mm long".
 * @param {import("./types.js").Region} region
 * @param {string} unit
 */
export function plainRegion({class: name, length, breadth}, unit) {
  const noun = name.replace(/_/g, " ");
  const kind = name === "unknown" ? "A mark of no known kind" : `Looks like ${/^[aeiou]/i.test(noun) ? "an" : "a"} ${noun}`;
  const size = length < 10 ? Number(length.toPrecision(2)) : Math.round(length);
  return `${kind}, ${size}\u00a0${unit} ${length > 2 * breadth ? "long" : "across"}`;
}

/**
 * What is wrong with a part, for an operator; empty if nothing is.
 * @param {import("./types.js").Result} result
 */
export function plainCause({reason, regions, unit}) {
  const region = regions.find(({tolerated}) => Boolean(tolerated) === (reason === "good")) || regions[0];
  const byRegion = reason === "good" ? region?.tolerated : ["defect", "borderline", "ambiguous", "rule"].includes(reason);
  return region && byRegion ? plainRegion(region, unit) : REASONS[reason] || "";
}

/**
 * Not as a percentage, which would read as a probability.
 * @param {number} membership
 */
export function degree(membership) {
  return membership.toFixed(2);
}

/**
 * "glaze_fault" as "Glaze fault".
 * @param {string} name
 */
export function words(name) {
  return name.charAt(0).toUpperCase() + name.slice(1).replace(/_/g, " ");
}

/**
 * What a part is boxed by, such as "second, shade B, calibre 05"; empty for a plant that does not sort.
 * @param {import("./types.js").Result} result
 */
export function box({grade, shade, size}) {
  const names = [grade, shade && shade.class && `shade ${shade.class}`, size && size.calibre && `calibre ${size.calibre}`];
  return names.filter(Boolean).join(", ");
}

/**
 * The time of day, with the date unless it is today's.
 * @param {string} iso
 */
export function moment(iso) {
  const date = new Date(iso);
  const time = date.toLocaleTimeString([], {hourCycle: "h23"});
  return date.toDateString() === new Date().toDateString() ? time : `${date.toLocaleDateString()} ${time}`;
}

/**
 * A path as one word of a shell command.
 * @param {string} path
 */
export function shellWord(path) {
  return /^[\w./-]+$/.test(path) ? path : `'${path.replace(/'/g, "'\\''")}'`;
}
