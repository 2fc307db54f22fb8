// Review's counts, tables and warnings: those of the scans, or of a search.
import { el } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { table } from "../shared/table.js";
import { ask } from "./api.js";
import { $ } from "./controls.js";
import { showCounts } from "./counts.js";

export function showTotals(overview, parts, search) {
  const { answer = { counts: [], zones: [] }, shape } = search || { answer: overview };
  const shapes = shape ? [shape] : parts.flatMap((part) => part.shapes);
  const { counts, zones, directions } = answer;
  const note = "Draw a line to count what crossed it.";
  const touched = shape && search.matches.length;
  showCounts($("review-counts"), { counts, zones, directions, touched }, shapes, note);
  $("review-stale").hidden = !overview.stale;
  const { problems = [], gaps = [], warnings = [] } = search?.answer ?? {};
  const kinds = [
    [overview.failures, (n) => `${plural(n, "input")} could not be scanned`],
    [problems, (n) => `${plural(n, "input")} could not be searched`],
    [gaps, (n) => `${plural(n, "span")} not scanned`],
    [[...warnings, ...overview.warnings], (n) => plural(n, "warning")],
  ].filter(([lines]) => lines.length);
  const [summary, list] = $("review-warnings").children;
  $("review-warnings").hidden = !kinds.length;
  summary.textContent = kinds.map(([lines, words]) => words(lines.length)).join(", ");
  list.replaceChildren(...kinds.flatMap(([lines]) => lines.map((text) => el("li", {}, text))));
}

/** The tables of a search's `question` or, without one, of the whole scans. */
export async function showTables(question) {
  const tables = await ask("search/tables", { method: "POST", body: question || {} });
  const none = el("p.faint", {}, "Lines, zones and animal studies have tables. Draw a line or a box.");
  $("tables-title").textContent = question ? "Tables of this search" : "Tables";
  $("table-list").replaceChildren(...(tables.length ? tables.map(table) : [none]));
  $("tables").showModal();
}
