// A picture fitted into its box, and the mapping between the screen and source pixels.
import { el, svg } from "../shared/dom.js";
import { clamp } from "../shared/format.js";
import { drawShape } from "./shapes.js";

export class Stage {
  size = [16, 9];
  shapes = [];
  #pixelAspect = 1;
  /** Called whenever what lies over the picture must be drawn again. */
  onresize = () => {};

  constructor(root) {
    this.root = root;
    this.media = el("div");
    this.canvas = el("canvas");
    this.svg = svg("svg");
    this.picture = el(
      "div",
      { class: "picture", "data-caption": root.dataset.caption },
      this.media,
      this.svg,
      this.canvas,
    );
    this.message = el("p", { role: "status" });
    root.append(this.picture, this.message);
    this.setSize(this.size);
    this.picture.addEventListener("loadedmetadata", () => this.#fit(), { capture: true });
    new ResizeObserver(() => this.#redraw()).observe(this.picture);
  }

  /** Screen pixels per source pixel, across and down. They differ in anamorphic video. */
  get scale() {
    const { width, height } = this.picture.getBoundingClientRect();
    return [width / this.size[0], height / this.size[1]];
  }

  /** How long a step in source pixels is on the screen. */
  screenLength([x, y]) {
    const [across, down] = this.scale;
    return Math.hypot(x * across, y * down);
  }

  setSize(size) {
    const changed = String(size) !== String(this.size);
    this.size = size;
    if (changed) this.#pixelAspect = 1;
    this.#fit();
    if (changed) this.#redraw();
  }

  /** Images and videos come in their true shape, give or take a pixel of rounding. */
  #fit() {
    const { naturalWidth, naturalHeight, videoWidth, videoHeight } = this.media;
    const stored = this.size[0] / this.size[1];
    const aspect = (naturalWidth ?? videoWidth) / (naturalHeight ?? videoHeight) / stored;
    if (aspect) this.#pixelAspect = Math.abs(aspect - 1) < 0.015 ? 1 : aspect;
    this.picture.style.setProperty("--ratio", stored * this.#pixelAspect);
  }

  /** Put an image or a video under the drawings. */
  show(media = el("div")) {
    if (media !== this.media) this.media.replaceWith(media);
    if (media instanceof HTMLImageElement) Object.assign(media, { alt: "", draggable: false });
    this.media = media;
    this.#fit();
  }

  say(text = "") {
    if (this.message.textContent !== text) this.message.textContent = text;
  }

  /** Say `text` while `work` runs, and leave the cause in its place if it fails. */
  async during(text, work) {
    this.say(text);
    try {
      await work();
      this.say();
    } catch (error) {
      if (error.name !== "AbortError") this.say(error.message);
      // Callers stop as they do when aborted: the cause is on the page already.
      throw new DOMException(error.message, "AbortError");
    }
  }

  showShapes(shapes) {
    this.shapes = shapes;
    this.svg.replaceChildren(...shapes.map((shape) => drawShape(shape, this)));
  }

  /** The source pixel under a pointer, kept inside the picture. */
  pointAt({ clientX, clientY }) {
    const box = this.picture.getBoundingClientRect();
    const shares = [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
    return shares.map((share, axis) => Math.round(clamp(share, 0, 1) * this.size[axis]));
  }

  #redraw() {
    if (this.shapes.length) this.showShapes(this.shapes);
    this.onresize();
  }
}
