// Masks, boxes and paths, painted over a stage's picture.
import { freshContext } from "../shared/dom.js";

const COLOURS = [
  "#00e676",
  "#ffd600",
  "#40d6ff",
  "#ff6eab",
  "#ffa040",
  "#c896ff",
  "#c8ff3c",
  "#64ffdc",
];
const INK = "#0e1319";
const MOST_LABELS = 16;

/**
 * `objects` are `{ id, box, label, path }` in source pixels, and all but one that is `chosen` are
 * dim. `mask` is an image that is clear where nothing moved, and `smallest` the side of a square
 * to show for scale.
 */
export function paint(stage, { objects = [], chosen, mask, smallest } = {}) {
  const context = freshContext(stage.canvas);
  const { scale } = stage;
  const onScreen = (values) => values.map((value, index) => value * scale[index % 2]);
  const [width, height] = onScreen(stage.size);
  context.lineJoin = context.lineCap = "round";
  if (mask) {
    context.drawImage(mask, 0, 0, width, height);
    context.globalCompositeOperation = "source-in";
    context.fillStyle = "#ff2fb070";
    context.fillRect(0, 0, width, height);
    context.globalCompositeOperation = "source-over";
  }
  for (const { id, box, label, path = [] } of objects) {
    context.globalAlpha = chosen === undefined || id === chosen ? 1 : 0.3;
    const [x1, y1, x2, y2] = onScreen(box);
    const colour = COLOURS[id % COLOURS.length];
    context.beginPath();
    for (const [x, y] of path) context.lineTo(...onScreen([x, y]));
    context.rect(x1, y1, x2 - x1, y2 - y1);
    stroke(context, colour);
    if (objects.length <= MOST_LABELS && width > 480)
      tag(context, label ? `${id} ${label}` : String(id), x1 - 1, Math.max(y1, 16), colour);
  }
  if (smallest) {
    context.beginPath();
    const [across, down] = onScreen([smallest, smallest]);
    context.rect(10, height - 10 - down, across, down);
    context.setLineDash([2, 4]);
    stroke(context, "#fff");
  }
}

function stroke(context, colour) {
  for (const [strokeStyle, lineWidth] of [
    ["#0006", 4],
    [colour, 2],
  ]) {
    Object.assign(context, { strokeStyle, lineWidth }).stroke();
  }
}

function tag(context, text, x, bottom, colour) {
  context.fillStyle = colour;
  context.fillRect(x, bottom - 16, context.measureText(text).width + 8, 16);
  context.fillStyle = INK;
  context.fillText(text, x + 4, bottom - 4);
}
