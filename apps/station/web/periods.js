// The periods that a report can cover, in the browser's own time.

/**
 * When the shifts around `now` begin, earliest first.
 * @param {string[]} shifts Such as "06:00".
 * @param {Date} now
 */
function shiftStarts(shifts, now) {
  const starts = [-2, -1, 0].flatMap((day) => shifts.map((shift) => {
    const [hour, minute] = shift.split(":").map(Number);
    return new Date(now.getFullYear(), now.getMonth(), now.getDate() + day, hour, minute);
  }));
  return starts.filter((start) => start <= now).sort((a, b) => a.getTime() - b.getTime());
}

/**
 * Its start and its end, each null where there is none.
 * @param {string} period "shift", "last-shift", a number of days that end with today, or "all".
 * @param {string[]} shifts
 * @param {Date} now
 * @returns {[Date | null, Date | null]}
 */
export function periodOf(period, shifts, now) {
  const [last, present] = shiftStarts(shifts, now).slice(-2);
  if (period === "shift") return [present, null];
  if (period === "last-shift") return [last, present];
  return [period === "all" ? null : new Date(now.getFullYear(), now.getMonth(), now.getDate() + 1 - Number(period)), null];
}
