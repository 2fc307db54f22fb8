// Changes to one shape, in source pixels. Each returns a new shape.
import { clamp } from "../shared/format.js";
import { midpoint } from "./shapes.js";

export const rectangle = ([x1, y1], [x2, y2]) => [
  [x1, y1],
  [x2, y1],
  [x2, y2],
  [x1, y2],
];

/** Shift the whole shape, or only its point number `only`, as far as the picture allows. */
export function shifted(shape, by, size, only) {
  const moves = (index) => only === undefined || index === only;
  const step = by.map((distance, axis) => {
    const values = shape.points.filter((_, i) => moves(i)).map((point) => point[axis]);
    return clamp(
      distance,
      Math.min(-Math.min(...values), 0),
      Math.max(size[axis] - Math.max(...values), 0),
    );
  });
  return {
    ...shape,
    points: shape.points.map(([x, y], i) => (moves(i) ? [x + step[0], y + step[1]] : [x, y])),
  };
}

export function withPointAfter(shape, index) {
  const { points } = shape;
  const middle = midpoint(points[index], points[(index + 1) % points.length]).map(Math.round);
  return { ...shape, points: points.toSpliced(index + 1, 0, middle) };
}

/** Whether a line has a length, or an area an inside. */
export function isUsable({ kind, points }) {
  const [[x, y], ...rest] = points;
  if (kind === "line") return rest.some((point) => String(point) !== String([x, y]));
  return rest.some(
    (a, i) =>
      rest[i + 1] && (a[0] - x) * (rest[i + 1][1] - y) !== (a[1] - y) * (rest[i + 1][0] - x),
  );
}

export function freeName(kind, shapes) {
  for (let number = 1; ; number++) {
    if (!shapes.some(({ name }) => name === `${kind} ${number}`)) return `${kind} ${number}`;
  }
}

/** A shape in the middle of the picture, for those who draw by keyboard. */
export function starter(kind, size) {
  const at = (...shares) => shares.map((share, axis) => Math.round(share * size[axis]));
  return kind === "line" ? [at(0.5, 0.2), at(0.5, 0.8)] : rectangle(at(0.35, 0.35), at(0.65, 0.65));
}

export function isOutside({ points }, size) {
  const all = (test) => [0, 1].some((axis) => points.every((point) => test(point[axis], axis)));
  return all((value) => value < 0) || all((value, axis) => value > size[axis]);
}

/** How much a shape covers. A line covers nothing. */
export function area({ points }) {
  const cross = ([x, y], i) => x * points.at(i - 1)[1] - y * points.at(i - 1)[0];
  return Math.abs(points.map(cross).reduce((total, each) => total + each)) / 2;
}
