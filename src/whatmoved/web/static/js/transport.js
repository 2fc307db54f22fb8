// Review's player and its controls, over all the scanned inputs as they lie end to end.
import { clamp, timecode, wallClock } from "../shared/format.js";
import { scannedSpans } from "../shared/timeline.js";
import { $, showPlaying } from "./controls.js";
import { place, rounded } from "./place.js";
import { Player } from "./player.js";
import { session } from "./session.js";
import { Stage } from "./stage.js";

export const stage = new Stage($("review-stage"));

export class Transport {
  /** The input in the player. */
  part;
  #range;

  /** `onmove` takes each new place, and `onend` is called when playing reaches an input's end. */
  constructor({ onmove, onend }) {
    this.onmove = onmove;
    this.player = new Player(stage, { onchange: () => this.#show(), onend });
    const { player } = this;
    $("play").addEventListener("click", () => this.toggle());
    $("position").addEventListener("input", ({ target }) =>
      player.open(this.part.input, target.valueAsNumber, { playing: false, poster: null }),
    );
    $("position").addEventListener("change", () => this.remember());
    $("speed").addEventListener("change", ({ target }) => (player.rate = Number(target.value)));
    $("why").addEventListener("click", () => {
      const [input, time] = [this.part.name, rounded(Math.max(player.time - 1, 0))];
      this.remember();
      place.go({ view: "tune", input, time });
    });
    showPlaying($("play"), false);
  }

  /** The span of the timeline, which the slider covers as far as it lies in this input. */
  set range(range) {
    this.#range = range;
    this.#show();
  }

  /** Take newer results of the input in the player. */
  update(part) {
    this.part = part;
    stage.showShapes(part.shapes);
    this.player.refresh(part.length);
  }

  async open(part, time, { playing = true, poster = null, chosen } = {}) {
    [this.part, this.player.chosen] = [part, chosen];
    stage.setSize(part.size);
    stage.showShapes(part.shapes);
    const opening = this.player.open(part.input, time, { until: part.length, playing, poster });
    this.remember();
    await opening;
  }

  close() {
    this.player.close();
    this.part = undefined;
  }

  toggle() {
    const { player, part } = this;
    if (!part) return;
    if (!player.playing && player.time >= part.length) this.open(part, 0);
    else player.play(!player.playing);
    this.remember();
  }

  remember() {
    const video = session.inputs.length > 1 && this.part.name;
    place.note({ video, at: rounded(this.player.time) });
  }

  #show() {
    const { part, player } = this;
    if (!part) return;
    const { time } = player;
    const [min, max] = this.#range.map((each) => clamp(each - part.shift, 0, part.length));
    const span = min <= time && time <= max ? { min, max } : { min: 0, max: part.length };
    Object.assign($("position"), span, { value: time });
    showPlaying($("play"), player.playing);
    $("clock").value = timecode(time, 1);
    const file = part.files?.findLast(({ start }) => start <= time)?.name;
    const isScanned = scannedSpans(part).some(([from, to]) => from - 0.05 <= time && time <= to);
    $("where").textContent = [
      !isScanned && "Not scanned",
      part.clock && wallClock(part.clock, time).full,
      file ?? (session.inputs.length > 1 && part.name),
    ]
      .filter(Boolean)
      .join(" · ");
    this.onmove(part.shift + time);
  }
}
