// A shape being drawn. A drag makes a line or a rectangle; clicks place one point each.
import { rectangle } from "./edits.js";

const NEAR = 10;

export class Sketch {
  points = [];
  #pointer;
  #pressed = false;

  constructor(kind, stage) {
    this.kind = kind;
    this.stage = stage;
  }

  /** What to show meanwhile, or null. */
  get preview() {
    if (!this.points.length) return null;
    const dragging = this.#isDrag && this.kind !== "line";
    const points = dragging
      ? rectangle(this.points[0], this.#pointer)
      : [...this.points, this.#pointer];
    return { kind: this.kind, name: "", points, open: !dragging };
  }

  press(point) {
    this.#pressed = !this.points.length;
    if (this.#pressed) this.points.push(point);
    this.#pointer = point;
  }

  move(point) {
    this.#pointer = point;
  }

  /** Returns true once `points` is the finished shape. */
  release(point) {
    this.#pointer = point;
    const [first] = this.points;
    if (!first) return false;
    const dragged = this.#isDrag;
    this.#pressed = false;
    if (dragged && this.kind !== "line") {
      this.points = rectangle(first, point);
      return true;
    }
    if (this.#near(point, first) || this.#near(point, this.points.at(-1)))
      return this.points.length > 2;
    this.points.push(point);
    return this.kind === "line";
  }

  get #isDrag() {
    return this.#pressed && !this.#near(this.points[0], this.#pointer);
  }

  #near([x1, y1], [x2, y2]) {
    const reach = this.points.length > 2 ? 1.6 * NEAR : NEAR;
    return this.stage.screenLength([x2 - x1, y2 - y1]) < reach;
  }
}
