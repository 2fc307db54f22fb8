// Drawing, dragging and deleting shapes with a mouse, a finger or the keyboard.
import { draft } from "./draft.js";
import { freeName, isUsable, shifted, starter, withPointAfter } from "./edits.js";
import { drawShape } from "./shapes.js";
import { Sketch } from "./sketch.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const SLIP = 3;

export class Editor {
  /** Index of the selected shape, or null. */
  selected = null;
  sketch = null;
  #drag = null;

  /** `onchange` is called after every drawing. */
  constructor(stage, onchange) {
    Object.assign(this, { stage, onchange });
    const { svg } = stage;
    svg.classList.add("editing");
    svg.addEventListener(
      "pointerdown",
      (event) => event.isPrimary && !event.button && this.#press(event),
    );
    svg.addEventListener("pointermove", (event) => event.isPrimary && this.#move(event));
    svg.addEventListener(
      "pointerup",
      (event) => event.isPrimary && !event.button && this.#release(event),
    );
    svg.addEventListener("pointercancel", () => this.cancel());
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

  select(index, focus) {
    this.selected = index;
    this.draw(focus);
  }

  remove(index) {
    this.selected = null;
    draft.edit(({ shapes }) => shapes.splice(index, 1));
  }

  /** Draw everything anew, and give the keyboard to `focus` or to the part that had it. */
  draw(focus = partOf(document.activeElement)) {
    const { stage, sketch } = this;
    if (!draft.value) return;
    if (this.selected >= draft.value.shapes.length) this.selected = null;
    const groups = draft.value.shapes.map((shape, index) => {
      const handles = index === this.selected;
      const group = drawShape((handles && this.#drag?.moved) || shape, stage, { handles });
      Object.assign(group, {
        tabIndex: 0,
        role: "group",
        ariaLabel: `${shape.kind}: ${shape.name}`,
      });
      group.dataset.shape = index;
      return group;
    });
    const preview = sketch?.preview;
    if (preview) groups.push(drawShape(preview, stage, { handles: true, open: preview.open }));
    // Lines go on top, where an area cannot keep the pointer from them.
    stage.svg.replaceChildren(
      ...groups.toSorted((a, b) => a.matches(".line") - b.matches(".line")),
    );
    stage.svg.classList.toggle("drawing", Boolean(sketch));
    if (focus.shape === this.selected) {
      const group = groups[focus.shape];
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
    draft.edit(({ shapes }) => shapes.push({ kind, name: freeName(kind, shapes), points }));
    const shape = draft.value.shapes.length - 1;
    this.select(shape, { shape });
  }

  #replace(index, shape) {
    if (isUsable(shape)) draft.edit(({ shapes }) => (shapes[index] = shape));
  }

  #press(event) {
    const part = partOf(event.target);
    event.preventDefault();
    document.activeElement.blur();
    this.stage.svg.setPointerCapture(event.pointerId);
    const from = this.stage.pointAt(event);
    if (this.sketch) this.sketch.press(from);
    if (this.sketch || part.shape === undefined) return this.select(null);
    let shape = draft.value.shapes[part.shape];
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
    if (moved) this.#replace(this.selected, moved);
    this.draw();
  }

  #key(event) {
    const { shape: index, point, after } = partOf(event.target);
    const shape = draft.value.shapes[index];
    if (!shape || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) {
      const by = ARROWS[event.key].map((step) => step * (event.shiftKey ? 10 : 1));
      this.#replace(index, shifted(shape, by, this.stage.size, point));
    } else if (event.key === "Enter" && after !== undefined) {
      this.#replace(index, withPointAfter(shape, after));
      this.draw({ shape: index, point: after + 1 });
    } else if (event.key === "Delete" || event.key === "Backspace") {
      if (point === undefined || shape.points.length <= 3) this.remove(index);
      else this.#replace(index, { ...shape, points: shape.points.toSpliced(point, 1) });
    } else return;
    event.preventDefault();
  }
}

/** Which shape an element belongs to, and which of its points or gaps. */
function partOf(element) {
  const read = (name) => {
    const value = element?.closest(`[data-${name}]`)?.dataset[name];
    return value && Number(value);
  };
  return { shape: read("shape"), point: read("point"), after: read("after") };
}
