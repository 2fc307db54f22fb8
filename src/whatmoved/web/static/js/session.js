// What the server was started on, and which input and moment the user is looking at.
import { ask } from "./api.js";

export const session = {
  /** Index into `inputs`. */
  chosen: 0,
  /** Seconds into the chosen input; Set up and Tune share it. */
  time: 0,
};

const descriptions = new Map();

/** An input's size, length and rate. A failure is not remembered, so that it is tried again. */
export function describe(index = session.chosen) {
  if (!descriptions.has(index)) {
    descriptions.set(index, ask(`inputs/${index}`));
    descriptions.get(index).catch(() => descriptions.delete(index));
  }
  return descriptions.get(index);
}
