// A grid of events. Only the rows in view exist, so thousands cost no more than a dozen.
import { askImage } from "./api.js";
import { el } from "./dom.js";
import { clamp, clockParts, length, plural, timecode } from "./format.js";
import { session } from "./session.js";

const [GAP, EDGE, CAPTION] = [8, 3, 44];
const DAY_LINE = 18;
const AT_ONCE = 3;

export class Gallery {
  events = [];
  #cards = new Map();
  #hasClocks = false;
  #selected;
  #loading = 0;

  constructor(root, { width, onpick }) {
    Object.assign(this, { root, width, onpick });
    this.sheet = el("div");
    this.note = el("p", { class: "faint" });
    root.append(this.sheet, this.note);
    root.addEventListener("scroll", () => this.#lay(), { passive: true });
    new ResizeObserver(() => requestAnimationFrame(() => this.#lay())).observe(root);
  }

  /** `note` stands in for an empty list. */
  show(events, note) {
    this.events = events;
    this.#hasClocks = events.some((event) => event.clock);
    this.note.textContent = events.length ? "" : note;
    this.#lay();
  }

  /** Mark an event, and bring it into view. */
  select(event) {
    this.#selected = event;
    const { root } = this;
    const index = this.events.indexOf(event);
    const hadFocus = root.contains(document.activeElement);
    if (index >= 0) {
      const { columns, height } = this.#grid;
      const top = Math.floor(index / columns) * (height + GAP);
      root.scrollTop = clamp(root.scrollTop, top + height + 2 * EDGE - root.clientHeight, top);
    }
    this.#lay();
    if (hadFocus) this.#cards.get(event)?.focus({ preventScroll: true });
  }

  get #grid() {
    const room = this.root.clientWidth - 2 * EDGE + GAP;
    const columns = Math.max(Math.floor(room / (this.width + GAP)), 2);
    const width = room / columns - GAP;
    const caption = CAPTION + (this.#hasClocks ? DAY_LINE : 0);
    return { columns, width, height: Math.round((width * 9) / 16) + caption };
  }

  #lay() {
    const { root, events } = this;
    if (!root.clientWidth) return;
    const { columns, width, height } = this.#grid;
    const pitch = height + GAP;
    this.sheet.style.height = `${Math.max(Math.ceil(events.length / columns) * pitch - GAP + 2 * EDGE, 0)}px`;
    const first = Math.max(Math.floor(root.scrollTop / pitch) - 1, 0) * columns;
    const visible = events.slice(
      first,
      (Math.ceil((root.scrollTop + root.clientHeight) / pitch) + 1) * columns,
    );
    const cards = new Map(
      visible.map((event) => [event, this.#cards.get(event) ?? this.#card(event)]),
    );
    for (const [event, card] of this.#cards) if (!cards.has(event)) card.remove();
    this.#cards = cards;
    visible.forEach((event, offset) => {
      const [card, index] = [cards.get(event), first + offset];
      const [left, top] = [
        EDGE + (index % columns) * (width + GAP),
        EDGE + Math.floor(index / columns) * pitch,
      ];
      card.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
      card.ariaCurrent = event === this.#selected ? "true" : null;
      if (this.sheet.children[offset] !== card)
        this.sheet.insertBefore(card, this.sheet.children[offset] ?? null);
    });
    this.#loadThumbnails();
  }

  #card(event) {
    const clock = event.clock && clockParts(event.clock);
    const file = session.inputs.length > 1 && session.inputs[event.input];
    const about = [event.zone, file, plural(event.objects, "object"), `${event.size} px`]
      .filter(Boolean)
      .join(" · ");
    return el(
      "button",
      { title: about, onclick: () => this.onpick(event) },
      el("span", { class: "thumbnail" }),
      el(
        "span",
        { class: "caption" },
        el("span", { class: "number" }, clock ? clock.time : timecode(event.start)),
        el("span", { class: "faint" }, length(event.end - event.start)),
        ...(clock ? [el("span", { class: "faint day" }, `${clock.date}, ${clock.zone}`)] : []),
        el("span", { class: "faint" }, about),
      ),
    );
  }

  /** A few at a time and only those in view, so that scrolling never holds up the player. */
  #loadThumbnails() {
    for (const [event, card] of this.#cards) {
      if (this.#loading >= AT_ONCE) return;
      if (card.asked) continue;
      card.asked = true;
      this.#loading++;
      askImage(`inputs/${event.input}/events/${event.id}/thumbnail`)
        .then((image) => card.firstChild.append(Object.assign(image, { alt: "" })))
        .catch((error) => (card.title = error.message))
        .finally(() => {
          this.#loading--;
          this.#loadThumbnails();
        });
    }
  }
}
