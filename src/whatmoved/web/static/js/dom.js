// Building elements. Strings always become text, never markup.

export const $ = (id) => document.getElementById(id);

export const el = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name, attributes) =>
  svg("svg", attributes, svg("use", { href: `#i-${name}` }));

export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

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

/** A cleared drawing context that is sharp on any screen and measured in CSS pixels. */
export function freshContext(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = `500 11px ${getComputedStyle(canvas).fontFamily}`;
  return context;
}

function fill(element, attributes = {}, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child != null && child !== false));
  return element;
}
