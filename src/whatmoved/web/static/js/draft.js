// The settings being edited, with undo. The server checks every change and says if it is saved.
import { ask } from "./api.js";
import { clearNotice } from "./notice.js";

const UNDO_DEPTH = 200;

/** Lines, zones and ignored areas as one list of `{ kind, name, points }`. */
export function shapesOf({ lines, zones, ignore, ignore_names: names }) {
  return [
    ...ignore.map((points, i) => ({ kind: "ignore", name: names[i] ?? `ignore ${i + 1}`, points })),
    ...zones.map(({ name, points }) => ({ kind: "zone", name, points })),
    ...lines.map(({ name, start, end }) => ({ kind: "line", name, points: [start, end] })),
  ];
}

function settingsOf({ shapes, method, sensitivity, min_size }) {
  const of = (kind) => shapes.filter((shape) => shape.kind === kind);
  const named = of("ignore").some(({ name }, i) => name !== `ignore ${i + 1}`);
  return {
    method,
    sensitivity,
    min_size,
    lines: of("line").map(({ name, points: [start, end] }) => ({ name, start, end })),
    zones: of("zone").map(({ name, points }) => ({ name, points })),
    ignore: of("ignore").map(({ points }) => points),
    ignore_names: named ? of("ignore").map(({ name }) => name) : [],
  };
}

/** Fires `change` when `value` changes, and `checked` when `file` does. */
class Draft extends EventTarget {
  past = [];
  future = [];
  #sent = Promise.resolve();

  load({ settings, file }) {
    const { method, sensitivity, min_size } = settings;
    this.value = { method, sensitivity, min_size, shapes: shapesOf(settings) };
    this.#announce("change");
    this.#checked(file);
  }

  get settings() {
    return settingsOf(this.value);
  }

  /** Let `change` alter a copy of the value, as one step of undo. */
  edit(change) {
    const next = structuredClone(this.value);
    change(next);
    if (JSON.stringify(next) === JSON.stringify(this.value)) return;
    this.past = [...this.past.slice(-UNDO_DEPTH), this.value];
    this.future = [];
    this.#become(next);
  }

  undo() {
    this.#step(this.past, this.future);
  }

  redo() {
    this.#step(this.future, this.past);
  }

  save() {
    return this.#send("POST", "settings/file");
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.value);
    this.#become(from.pop());
  }

  #become(value) {
    this.value = value;
    this.#announce("change");
    this.#send("PUT", "settings");
  }

  /** One request at a time, so that an older value never lands after a newer. */
  async #send(method, path) {
    const body = this.settings;
    const sent = this.#sent.then(() => ask(path, { method, body }));
    this.#sent = sent.catch(() => {});
    try {
      this.#checked(await sent);
      clearNotice();
    } catch (error) {
      this.#checked({ ...this.file, saved: false });
      throw error;
    }
  }

  #checked(file) {
    this.file = file;
    this.#announce("checked");
  }

  #announce(name) {
    this.dispatchEvent(new Event(name));
  }
}

export const draft = new Draft();
