// Plays any input at source times, with its objects drawn over it. What a browser cannot play
// comes from the server as short pieces, each fetched while the one before it plays.
import { el } from "../shared/dom.js";
import { Newest, ask, askImage } from "./api.js";
import { paint } from "./painter.js";
import { Tracks } from "./tracks.js";

/** Browsers round times down, so a frame's own time would show the frame before it. */
const NUDGE = 0.002;
const FIRST_FRAME = 0.25;

export class Player {
  time = 0;
  playing = false;
  /** The id of an object to set apart from the others. */
  chosen;
  #rate = 1;
  #loading = new Newest();
  #preparing = new AbortController();
  #input;
  #tracks;
  #piece;
  #video;
  #unplayable = new Set();

  /** `onchange` is called as the time or state changes, and `onend` when playing reaches `until`. */
  constructor(stage, { onchange, onend }) {
    Object.assign(this, { stage, onchange, onend });
    stage.onresize = () => this.#paint();
  }

  set rate(rate) {
    this.#rate = rate;
    if (this.#video) this.#video.playbackRate = rate;
  }

  /** Go to `time` in an input. `poster` is the path of a picture to show if it cannot be played. */
  async open(
    input,
    time,
    { until = this.until, playing = this.playing, poster = this.poster } = {},
  ) {
    if (input !== this.#input || !this.#tracks) {
      this.close();
      [this.#input, this.#tracks] = [input, new Tracks(input, () => this.#paint())];
    }
    Object.assign(this, { time, until, playing, poster });
    this.onchange();
    const signal = this.#loading.begin();
    if (this.#video && this.#piece.start <= time && time < (this.#piece.end ?? Infinity)) {
      this.stage.say();
      this.#video.currentTime = time - this.#piece.start + NUDGE;
      return this.play(playing);
    }
    this.#release();
    this.#preparing.abort();
    this.#preparing = new AbortController();
    try {
      await this.stage.during("Preparing the video…", () => this.#load(time, signal));
    } catch {
      if (signal.aborted) return;
      this.play(false);
      paint(this.stage);
      const still = poster ?? `inputs/${input}/background`;
      this.stage.show(await askImage(still, { signal }).catch(() => {}));
    }
  }

  play(playing) {
    this.playing = playing;
    if (playing && this.#video?.ended && !this.#video.seeking) return this.#video.onended();
    // A play that a later pause or seek interrupts is no error.
    if (playing) this.#video?.play().catch(() => {});
    else this.#video?.pause();
    if (playing && this.#video) this.#prepareNext();
    this.onchange();
  }

  /** The input's results have changed, and now reach to `until`. */
  refresh(until) {
    this.until = until;
    this.#tracks?.refresh();
    this.#paint();
  }

  close() {
    this.#loading.abort();
    this.#release();
    this.#tracks = null;
    this.playing = false;
    this.stage.say();
    this.stage.show();
    paint(this.stage);
  }

  /** Have the server get ready for a moment that will be wanted soon. */
  prepare(input, time) {
    this.#ask(input, time, this.#preparing.signal).catch(() => {});
  }

  #ask(input, time, signal) {
    const encode = this.#unplayable.has(input);
    return ask(`inputs/${input}/playback?time=${time}&encode=${encode}`, { signal });
  }

  async #load(time, signal) {
    const piece = await this.#ask(this.#input, time, signal);
    const video = el("video", { playsinline: "", preload: "auto", src: piece.url });
    Object.assign(video, {
      muted: true,
      currentTime: Math.max(time - piece.start, 0) + NUDGE,
      playbackRate: this.#rate,
    });
    this.#follow(video, piece);
    const loaded = await new Promise((done) => {
      video.onloadeddata = () => done(true);
      video.onerror = () => done(false);
    });
    if (signal.aborted) unload(video);
    signal.throwIfAborted();
    if (!loaded) {
      if (this.#giveUpOnCopy()) return this.#load(time, signal);
      throw new Error("This browser cannot play H.264 video.");
    }
    this.#adopt(video, piece);
  }

  #prepareNext() {
    const { end, last } = this.#piece;
    if (end < this.until && !last) this.prepare(this.#input, end);
  }

  /** Ask for this input re-encoded from now on. False if that has been tried. */
  #giveUpOnCopy() {
    return !this.#unplayable.has(this.#input) && Boolean(this.#unplayable.add(this.#input));
  }

  /** Draw for the very frame on screen, whose time may differ from the one asked for. */
  #follow(video, piece) {
    video.requestVideoFrameCallback((_, { mediaTime }) => {
      // A new video may show its first frame on the way to another, which is then not announced.
      const isOnTheWay = !mediaTime && video.currentTime > FIRST_FRAME;
      video.shownTime = isOnTheWay ? undefined : piece.start + mediaTime;
      this.#follow(video, piece);
      if (video !== this.#video) return;
      this.#paint();
      if (this.playing && !video.seeking) this.#reach(video.shownTime ?? this.time);
    });
  }

  #adopt(video, piece) {
    const previous = this.stage.media;
    [this.#video, this.#piece] = [video, piece];
    this.stage.show(video);
    if (previous instanceof HTMLVideoElement) unload(previous);
    video.onended = () => {
      if (piece.last || piece.end >= this.until) this.#end();
      else this.open(this.#input, piece.end, { poster: null });
    };
    video.onerror = () => {
      this.#release();
      if (this.#giveUpOnCopy()) this.open(this.#input, this.time);
      else this.stage.say("The video stopped: this part cannot be played.");
    };
    this.#paint();
    this.play(this.playing);
  }

  /** Stop listening to the video, but leave its last frame in view. */
  #release() {
    if (!this.#video) return;
    this.#video.pause();
    this.#video.onended = this.#video.onerror = null;
    this.#video = null;
  }

  #reach(time) {
    this.time = time;
    if (time >= this.until) this.#end();
    else this.onchange();
  }

  #end() {
    if (!this.playing) return;
    this.time = Math.min(this.#piece.end ?? Infinity, this.until);
    this.play(false);
    this.onend();
  }

  #paint() {
    if (!this.#video) return;
    const objects = this.#tracks.at(this.#video.shownTime ?? this.time);
    paint(this.stage, { objects, chosen: this.chosen });
  }
}

/** Let go of a video's connection, of which a browser allows few. */
function unload(video) {
  video.onerror = null;
  video.removeAttribute("src");
  video.load();
}
