// A grid of findings. Only the rows in view exist, so thousands cost no more than a dozen.
import { el } from "./dom.js";
import { clamp, clockParts, length, timecode } from "./format.js";

const [GAP, EDGE, CAPTION] = [8, 3, 44];
const LINE = 17;
const AT_ONCE = 3;

/** An item has a `key`, a `start` and an `end`, words `about` it, and perhaps a `clock`. */
export class Gallery {
  items = [];
  #cards = new Map();
  #hasClocks = false;
  #selected;
  #loading = 0;

  /**
   * A card is at least `width` wide, and has `lines` for the words about its item. `pictureOf`
   * gives an item's image, or a promise of it.
   */
  constructor(root, { width, shape = 16 / 9, lines = 1, pictureOf, onpick }) {
    Object.assign(this, { root, width, shape, lines, pictureOf, onpick });
    root.style.setProperty("--lines", lines);
    this.sheet = el("div");
    this.note = el("p.faint");
    root.append(this.sheet, this.note);
    root.addEventListener("scroll", () => this.#lay(), { passive: true });
    new ResizeObserver(() => requestAnimationFrame(() => this.#lay())).observe(root);
  }

  /** `note` stands in for an empty list. */
  show(items, note) {
    this.items = items;
    this.#hasClocks = items.some((item) => item.clock);
    this.note.textContent = items.length ? "" : note;
    this.#lay();
  }

  /** Mark an item, and bring it into view. */
  select(item) {
    this.#selected = item?.key;
    const { root } = this;
    const index = this.items.indexOf(item);
    const hadFocus = root.contains(document.activeElement);
    if (index >= 0) {
      const { columns, height } = this.#grid;
      const top = Math.floor(index / columns) * (height + GAP);
      root.scrollTop = clamp(root.scrollTop, top + height + 2 * EDGE - root.clientHeight, top);
    }
    this.#lay();
    if (hadFocus) this.sheet.querySelector("[aria-current]")?.focus({ preventScroll: true });
  }

  get #grid() {
    const room = this.root.clientWidth - 2 * EDGE + GAP;
    const columns = Math.max(Math.floor(room / (this.width + GAP)), 2);
    const width = room / columns - GAP;
    const caption = CAPTION + (this.#hasClocks + this.lines - 1) * LINE;
    return { columns, width, height: Math.round(width / this.shape) + caption };
  }

  #lay() {
    const { root, items } = this;
    if (!root.clientWidth) return;
    const { columns, width, height } = this.#grid;
    const pitch = height + GAP;
    const rows = Math.ceil(items.length / columns);
    this.sheet.style.height = `${Math.max(rows * pitch - GAP + 2 * EDGE, 0)}px`;
    const first = Math.max(Math.floor(root.scrollTop / pitch) - 1, 0) * columns;
    const last = (Math.ceil((root.scrollTop + root.clientHeight) / pitch) + 1) * columns;
    // A card outlives a fresh list in which it reads the same, and so keeps its picture.
    const cards = new Map(
      items.slice(first, last).map((item) => {
        const face = String([item.key, item.start, item.end, item.about]);
        return [face, Object.assign(this.#cards.get(face) ?? this.#card(item), { item })];
      }),
    );
    for (const [face, card] of this.#cards) if (!cards.has(face)) card.remove();
    this.#cards = cards;
    [...cards.values()].forEach((card, offset) => {
      const left = EDGE + ((first + offset) % columns) * (width + GAP);
      const top = EDGE + Math.floor((first + offset) / columns) * pitch;
      card.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
      card.ariaCurrent = card.item.key === this.#selected ? "true" : null;
      if (this.sheet.children[offset] !== card)
        this.sheet.insertBefore(card, this.sheet.children[offset] ?? null);
    });
    this.#loadPictures();
  }

  #card(item) {
    const clock = item.clock && clockParts(item.clock);
    const about = item.about.filter(Boolean).join(" · ");
    return el(
      "button",
      { title: about, onclick: ({ currentTarget }) => this.onpick(currentTarget.item) },
      el("span.thumbnail"),
      el(
        "span.caption",
        {},
        el("b", {}, clock ? clock.time : timecode(item.start)),
        el("span", {}, item.end > item.start && length(item.end - item.start)),
        clock && el("span.day", {}, clock.date, el("span.offset", {}, `, ${clock.zone}`)),
        el("span.about", {}, about),
      ),
    );
  }

  /** A few at a time and only those in view, so that scrolling never holds up a player. */
  #loadPictures() {
    for (const card of this.#cards.values()) {
      if (this.#loading >= AT_ONCE) return;
      if (card.asked) continue;
      card.asked = true;
      this.#loading++;
      Promise.resolve(this.pictureOf(card.item))
        .then((image) => card.firstChild.append(Object.assign(image, { alt: "" })))
        .catch((error) => Object.assign(card.firstChild, { title: error.message }).append("No picture"))
        .finally(() => {
          this.#loading--;
          this.#loadPictures();
        });
    }
  }
}
