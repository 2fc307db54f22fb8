// Activity over time. Recordings lie end to end as parts, and a place is a time among them all.
import { colour, freshContext } from "./dom.js";
import { clamp, timecode, wallClock } from "./format.js";

const [BAR, NAMES, CROSSINGS, AXIS_LINE] = [4, 15, 8, 14];
const STEPS = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400,
];
const SLIP = 6;
const [SHORTEST_PAUSE, LONGEST_PAUSE_SHARE] = [2.5, 0.04];

/**
 * Give each part the `shift` from its own times to places. A part has a `length`, was scanned from
 * `start` to `end` but for its `unscanned` spans, and may have a `clock`, a `name` and `files`.
 * Where the clocks show a pause between two parts, a gap stays, though never a wide one.
 */
export function endToEnd(parts) {
  const widest = LONGEST_PAUSE_SHARE * parts.reduce((total, { length }) => total + length, 0);
  let [end, before] = [0];
  return parts.map((part) => {
    const pause =
      part.clock && before?.clock
        ? wallClock(part.clock, 0).instant - wallClock(before.clock, before.length).instant
        : 0;
    const shift = end + (pause > SHORTEST_PAUSE ? Math.min(pause, widest) : 0);
    [end, before] = [shift + part.length, part];
    return { ...part, shift };
  });
}

/** The spans of a part that were scanned, in its own times. */
export function scannedSpans({ start, end, unscanned = [] }) {
  const inner = unscanned.flat().map((time) => clamp(time, start, end));
  const edges = [start, ...inner, end];
  return edges.flatMap((edge, i) => (i % 2 || edge >= edges[i + 1] ? [] : [[edge, edges[i + 1]]]));
}

const overlaps = (spans, others) =>
  spans
    .flatMap(([a, b]) => others.map(([c, d]) => [Math.max(a, c), Math.min(b, d)]))
    .filter(([from, to]) => from < to);

/** About `count` round times in a range, each with its `place`, `text` and any `day`. */
export function ticks(parts, [from, to], count) {
  const step =
    STEPS.find((each) => (to - from) / each <= count) ??
    Math.ceil((to - from) / count / 86400) * 86400;
  return parts.flatMap(({ shift, length, clock }) => {
    const [first, last] = [Math.max(from - shift, 0), Math.min(to - shift, length)];
    const found = [];
    if (first >= last) return found;
    const past = (clock ? wallClock(clock, first).seconds : first) % step;
    for (let time = first + ((step - past) % step); time < last; time += step) {
      const at = clock && wallClock(clock, time);
      const text = at ? at.time.slice(0, step < 60 ? 8 : 5) : timecode(time);
      found.push({ place: shift + time, text, day: at && `${at.date}, ${at.zone}` });
    }
    return found;
  });
}

export class Timeline {
  /** The span in view. */
  range = [0, 1];
  #scene = { parts: [], all: [], kept: [] };
  #chart;
  #drag;
  #cursor;

  /**
   * `onpick` takes a place that was clicked and how far off a click may be, and `onspan` a span
   * that was dragged over.
   */
  constructor(canvas, { onpick, onspan }) {
    this.canvas = canvas;
    const xOf = ({ clientX }) =>
      clamp(clientX - canvas.getBoundingClientRect().left, 0, canvas.clientWidth);
    const dragTo = (drag) => {
      this.#drag = drag;
      this.#draw();
    };
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      dragTo([xOf(event), xOf(event)]);
    });
    canvas.addEventListener(
      "pointermove",
      (event) => this.#drag && dragTo([this.#drag[0], xOf(event)]),
    );
    canvas.addEventListener("pointercancel", () => dragTo(null));
    canvas.addEventListener("pointerup", () => {
      if (!this.#drag) return;
      const [from, to] = this.#drag.toSorted((a, b) => a - b);
      dragTo(null);
      if (to - from < SLIP) onpick(this.#placeAt(from), this.#placeAt(SLIP) - this.range[0]);
      else onspan([this.#placeAt(from), this.#placeAt(to)]);
    });
    new ResizeObserver(() => this.show(this.#scene)).observe(canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.show(this.#scene);
  }

  /** `all` the findings appear dimly, and those `kept` brightly. Each has a `part` and its times. */
  show(scene) {
    this.#scene = scene;
    const { canvas } = this;
    if (!canvas.clientWidth) return;
    const context = freshContext(canvas);
    const axis = AXIS_LINE * (scene.parts.some(({ clock }) => clock) ? 2 : 1) + 3;
    const floor = canvas.clientHeight - axis - CROSSINGS;
    const files = scene.parts.flatMap(({ shift, name, files }) =>
      (files?.length ? files : [{ name, start: 0 }]).map((f) => [shift + f.start, f.name]),
    );
    const top = files.length > 1 ? NAMES : 0;
    this.#drawUnscanned(context, top, floor);
    this.#drawAxis(context, top, floor);
    this.#drawBars(context, floor - top - 4, floor);
    if (top) this.#drawFiles(context, files, floor);
    this.#chart = new OffscreenCanvas(canvas.width, canvas.height);
    this.#chart.getContext("2d").drawImage(canvas, 0, 0);
    this.height = floor + CROSSINGS;
    this.#draw();
  }

  set cursor(place) {
    this.#cursor = place;
    this.#draw();
  }

  #xOf(place) {
    return ((place - this.range[0]) / (this.range[1] - this.range[0])) * this.canvas.clientWidth;
  }

  #placeAt(x) {
    return this.range[0] + (x / this.canvas.clientWidth) * (this.range[1] - this.range[0]);
  }

  /** For each bar, how much of it the findings cover, weighted by the objects in view there. */
  #levels(findings) {
    const levels = new Float64Array(Math.ceil(this.canvas.clientWidth / BAR));
    const width = this.#placeAt(BAR) - this.range[0];
    for (const { start, end, part } of findings) {
      const [from, to] = [start, end + 0.001].map((time) => this.#xOf(part.shift + time) / BAR);
      for (let bar = Math.max(Math.floor(from), 0); bar < Math.min(to, levels.length); bar++) {
        const [left, right] = [Math.max(from, bar), Math.min(to, bar + 1)];
        const time = this.range[0] + ((left + right) / 2) * width - part.shift;
        const inView = part.busy.levels[Math.floor((time - part.start) / part.busy.step)] ?? 0;
        levels[bar] += (right - left) * Math.max(inView, 0.5);
      }
    }
    return levels;
  }

  #drawBars(context, height, floor) {
    const [all, kept] = [this.#levels(this.#scene.all), this.#levels(this.#scene.kept)];
    const most = Math.max(...all, ...kept);
    for (const [name, levels] of Object.entries({ edge: all, accent: kept })) {
      context.fillStyle = colour(name);
      levels.forEach((level, bar) => {
        const tall = Math.max(Math.sqrt(level / most) * height, 4);
        if (level) context.fillRect(bar * BAR, floor, BAR - 1, -tall);
      });
    }
    context.fillStyle = colour("line");
    for (const { shift, crossings = [] } of this.#scene.parts) {
      for (const x of new Set(crossings.map((time) => Math.round(this.#xOf(shift + time)))))
        context.fillRect(x - 1, floor + 2, 2, CROSSINGS - 3);
    }
  }

  /** Hatch it all, and wipe what was scanned and, if a part names such spans, `searched`. */
  #drawUnscanned(context, top, floor) {
    const width = this.canvas.clientWidth;
    context.beginPath();
    for (let x = top - floor; x < width; x += 7) {
      context.moveTo(x, floor);
      context.lineTo(x + floor - top, top);
    }
    Object.assign(context, { strokeStyle: colour("faint"), globalAlpha: 0.55 }).stroke();
    context.globalAlpha = 1;
    for (const part of this.#scene.parts) {
      for (const span of overlaps(scannedSpans(part), part.searched ?? [[0, Infinity]])) {
        const [left, right] = span.map((time) => clamp(this.#xOf(part.shift + time), -9, width + 9));
        context.clearRect(left - 1, 0, right - left + 2, floor + 2);
      }
    }
  }

  #drawAxis(context, top, floor) {
    const width = this.canvas.clientWidth;
    const free = [0, 0]; // From where each line of labels has room.
    const label = (text, x, line) => {
      const end = x + 5 + context.measureText(text).width;
      if (x < free[line] || end > width) return false;
      context.fillStyle = colour("faint");
      context.fillText(text, x + 5, floor + CROSSINGS + AXIS_LINE * (line + 1) - 1);
      return (free[line] = end + 6);
    };
    let shownDay;
    for (const { place, text, day } of ticks(this.#scene.parts, this.range, width / 80)) {
      const x = Math.round(this.#xOf(place));
      if (!label(text, x, 0)) continue;
      if (day && day !== shownDay && label(day, shownDay ? x : 0, 1)) shownDay = day;
      context.fillStyle = colour("raised");
      context.fillRect(x, top, 1, floor - top + CROSSINGS + AXIS_LINE);
    }
    context.fillStyle = colour("edge");
    context.fillRect(0, floor, width, 1);
  }

  #drawFiles(context, files, floor) {
    const width = this.canvas.clientWidth;
    context.fillStyle = colour("faint");
    files.forEach(([place, name], index) => {
      const [left, right] = [this.#xOf(place), this.#xOf(files[index + 1]?.[0] ?? Infinity)];
      const room = Math.min(right, width) - Math.max(left, 0);
      if (room > 3) context.fillRect(Math.round(left), 0, 1, room > 24 ? floor : NAMES / 2);
      if (room < 40) return;
      let text = name;
      for (let cut = 2; context.measureText(text).width > room - 9; cut++)
        text = `…${name.slice(cut)}`;
      context.fillText(text, Math.max(left, 0) + 5, NAMES - 5);
    });
  }

  #draw() {
    if (!this.#chart) return;
    const context = this.canvas.getContext("2d");
    const marked = this.#drag ?? this.#scene.marked?.map((place) => this.#xOf(place));
    const { clientWidth, clientHeight } = this.canvas;
    context.clearRect(0, 0, clientWidth, clientHeight);
    context.drawImage(this.#chart, 0, 0, clientWidth, clientHeight);
    context.fillStyle = colour("text");
    if (this.#cursor !== undefined)
      context.fillRect(this.#xOf(this.#cursor) - 1, 0, 2, this.height);
    context.globalAlpha = 0.2;
    if (marked) context.fillRect(marked[0], 0, marked[1] - marked[0], this.height);
    context.globalAlpha = 1;
  }
}
