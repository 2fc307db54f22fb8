// Deciding whether a key is meant for the control that has the focus, or for the page.
import { draft } from "./draft.js";

const TYPING = "input:not([type=range], [type=checkbox])";
let [isPointing, wasPointedAt] = [false, false];
addEventListener("pointerdown", () => (isPointing = wasPointedAt = true), { capture: true });
addEventListener("keydown", () => (isPointing = false), { capture: true });
addEventListener("focusin", () => (wasPointedAt = isPointing));

/** A control that was clicked keeps no keys. One reached by Tab keeps those that work it. */
function isFor(control, key) {
  if (control.matches(TYPING)) return true;
  if (wasPointedAt) return false;
  if (control.matches("select")) return !["ArrowLeft", "ArrowRight", " "].includes(key);
  if (control.matches("[type=range]")) return key.startsWith("Arrow");
  const isPressable = "summary, [type=checkbox], button:not([aria-current], #next, #previous)";
  return key === " " && control.matches(isPressable);
}

/** Hand a key to a view, which returns true from `key` or `undo` if it had a use for it. */
export function dispatchKey(event, view) {
  if (event.defaultPrevented || event.altKey) return;
  const { target, key, ctrlKey, metaKey } = event;
  if (!(ctrlKey || metaKey ? shortcut(event, view) : !isFor(target, key) && view.key?.(event)))
    return;
  event.preventDefault();
  if (target.matches("select")) target.blur(); // Firefox's menus act on keys regardless.
}

function shortcut({ key, shiftKey, target }, view) {
  const letter = key.toLowerCase();
  if (letter === "s") {
    if (target.matches(TYPING)) target.blur();
    draft.save();
  } else if (!["z", "y"].includes(letter) || !view.undo || target.matches("[type=text]"))
    return false;
  else if (letter === "y" || shiftKey) draft.redo();
  else view.undo();
  return true;
}
