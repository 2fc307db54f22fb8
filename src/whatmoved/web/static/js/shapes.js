// Lines, zones and ignored areas as SVG, in screen pixels so that strokes keep their weight.
import { svg } from "../shared/dom.js";
import { clamp } from "../shared/format.js";

const ARROW = 30;
const ruler = document.createElement("canvas").getContext("2d");

/** The unit vector along which a crossing of a line counts as forward. */
export function forwardOf([[x1, y1], [x2, y2]]) {
  const length = Math.hypot(x2 - x1, y2 - y1) || 1;
  return [(y2 - y1) / length, (x1 - x2) / length];
}

export const midpoint = ([x1, y1], [x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];

export function drawShape(shape, stage, { handles = false, open = false } = {}) {
  const [across, down] = stage.scale;
  const screenSize = [stage.size[0] * across, stage.size[1] * down];
  const points = shape.points.map(([x, y]) => [x * across, y * down]);
  const isLine = shape.kind === "line";
  const outline = `M${points.join("L")}${isLine || open ? "" : "Z"}`;
  const drawn = isLine ? outline + arrow(points, screenSize[0]) : outline;
  return svg(
    "g",
    { class: `shape ${shape.kind}` },
    svg("path", { class: "body", d: outline }),
    svg("path", { class: "halo", d: drawn }),
    svg("path", { class: "outline", d: drawn }),
    label(shape.name, points, screenSize, isLine),
    ...(handles ? drawHandles(points, !isLine && !open) : []),
  );
}

function arrow(points, pictureWidth) {
  const [[x, y], [dx, dy]] = [midpoint(...points), forwardOf(points)];
  const length = Math.min(ARROW, pictureWidth / 18);
  const at = (along, across) => [x + dx * along - dy * across, y + dy * along + dx * across];
  const head = length / 4;
  return `M${x},${y}L${at(length, 0)}M${at(length - head, head)}L${at(length, 0)}L${at(length - head, -head)}`;
}

/** The name on a plate by the topmost point: inside the picture, and clear of a line's arrow. */
function label(name, points, [right, bottom], isLine) {
  if (!name) return null;
  const [topX, topY] = points.reduce((top, point) =>
    point[1] + point[0] / 9 < top[1] + top[0] / 9 ? point : top,
  );
  const size = right < 480 ? 10 : 12;
  ruler.font = `600 ${size}px ${getComputedStyle(document.body).fontFamily}`;
  const [width, height] = [ruler.measureText(name).width + size, size * 1.6];
  const [[midX, midY], [dx, dy]] = [midpoint(...points), forwardOf(points)];
  const hidesArrow = ([x, y]) =>
    [0.2, 0.6, 1].some((along) => {
      const [arrowX, arrowY] = [midX + dx * along * ARROW, midY + dy * along * ARROW];
      return x - 8 < arrowX && arrowX < x + width + 8 && y - 6 < arrowY && arrowY < y + height + 6;
    });
  const [above, below, far] = [topY - height - 7, topY + 8, ARROW + 8];
  const spots = [above < 0 ? below : above, below, below + far, above - far].map((top) => [
    clamp(topX - 1, 0, Math.max(right - width, 0)),
    clamp(top, 0, bottom - height),
  ]);
  const [x, y] = spots.find((spot) => !isLine || !hidesArrow(spot)) ?? spots[0];
  const text = svg("text", { x: x + size / 2, y: y + size * 1.15, "font-size": size }, name);
  return svg("g", { class: "label" }, svg("rect", { x, y, width, height, rx: 5 }), text);
}

function drawHandles(points, between) {
  const reach = matchMedia("(pointer: coarse)").matches ? 20 : 11;
  const handle = ([cx, cy], r, attributes) =>
    svg(
      "g",
      { tabindex: 0, role: "button", ...attributes },
      svg("circle", { class: "reach", cx, cy, r: reach }),
      svg("circle", { class: "handle", cx, cy, r }),
    );
  const middles = points.flatMap((point, i) => {
    const next = points[(i + 1) % points.length];
    if (!between || Math.hypot(next[0] - point[0], next[1] - point[1]) < 4 * reach) return [];
    const attributes = {
      class: "between",
      "data-after": i,
      "aria-label": `Add a point after ${i + 1}`,
    };
    return handle(midpoint(point, next), 4, attributes);
  });
  const corners = points.map((point, i) =>
    handle(point, 5.5, { "data-point": i, "aria-label": `Point ${i + 1}` }),
  );
  return [...corners, ...middles];
}
