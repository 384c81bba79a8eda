// Values as people read them.

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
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
