// Where each object is at a given time, from tracks fetched a window at a time.
import { ask } from "./api.js";

const WINDOW = 20;
const TRAIL = 4;
const SLACK = 0.02;

export class Tracks {
  #windows = new Map();
  #asked = new Map();

  /** `onload` is called when more tracks have come. */
  constructor(input, onload) {
    Object.assign(this, { input, onload });
  }

  /** Fetch each window again, and show what it held meanwhile. */
  refresh() {
    this.#asked.clear();
  }

  /** The objects in view, as `paint` takes them; none until their window has come. */
  at(time) {
    const number = Math.floor(time / WINDOW);
    for (const held of this.#windows.keys())
      if (Math.abs(held - number) > 1) this.#windows.delete(held);
    const tracks = this.#window(number);
    if (time % WINDOW > WINDOW / 2) this.#window(number + 1);
    return tracks
      .filter(({ times }) => times[0] - SLACK <= time && time <= times.at(-1) + SLACK)
      .map((track) => objectAt(track, time));
  }

  #window(number) {
    if (!this.#windows.has(number) || !this.#asked.has(number)) {
      this.#windows.set(number, this.#windows.get(number) ?? []);
      const span = `start=${number * WINDOW - TRAIL}&end=${(number + 1) * WINDOW}`;
      const request = ask(`inputs/${this.input}/tracks?${span}`);
      this.#asked.set(number, request);
      request.then((tracks) => {
        if (this.#asked.get(number) !== request) return; // A later answer knows more.
        this.#windows.set(number, tracks);
        this.onload();
      });
    }
    return this.#windows.get(number);
  }
}

function objectAt({ id, label, times, boxes }, time) {
  const before = Math.max(
    times.findLastIndex((each) => each <= time),
    0,
  );
  const after = Math.min(before + 1, times.length - 1);
  const share =
    after === before ? 0 : Math.max(time - times[before], 0) / (times[after] - times[before]);
  const box = boxes[before].map((value, side) => value + share * (boxes[after][side] - value));
  const trail = boxes.slice(
    times.findIndex((each) => each >= time - TRAIL),
    before + 1,
  );
  return {
    id,
    label,
    box,
    path: [...trail, box].map(([x1, y1, x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2]),
  };
}
