// A table of figures.
import { el } from "./dom.js";
import { number } from "./format.js";

/** The first `names` columns hold text, and the rest figures. */
export function table({ header, rows, names = 1 }) {
  const row = (tag, cells) =>
    el("tr", {}, cells.map((cell, column) =>
      el(column < names ? `${tag}.name` : tag, {}, typeof cell === "number" ? number(cell) : cell)));
  return el("div.table", {}, el("table", {}, row("th", header), rows.map((cells) => row("td", cells))));
}
