// Drawing, dragging and deleting shapes with a mouse, a finger or the keyboard.
import { svg } from "../shared/dom.js";
import { area, isUsable, shifted, starter, withPointAfter } from "./edits.js";
import { drawShape } from "./shapes.js";
import { Sketch } from "./sketch.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIP = 3;

export class Editor {
  /** The id of the selected shape, or null. */
  selected = null;
  sketch = null;
  #drag = null;
  #isCasual = false;

  /**
   * `sheet` holds the `shapes()`, and can `add` one, which gives its id, `move` one or `remove` one.
   * `onchange` is called after every drawing. With `casual`, a drag with no tool in hand draws
   * a shape of its `kind`, and a click goes to its `onclick`.
   */
  constructor(stage, sheet, { onchange, casual }) {
    Object.assign(this, { stage, sheet, onchange, casual });
    this.layer = stage.picture.appendChild(svg("svg.editing"));
    // The margin listens too, so that a shape can start at the very edge.
    const { root } = stage;
    root.addEventListener(
      "pointerdown",
      (event) => event.isPrimary && !event.button && this.#press(event),
    );
    root.addEventListener("pointermove", (event) => event.isPrimary && this.#move(event));
    root.addEventListener(
      "pointerup",
      (event) => event.isPrimary && !event.button && this.#release(event),
    );
    root.addEventListener("pointercancel", () => this.cancel());
    this.layer.addEventListener("keydown", (event) => this.#key(event));
    stage.picture.addEventListener("focusin", ({ target }) => {
      const { shape } = partOf(target);
      if (shape !== undefined && shape !== this.selected) this.select(shape);
    });
    new ResizeObserver(() => this.draw()).observe(stage.picture);
  }

  /** What to do next with the tool in hand, if there is one. */
  get hint() {
    const { sketch } = this;
    if (!sketch || this.#isCasual) return undefined;
    if (sketch.kind === "line") return "Drag across the path that things take.";
    if (sketch.points.length > 2) return "Click the first point to finish.";
    return "Drag a rectangle, or click each corner in turn.";
  }

  /** Make a button pick up a tool. */
  bind(button, kind) {
    // A click that no pointer made comes from the keyboard, which cannot drag.
    button.addEventListener("click", ({ detail }) => {
      if (this.stage.root.inert) return;
      if (detail) this.toggle(kind);
      else this.addStarter(kind);
    });
  }

  /** Act on a key of the page's, if it is one of `tools` by kind, Escape or Enter. */
  takeKey({ key, target }, tools) {
    const tool = tools[key.toLowerCase()];
    if (this.stage.root.inert) return false;
    if (tool) this.toggle(tool);
    else if (key === "Escape") this.cancel();
    else if (key === "Enter" && this.sketch && !target.matches("a, button:not([aria-pressed])"))
      this.finishSketch();
    else return false;
    return true;
  }

  /** Pick up a tool, or put it down if it is in hand. */
  toggle(kind) {
    this.sketch = this.sketch?.kind === kind ? null : new Sketch(kind, this.stage);
    this.select(null);
  }

  addStarter(kind) {
    this.#add({ kind, points: starter(kind, this.stage.size) });
  }

  finishSketch() {
    if (this.sketch?.points.length) this.#add(this.sketch);
    else if (this.sketch) this.addStarter(this.sketch.kind);
  }

  cancel() {
    this.sketch = this.#drag = null;
    this.#isCasual = false;
    this.select(null);
  }

  /** Take back the drag under way or the last corner placed. False if there is neither. */
  undo() {
    if (this.#drag) this.cancel();
    else if (this.sketch?.points.pop()) this.draw();
    else return false;
    return true;
  }

  select(id, focus) {
    this.selected = id;
    this.draw(focus);
  }

  remove(id) {
    this.selected = null;
    this.sheet.remove(id);
  }

  /** Draw everything anew, and give the keyboard to `focus` or to the part that had it. */
  draw(focus = partOf(document.activeElement)) {
    const { stage, sketch } = this;
    // Smaller shapes go on top, where a larger cannot keep the pointer from them.
    const shapes = this.sheet.shapes().toSorted((a, b) => area(b) - area(a));
    if (!shapes.some(({ id }) => id === this.selected)) this.selected = this.#drag = null;
    const groups = shapes.map((shape) => {
      const handles = shape.id === this.selected;
      const group = drawShape((handles && this.#drag?.moved) || shape, stage, { handles });
      Object.assign(group, {
        tabIndex: 0,
        role: "group",
        ariaLabel: `${shape.kind}: ${shape.name}`,
      });
      group.dataset.shape = shape.id;
      return group;
    });
    const preview = sketch?.preview;
    if (preview) groups.push(drawShape(preview, stage, { handles: true, open: preview.open }));
    this.layer.replaceChildren(...groups);
    stage.root.classList.toggle("drawing", Boolean(sketch));
    if (focus.shape === this.selected) {
      const group = groups.find(({ dataset }) => dataset.shape === focus.shape);
      const handle = group.querySelector(
        `[data-point="${focus.point}"], [data-after="${focus.after}"]`,
      );
      (handle ?? group).focus({ preventScroll: true });
    }
    this.onchange();
  }

  #add({ kind, points }) {
    [this.sketch, this.#isCasual] = [null, false];
    if (!isUsable({ kind, points })) return this.draw();
    const id = this.sheet.add({ kind, points });
    this.select(id, { shape: id });
  }

  #replace(shape) {
    if (isUsable(shape)) this.sheet.move(shape.id, shape.points);
  }

  #shapeWith(id) {
    return this.sheet.shapes().find((shape) => shape.id === id);
  }

  #press(event) {
    const part = partOf(event.target);
    event.preventDefault();
    document.activeElement.blur();
    this.stage.root.setPointerCapture(event.pointerId);
    const from = this.stage.pointAt(event);
    this.#isCasual = Boolean(this.casual) && !this.sketch && part.shape === undefined;
    if (this.#isCasual) this.sketch = new Sketch(this.casual.kind, this.stage);
    if (this.sketch) this.sketch.press(from);
    if (this.sketch || part.shape === undefined) return this.select(null);
    let shape = this.#shapeWith(part.shape);
    if (part.after !== undefined)
      [shape, part.point] = [withPointAfter(shape, part.after), part.after + 1];
    this.#drag = { shape, from, point: part.point, moved: part.after === undefined ? null : shape };
    this.select(part.shape, { shape: part.shape, point: part.point });
  }

  #move(event) {
    const [to, drag] = [this.stage.pointAt(event), this.#drag];
    if (drag) {
      const by = [to[0] - drag.from[0], to[1] - drag.from[1]];
      if (!drag.moved && this.stage.screenLength(by) < SLIP) return;
      drag.moved = shifted(drag.shape, by, this.stage.size, drag.point);
    }
    this.sketch?.move(to);
    if (drag || this.sketch?.points.length) this.draw();
  }

  #release(event) {
    const moved = this.#drag?.moved;
    this.#drag = null;
    if (this.sketch?.release(this.stage.pointAt(event))) return this.finishSketch();
    if (this.#isCasual) {
      this.cancel();
      return this.casual.onclick();
    }
    if (moved) this.#replace(moved);
    this.draw();
  }

  #key(event) {
    const { shape: id, point, after } = partOf(event.target);
    const shape = this.#shapeWith(id);
    if (!shape || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const by = ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
      this.#replace(shifted(shape, by, this.stage.size, point));
    } else if (event.key === "Enter" && after !== undefined) {
      this.#replace(withPointAfter(shape, after));
      this.draw({ shape: id, point: after + 1 });
    } else if (event.key === "Delete" || event.key === "Backspace") {
      if (point === undefined || shape.points.length <= 3) this.remove(id);
      else this.#replace({ ...shape, points: shape.points.toSpliced(point, 1) });
    } else return;
    event.preventDefault();
  }
}

/** Which shape an element belongs to, and which of its points or gaps. */
function partOf(element) {
  const read = (name) => element?.closest(`[data-${name}]`)?.dataset[name];
  const [point, after] = ["point", "after"].map((name) => read(name) && Number(read(name)));
  return { shape: read("shape"), point, after };
}
