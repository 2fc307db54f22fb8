// What the server was started on, and which input and moment the user is looking at.
import { ask, sleep } from "./api.js";
import { place, rounded } from "./place.js";

export const session = {
  /** Index into `inputs`. */
  get chosen() {
    return Math.max(this.inputs.indexOf(place.read().input), 0);
  },
  /** Seconds into the chosen input; Set up and Tune share it. */
  time: 0,
  /** What `describe` has learned, by input. */
  facts: [],
};

export const rememberTime = () => place.note({ time: rounded(session.time) || null });

const descriptions = new Map();

/** An input's size, length and rate. A failure is not remembered, so that it is tried again. */
export function describe(index = session.chosen) {
  if (!descriptions.has(index)) {
    descriptions.set(
      index,
      ask(`inputs/${index}`).then((facts) => (session.facts[index] = facts)),
    );
    descriptions.get(index).catch(() => descriptions.delete(index));
  }
  return descriptions.get(index);
}

/** The chosen input's facts. A camera is waited for, while the stage says what keeps it. */
export async function describeOn(stage, signal) {
  for (;;) {
    try {
      return await describe();
    } catch (error) {
      if (!session.live) throw error;
      stage.say(error.message);
      await sleep(1);
    } finally {
      signal.throwIfAborted();
    }
  }
}
