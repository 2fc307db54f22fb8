// Review's search: a shape drawn on the picture and some filters, and the objects that they find.
// The question is kept in the address, so that Back and reloading ask it again.
import { Newest, ask, download } from "./api.js";
import { MatchCard } from "./cards.js";
import { $, fillMenu, withAny } from "./controls.js";
import { Editor } from "./editor.js";
import { ownerChoice } from "./owners.js";
import { place } from "./place.js";
import { session } from "./session.js";

const NAMES = { zone: "box", line: "line" };
const form = $("object-filters");
const fields = [...form.elements];
const tools = [...document.querySelectorAll("[data-find]")];

export class Search {
  /** The server's answer, and its matches in the order of time. */
  answer;
  matches = [];
  /** Why there is no answer, if it failed. */
  problem;
  /** The drawn shape, the input that it was drawn on, and the pattern of those that it is for. */
  shape;
  #input;
  #owner;
  #parts = [];
  #named = [];
  #inView;
  #isShown = false;
  #asking = new Newest();

  /** `onask` is called when the user changes the question, and `onclick` for a bare click. */
  constructor(stage, { onask, onclick }) {
    const change = (shape) => {
      if (!this.#covers(this.#inView)) [this.#input, this.#owner] = [this.#inView, undefined];
      this.shape = shape;
      this.#offerDirections();
      onask();
    };
    const sheet = {
      shapes: () => (this.#isShown && this.#covers(this.#inView) ? [this.shape] : []),
      add: ({ kind, points }) => (change(drawn(kind, points)), this.shape.id),
      move: (_, points) => change({ ...this.shape, points }),
      remove: () => change(undefined),
    };
    this.editor = new Editor(stage, sheet, {
      onchange: () => this.#showControls(),
      casual: { kind: "zone", onclick },
    });
    for (const tool of tools) this.editor.bind(tool, tool.dataset.find);
    $("find-clear").addEventListener("click", () => {
      form.reset();
      sheet.remove();
    });
    $("find-in").addEventListener("change", ({ target }) => {
      this.#owner = target.value;
      onask();
    });
    form.addEventListener("change", onask);
    form.addEventListener("submit", (event) => event.preventDefault());
  }

  /** Offer the filters that these results can answer, and take the question from the address. */
  offer(parts, { colours, labels, directions }) {
    [this.#parts, this.#named] = [parts, directions.flatMap(([, ways]) => ways)];
    const hasClocks = parts.some(({ clock }) => clock);
    const { start, end, colour, label } = form.elements;
    fillMenu(colour, withAny(colours));
    fillMenu(label, withAny(labels));
    label.parentElement.hidden = !labels.length;
    start.type = end.type = hasClocks ? "datetime-local" : "text";
    $("daily").hidden = !hasClocks;
    const noted = place.read();
    const [kind, ...numbers] = noted.find?.split(",") ?? [];
    const points = numbers.flatMap((x, i) => (i % 2 ? [] : [[Number(x), Number(numbers[i + 1])]]));
    this.#input = (parts.find(({ name }) => name === noted.on) ?? parts[0]).input;
    this.#owner = noted.in && noted.in.replace(/^\*$/, "");
    this.shape = Object.hasOwn(NAMES, kind) && points.length > 1 ? drawn(kind, points) : undefined;
    this.#offerDirections();
    for (const field of fields.filter((each) => each !== document.activeElement))
      field.value = noted[field.name] ?? "";
    $("more-filters").open ||= fields.some((each) => each.value && each.closest("details"));
    this.editor.draw();
  }

  /** The input in the player, on which a new shape would be drawn. */
  set inView(input) {
    if (input === this.#inView) return;
    this.#inView = input;
    this.editor.draw();
  }

  /** The shape is on the picture only while its matches are listed. */
  set isShown(isShown) {
    this.#isShown = isShown;
    this.editor.draw();
  }

  /** Resolves once `answer` or `problem` is that of the newest question. */
  async run() {
    const signal = this.#asking.begin();
    this.#note();
    try {
      this.answer = await ask("search", { method: "POST", body: this.question, signal });
      this.problem = undefined;
    } catch (error) {
      signal.throwIfAborted();
      [this.answer, this.problem] = [undefined, error.message];
    }
    const parts = new Map(this.#parts.map((part) => [part.input, part]));
    const found = (this.answer?.inputs ?? []).filter(({ input }) => parts.has(input));
    this.matches = MatchCard.inOrder(found.map((each) => [parts.get(each.input), each]));
    this.editor.draw();
  }

  stop() {
    this.#asking.abort();
    this.editor.cancel();
  }

  export = (kind) => download("search/export", { ...this.question, kind });

  get question() {
    const { after, before, ...filters } = this.#filters;
    if (after || before) filters.daily = `${after ?? "00:00"}-${before ?? "24:00"}`;
    return { shape: this.shape, input: this.#input, owner: this.#owner, filters };
  }

  /** The parts as a timeline shows them: hatched wherever the search did not look. */
  get parts() {
    const asked = new Map(this.answer?.inputs.map(({ input, searched }) => [input, searched]));
    return this.#parts.map((part) => ({
      ...part,
      searched: asked.has(part.input) ? asked.get(part.input) : [],
      crossings: this.shape ? [] : part.crossings,
    }));
  }

  get #filters() {
    return Object.fromEntries([...new FormData(form)].filter(([, value]) => value.trim()));
  }

  /** Whether the shape is meant for an input. */
  #covers(input) {
    if (!this.shape) return false;
    return input === this.#input || this.answer?.inputs.some((each) => each.input === input);
  }

  #note() {
    const { shape } = this;
    const filters = this.#filters;
    const isOfMany = shape && session.inputs.length > 1;
    place.note({
      ...Object.fromEntries(fields.map(({ name }) => [name, filters[name]])),
      find: shape && String([shape.kind, shape.points]),
      on: isOfMany && session.inputs[this.#input],
      in: isOfMany && this.#owner !== undefined && (this.#owner || "*"),
    });
  }

  /** The scans' names for directions hold for their own lines alone. */
  #offerDirections() {
    const { direction } = form.elements;
    const shapes = this.shape ? [this.shape] : this.#parts.flatMap((part) => part.shapes);
    fillMenu(direction, withAny(new Set(["forward", "backward", ...(this.shape ? [] : this.#named)])));
    direction.disabled = !shapes.some(({ kind }) => kind === "line");
    if (direction.disabled) direction.value = "";
  }

  #showControls() {
    const { editor, answer } = this;
    const shape = this.#isShown && this.shape;
    for (const tool of tools) tool.ariaPressed = tool.dataset.find === editor.sketch?.kind;
    $("find-clear").hidden = !this.#isShown || !(shape || Object.keys(this.#filters).length);
    const owners = (shape && answer?.owners) || [];
    if (owners.length) fillMenu($("find-in"), owners.map(ownerChoice));
    Object.assign($("find-in"), { value: answer?.owner, hidden: owners.length < 2 });
    const hint = shape ? "Drag it or its points." : "Draw on the picture to see what passed there.";
    $("find-hint").textContent = editor.hint ?? hint;
    editor.stage.root.classList.toggle("searching", Boolean(shape || editor.sketch));
  }
}

const drawn = (kind, points) => ({ id: "search", kind, name: NAMES[kind], points });
