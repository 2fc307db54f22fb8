// Crossings by line, and visits by zone.
import { el } from "../shared/dom.js";
import { length, number } from "../shared/format.js";
import { icon } from "./controls.js";
import { forwardOf } from "./shapes.js";

const NOTE = "Draw a line in Set up to count what crosses it.";

/**
 * `counts`, `zones` and the names of `directions` are `[name, value]` pairs. `touched` counts the
 * objects at a search's box, since one that only brushes it makes no visit.
 */
export function showCounts(root, totals, shapes, note = NOTE) {
  const { counts, zones, directions, events, touched } = totals;
  const text = JSON.stringify([counts, zones, directions, events, touched, shapes]);
  if (root.shown === text) return;
  root.shown = text;
  const lines = counts.map(([name, { forward, backward }]) => {
    const line = shapes.find((shape) => shape.kind === "line" && shape.name === name);
    const [x, y] = line ? forwardOf(line.points) : [1, 0];
    const angle = Math.atan2(y, x);
    const ways = new Map(directions).get(name) ?? ["forward", "back"];
    return row(
      "line",
      name,
      figure(forward, ways[0], angle),
      figure(backward, ways[1], angle + Math.PI),
    );
  });
  const visited = zones.map(([name, { visits, dwell }]) =>
    row(
      "zone",
      name,
      touched > visits && figure(touched, "touched"),
      figure(visits, `${visits === 1 ? "visit" : "visits"}, ${length(dwell)} inside`),
    ),
  );
  const all = events === undefined ? [] : [row("play", "Events", figure(events, ""))];
  root.replaceChildren(...lines, ...visited, ...all);
  if (!root.children.length) root.append(el("p.faint", {}, note));
}

function row(kind, name, ...figures) {
  const mark = icon(kind, { class: kind === "play" ? "faint" : kind });
  return el(
    "div",
    { "data-name": name },
    mark,
    el("span", { class: "name", title: name }, name),
    el("span.figures", {}, figures),
  );
}

function figure(value, word, angle) {
  const arrow = angle !== undefined && icon("arrow");
  if (arrow) arrow.style.rotate = `${angle}rad`;
  return el(
    "span",
    { class: "figure" },
    arrow,
    el("b", {}, number(value)),
    word && el("span.faint", { title: word }, word),
  );
}
