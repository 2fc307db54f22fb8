// Numbers and times as people read them.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export const number = (value) => value.toLocaleString("en");

export const plural = (count, word) => `${number(count)} ${word}${count === 1 ? "" : "s"}`;

/** `M:SS`, or `H:MM:SS` from an hour on. */
export function timecode(seconds, decimals = 0) {
  const whole = Math.floor(Math.max(seconds, 0) * 10 ** decimals + 1e-6) / 10 ** decimals;
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const rest = (whole % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

export function length(seconds) {
  if (seconds < 59.5) return `${Number(seconds.toFixed(seconds < 9.95 ? 1 : 0))} s`;
  const [minutes, rest] = [Math.floor(Math.round(seconds) / 60), Math.round(seconds) % 60];
  const [big, small] =
    minutes < 60
      ? [`${minutes} min`, rest && `${rest} s`]
      : [`${Math.floor(minutes / 60)} h`, minutes % 60 && `${minutes % 60} min`];
  return small ? `${big} ${small}` : big;
}

/**
 * An ISO time's own `date`, `time` and `zone`, `later` seconds on, whatever this browser's zone.
 * `seconds` counts on that clock, and `instant` on one that all zones share.
 */
export function clockParts(iso, later = 0) {
  const [, reading, offset] = iso.match(/^(.*?)([+-]\d\d:\d\d)?$/);
  const moment = new Date(Date.parse(`${reading}Z`) + Math.round(later * 1000));
  const [date, time] = moment.toISOString().slice(0, 19).split("T");
  const zone = offset ? `UTC${offset.replace("+00:00", "")}` : "camera time";
  const instant = Date.parse(reading + (offset ?? "Z")) / 1000 + later;
  const [full, seconds] = [`${date} ${time} ${zone}`, moment / 1000];
  return { date, time, zone, full, iso: `${date}T${time}${offset ?? ""}`, seconds, instant };
}

/** The same for a recording's wall clock, given as the times from which it counts. */
export function wallClock(readings, seconds) {
  const { time, clock } = readings.findLast((each) => each.time <= seconds + 0.001) ?? readings[0];
  return clockParts(clock, seconds - time);
}

/** The same for a Unix time, in this browser's zone. */
export function localClock(seconds) {
  const east = -new Date(seconds * 1000).getTimezoneOffset();
  const offset = new Date(Math.abs(east) * 60000).toISOString().slice(11, 16);
  return clockParts(`1970-01-01T00:00:00${east < 0 ? "-" : "+"}${offset}`, seconds + east * 60);
}
