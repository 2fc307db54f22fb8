// Drawing, dragging and deleting shapes with a mouse, a finger or the keyboard.
import { draft } from "./draft.js";
import { area, freeName, isUsable, shifted, starter, withPointAfter } from "./edits.js";
import { newOwner, ownShapes } from "./owners.js";
import { drawShape } from "./shapes.js";
import { Sketch } from "./sketch.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIP = 3;

export class Editor {
  /** The id of the selected shape, or null. */
  selected = null;
  sketch = null;
  #drag = null;

  /** `onchange` is called after every drawing. */
  constructor(stage, onchange) {
    Object.assign(this, { stage, onchange });
    // The margin listens too, so that a shape can start at the very edge.
    const { svg, root } = stage;
    svg.classList.add("editing");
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
    svg.addEventListener("keydown", (event) => this.#key(event));
    stage.picture.addEventListener("focusin", ({ target }) => {
      const { shape } = partOf(target);
      if (shape !== undefined && shape !== this.selected) this.select(shape);
    });
    stage.onresize = () => this.draw();
    draft.addEventListener("change", () => this.draw());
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
    this.select(null);
  }

  /** Take back the last corner placed, or else the last edit. */
  undo() {
    if (this.#drag) this.cancel();
    else if (this.sketch?.points.pop()) this.draw();
    else draft.undo();
  }

  select(id, focus) {
    this.selected = id;
    this.draw(focus);
  }

  remove(id) {
    this.selected = null;
    draft.edit((value) => (value.shapes = value.shapes.filter((shape) => shape.id !== id)));
  }

  /** Draw everything anew, and give the keyboard to `focus` or to the part that had it. */
  draw(focus = partOf(document.activeElement)) {
    const { stage, sketch } = this;
    if (!draft.value) return;
    // Smaller shapes go on top, where a larger cannot keep the pointer from them.
    const shapes = ownShapes().toSorted((a, b) => area(b) - area(a));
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
    stage.svg.replaceChildren(...groups);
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
    this.sketch = null;
    if (!isUsable({ kind, points })) return this.draw();
    const [id, owner] = [`new-${crypto.getRandomValues(new Uint32Array(1))}`, newOwner()];
    draft.edit(({ shapes }) => shapes.push({ id, kind, name: freeName(kind, shapes), points, owner }));
    this.select(id, { shape: id });
  }

  #replace(shape) {
    if (isUsable(shape)) draft.editShape(shape.id, { points: shape.points });
  }

  #press(event) {
    const part = partOf(event.target);
    event.preventDefault();
    document.activeElement.blur();
    this.stage.root.setPointerCapture(event.pointerId);
    const from = this.stage.pointAt(event);
    if (this.sketch) this.sketch.press(from);
    if (this.sketch || part.shape === undefined) return this.select(null);
    let shape = shapeWith(part.shape);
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
    if (moved) this.#replace(moved);
    this.draw();
  }

  #key(event) {
    const { shape: id, point, after } = partOf(event.target);
    const shape = shapeWith(id);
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

const shapeWith = (id) => draft.value.shapes.find((shape) => shape.id === id);

/** Which shape an element belongs to, and which of its points or gaps. */
function partOf(element) {
  const read = (name) => element?.closest(`[data-${name}]`)?.dataset[name];
  const [point, after] = ["point", "after"].map((name) => read(name) && Number(read(name)));
  return { shape: read("shape"), point, after };
}
