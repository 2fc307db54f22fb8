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
  if (seconds < 59.5) return `${seconds.toFixed(seconds < 9.95 ? 1 : 0)} s`;
  const [minutes, rest] = [Math.floor(Math.round(seconds) / 60), Math.round(seconds) % 60];
  return minutes < 60
    ? `${minutes} min ${rest} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The recording's own wall clock, `seconds` after `startedAt`, whatever this browser's zone. */
export function wallClock(startedAt, seconds) {
  const start = Date.parse(`${startedAt.replace(/(Z|[+-]\d\d:\d\d)$/, "")}Z`);
  return new Date(start + seconds * 1000).toISOString().slice(11, 19);
}
