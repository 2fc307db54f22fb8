// Activity over time. The scanned inputs lie end to end; an event's `at` is its place among them.
import { colour, freshContext } from "./dom.js";
import { clamp, timecode, wallClock } from "./format.js";

const [BAR, AXIS, TICKS] = [4, 18, 8];
const STEPS = [
  1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400,
];
const SLIP = 6;

export class Timeline {
  /** The span in view. */
  range = [0, 1];
  #scene = { parts: [], all: [], kept: [] };
  #chart;
  #drag;
  #cursor;

  /** `onpick` takes a place that was clicked, and `onzoom` a span that was dragged over. */
  constructor(canvas, { onpick, onzoom }) {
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
      if (to - from < SLIP) onpick(this.#placeAt(from));
      else onzoom([this.#placeAt(from), this.#placeAt(to)]);
    });
    new ResizeObserver(() => this.show(this.#scene)).observe(canvas);
  }

  /** `all` the events appear dimly, and those `kept` by the filters brightly. */
  show(scene) {
    this.#scene = scene;
    const { canvas } = this;
    if (!canvas.clientWidth) return;
    const context = freshContext(canvas);
    this.#drawAxis(context);
    const [all, kept] = [this.#levels(scene.all), this.#levels(scene.kept)];
    const [floor, most] = [canvas.clientHeight - AXIS - TICKS, Math.max(...all)];
    for (const [levels, name] of [
      [all, "edge"],
      [kept, "accent"],
    ]) {
      context.fillStyle = colour(name);
      levels.forEach((level, bar) => {
        if (level)
          context.fillRect(
            bar * BAR,
            floor,
            BAR - 1,
            -Math.max(Math.sqrt(level / most) * (floor - 4), 4),
          );
      });
    }
    context.fillStyle = colour("line");
    for (const part of scene.parts) {
      for (const x of new Set(
        part.crossings.map((time) => Math.round(this.#xOf(part.shift + time))),
      )) {
        context.fillRect(x - 1, floor + 2, 2, TICKS - 3);
      }
    }
    this.#chart = context.getImageData(0, 0, canvas.width, canvas.height);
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

  /** For each bar, how much of it lies in events, weighted by the objects in view there. */
  #levels(events) {
    const levels = new Float64Array(Math.ceil(this.canvas.clientWidth / BAR));
    const width = this.#placeAt(BAR) - this.range[0];
    for (const { at, start, end, part } of events) {
      const [from, to] = [this.#xOf(at) / BAR, this.#xOf(at + end - start) / BAR];
      for (let bar = Math.max(Math.floor(from), 0); bar < Math.min(to, levels.length); bar++) {
        const [left, right] = [Math.max(from, bar), Math.min(to, bar + 1)];
        const time = this.range[0] + ((left + right) / 2) * width - part.shift;
        const inView = part.busy.levels[Math.floor((time - part.start) / part.busy.step)] ?? 0;
        levels[bar] += (right - left) * Math.max(inView, 0.5);
      }
    }
    return levels;
  }

  #drawAxis(context) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const [from, to] = this.range;
    const step =
      STEPS.find((each) => (each / (to - from)) * width > 80) ?? ((to - from) * 100) / width;
    let [day, labelled] = ["", -Infinity];
    for (let place = Math.ceil(from / step) * step; place < to; place += step) {
      const part = this.#scene.parts.findLast(({ shift, start }) => shift + start <= place + 1e-3);
      const clock = part?.clock && wallClock(part.clock, place - part.shift);
      // The date and zone stand at the first tick, and wherever they change.
      const isNewDay = clock && day !== clock.date + clock.zone;
      const text = clock ? clock[isNewDay ? "full" : "time"] : timecode(place);
      if (this.#xOf(place) < labelled) continue;
      labelled = this.#xOf(place) + context.measureText(text).width + 10;
      if (clock) day = clock.date + clock.zone;
      const x = Math.round(this.#xOf(place));
      context.fillStyle = colour("raised");
      context.fillRect(x, 0, 1, height);
      context.fillStyle = colour("faint");
      if (x + 5 + context.measureText(text).width < width)
        context.fillText(text, x + 5, height - 3);
    }
    context.fillStyle = colour("edge");
    context.fillRect(0, height - AXIS - TICKS, width, 1);
  }

  #draw() {
    if (!this.#chart) return;
    const context = this.canvas.getContext("2d");
    const height = this.canvas.clientHeight - AXIS;
    context.putImageData(this.#chart, 0, 0);
    context.fillStyle = "#fff";
    if (this.#cursor !== undefined) context.fillRect(this.#xOf(this.#cursor) - 1, 0, 2, height);
    context.fillStyle = "#fff3";
    if (this.#drag) context.fillRect(this.#drag[0], 0, this.#drag[1] - this.#drag[0], height);
  }
}
