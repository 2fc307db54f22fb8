// The settings being edited, with undo. The server owns them: an edit shows at once, names the
// revision that it was made on, and is taken back if the server refuses it.
import { PATIENCE, ask } from "./api.js";
import { clearNotice } from "./notice.js";

const UNDO_DEPTH = 200;

/** Each setting by its name, and each shape by its id. */
const entriesOf = ({ shapes, ...rest }) =>
  new Map([...Object.entries(rest), ...shapes.map((shape) => [shape.id, shape])]);

const FIELDS = ["id", "kind", "name", "points", "owner"];
const same = (a, b) => JSON.stringify(a, FIELDS) === JSON.stringify(b, FIELDS);

/** What changed, with each shape's place in the list for when it is put back. */
function changesBetween(old, next) {
  const [before, after] = [old, next].map(entriesOf);
  const shapes = next.shapes.length > old.shapes.length ? next.shapes : old.shapes;
  return [...new Set([...before.keys(), ...after.keys()])]
    .map((key) => ({ key, before: before.get(key), after: after.get(key) }))
    .filter((change) => !same(change.before, change.after))
    .map((change) => ({ ...change, index: shapes.findIndex(({ id }) => id === change.key) }));
}

const reversed = (changes) =>
  changes.map((change) => ({ ...change, before: change.after, after: change.before }));

/** The settings that the changes touch, as they leave them. */
function changed(value, changes) {
  const touched = {};
  for (const { key, after, index } of changes) {
    const shapes = touched.shapes ?? value.shapes;
    const at = shapes.findIndex(({ id }) => id === key);
    if (index < 0) touched[key] = after;
    else touched.shapes = shapes.toSpliced(at < 0 ? index : at, at >= 0, ...(after ? [after] : []));
  }
  return touched;
}

/** Fires `change` when `value` changes, and `state` whenever the server has been heard from. */
class Draft extends EventTarget {
  past = [];
  future = [];
  #unsent = [];
  #queue = Promise.resolve();

  get isSending() {
    return this.#unsent.length > 0;
  }

  /** Resolves once the server has every edit so far. */
  get settled() {
    return this.#queue;
  }

  /** Let `change` alter a copy of the value, as one step of undo. */
  edit(change) {
    const next = structuredClone(this.value);
    change(next);
    const step = changesBetween(this.value, next);
    if (!step.length) return;
    this.past = [...this.past.slice(-UNDO_DEPTH), step];
    this.future = [];
    this.#apply(step, step);
  }

  editShape(id, fields) {
    this.edit(({ shapes }) => Object.assign(shapes.find((each) => each.id === id) ?? {}, fields));
  }

  undo() {
    if (!this.past.length) return;
    this.future.push(this.past.pop());
    this.#apply(reversed(this.future.at(-1)), this.future.at(-1));
  }

  redo() {
    if (!this.future.length) return;
    this.past.push(this.future.pop());
    this.#apply(this.past.at(-1), this.past.at(-1));
  }

  save() {
    return this.#inTurn(() => this.#send("POST", "settings/file", []));
  }

  /** Catch up with other tabs, the file and the scan. */
  sync() {
    return this.#inTurn(() => this.#fetch());
  }

  #apply(changes, step) {
    this.#unsent.push(changes);
    this.#inTurn(async () => {
      try {
        await this.#send("PUT", "settings", changes);
        clearNotice("edit");
      } catch (error) {
        this.past = this.past.filter((each) => each !== step);
        this.future = this.future.filter((each) => each !== step);
        throw Object.assign(new Error(`Not changed: ${error.message}`), { topic: "edit" });
      } finally {
        this.#unsent.shift();
      }
    });
    this.#show(); // Only now, so that listeners who await `settled` wait for this edit.
  }

  /** On a revision that has passed, try the newest, unless it has changed the same things. */
  async #send(method, path, changes) {
    for (;;) {
      const { revision, settings } = this.state;
      const now = entriesOf(settings);
      if (!changes.every(({ key, before }) => same(now.get(key), before)))
        throw new Error("another tab or program has changed the same thing.");
      try {
        const body = { revision, settings: changed(settings, changes) };
        return (this.state = await ask(path, { method, body }));
      } catch (error) {
        if (error.status !== 409) throw error;
        await this.#fetch();
      }
    }
  }

  async #fetch() {
    this.state = await ask("state", { timeout: PATIENCE });
  }

  /** One request at a time, so that an older answer never lands after a newer. */
  async #inTurn(work) {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    await done.finally(() => this.state && this.#show());
  }

  #show() {
    const lay = (value, changes) => ({ ...value, ...changed(value, changes) });
    const value = this.#unsent.reduce(lay, this.state.settings);
    if (!this.value || changesBetween(this.value, value).length) {
      this.value = value;
      this.dispatchEvent(new Event("change"));
    }
    this.dispatchEvent(new Event("state"));
  }
}

export const draft = new Draft();
