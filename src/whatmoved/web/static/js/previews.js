// Analysed frames from the server: a picture with its objects, and perhaps mask and background.
import { PATIENCE, ask, decodeImage, sleep } from "./api.js";

export async function decoded(preview) {
  const names = ["picture", "mask", "background"].filter((name) => preview[name]);
  const images = await Promise.all(names.map((name) => decodeImage(preview[name])));
  return { ...preview, ...Object.fromEntries(names.map((name, i) => [name, images[i]])) };
}

/** Hand each new state of the live stream to `show` until `signal` aborts; never falls behind. */
export async function followLive({ inside = false, signal, show, fail }) {
  for (let after = -1; !signal.aborted;) {
    try {
      const state = await ask(`live?after=${after}&inside=${inside}`, { signal, timeout: PATIENCE });
      const preview = state.preview && (await decoded(state.preview));
      signal.throwIfAborted();
      after = state.serial;
      show({ ...state, preview });
      // Frames come only as fast as they are shown, so a hidden tab costs nothing.
      await new Promise(requestAnimationFrame);
    } catch (error) {
      if (signal.aborted) return;
      fail(error);
      after = -1;
      await sleep(2);
    }
  }
}
