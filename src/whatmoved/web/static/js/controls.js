// The page's own small controls.
import { svg } from "../shared/dom.js";

export const $ = (id) => document.getElementById(id);

export const icon = (name, attributes) =>
  svg("svg", attributes, svg("use", { href: `#i-${name}` }));

export function badge(element, text, tone = "") {
  if (element.textContent !== text) element.textContent = text;
  element.dataset.tone = tone;
}

export function showPlaying(button, playing) {
  const label = playing ? "Pause" : "Play";
  if (button.ariaLabel === label) return;
  button.replaceChildren(icon(label.toLowerCase()));
  button.ariaLabel = label;
  button.title = `${label} (Space)`;
}

/** Give a menu these `[text, value]` pairs. It keeps its choice, and stays open if they are its own. */
export function fillMenu(menu, pairs) {
  const { value, filled } = menu;
  if (filled === (menu.filled = JSON.stringify(pairs))) return;
  menu.replaceChildren(...pairs.map(([text, each]) => new Option(text, each)));
  if (pairs.some(([, each]) => each === value)) menu.value = value;
}

/** Pairs for `fillMenu`: no choice, and then each name. */
export const withAny = (names) => [["Any", ""], ...[...names].map((name) => [name, name])];

/** Have a button do slow work, one press at a time. */
export function whileBusy(button, work) {
  button.addEventListener("click", async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = true;
    await work().finally(() => (button.ariaBusy = null));
  });
}
