// Review: choosing among the events of every scanned input, and playing any time.
import { el } from "../shared/dom.js";
import { clamp, number, plural } from "../shared/format.js";
import { Gallery } from "../shared/gallery.js";
import { Timeline, endToEnd } from "../shared/timeline.js";
import { Newest, ask, download } from "./api.js";
import { eventCard, pictureOf } from "./cards.js";
import { $, badge, fillMenu } from "./controls.js";
import { showCounts } from "./counts.js";
import { draft } from "./draft.js";
import { place, rounded } from "./place.js";
import { session } from "./session.js";
import { Transport, stage } from "./transport.js";

const LEAD = 0.5;
const transport = new Transport({ onmove, onend });
const gallery = new Gallery($("review-events"), { width: 150, pictureOf, onpick: pick });
const timeline = new Timeline($("timeline"), { onpick: playAt, onspan: zoom });
const loading = new Newest();
const files = new Map();
let [parts, events] = [[], []];
/** The chosen event, the span zoomed in on, and the state of the server that is shown. */
let current, span, stamp;

const stampNow = () => `${draft.state.revision} ${draft.state.results}`;
const placeOf = ({ part, start }) => part.shift + start;
const leadIn = ({ start }) => Math.max(start - LEAD, 0);

export function enter() {
  const noted = place.read().span?.split(",").map(Number);
  span = noted?.[1] > noted?.[0] ? noted : undefined;
  current = undefined;
  return load();
}

export function leave() {
  loading.abort();
  stamp = undefined;
  transport.close();
}

export function key({ key }) {
  const step = { n: 1, p: -1, arrowright: 1, arrowleft: -1 }[key.toLowerCase()];
  if (step) skip(step);
  else if (key === " ") transport.toggle();
  else return false;
  return true;
}

async function load() {
  const [signal, seen] = [loading.begin(), stampNow()];
  stamp = undefined;
  const found = await ask("review", { signal }).finally(() => signal.aborted || (stamp = seen));
  $("review-empty").hidden = found.parts.length > 0;
  $("review-empty").querySelector("p").textContent =
    found.failures[0] ?? found.warnings[0] ?? "Scan first, and each event appears here.";
  if (!found.parts.length) return;
  parts = endToEnd(found.parts.map((part) => ({ ...part, name: session.inputs[part.input] })));
  events = parts.flatMap((part) => part.events.map((event) => ({ ...eventCard(event), part })));
  current = events.find(({ key }) => key === current?.key);
  showTotals(found);
  zoom(span);
  const part = parts.find(({ input }) => input === transport.part?.input);
  if (part) transport.update(part);
  else resume();
  await Promise.all(parts.filter(({ joined }) => joined).map(showFiles));
}

/** Go back to where the address says, or else to the first event. */
function resume() {
  const { event, video, at, play } = place.read();
  const noted = events.find(({ key }) => key === event);
  const part = parts.find(({ name }) => name === video) ?? parts[0];
  const first = noted ?? gallery.items[0];
  place.note({ play: null });
  if (play && noted) choose(noted);
  else if (Number(at) >= 0) {
    select(noted);
    transport.open(part, Math.min(at, part.length), { playing: false, poster: noted?.picture });
  } else if (first) choose(first, { playing: false, time: first.best_time });
  else transport.open(part, part.start, { playing: false });
}

async function showFiles(part) {
  if (!files.has(part.input)) files.set(part.input, ask(`inputs/${part.input}/files`));
  part.files = await files.get(part.input);
  zoom(span);
}

function showTotals({ counts, zones, tables, warnings, failures, stale }) {
  const shapes = parts.flatMap((part) => part.shapes);
  showCounts($("review-counts"), { counts, zones }, shapes);
  fillMenu(
    $("table"),
    tables.map((name) => [name, name]),
  );
  fillMenu($("filter-zone"), [["All", ""], ...zones.map(([name]) => [name, name])]);
  $("review-stale").hidden = !stale;
  $("zone-filter").hidden = !zones.length;
  const [summary, list] = $("review-warnings").children;
  $("review-warnings").hidden = !warnings.length && !failures.length;
  summary.textContent = [
    failures.length && `${plural(failures.length, "input")} could not be scanned`,
    warnings.length && plural(warnings.length, "warning"),
  ]
    .filter(Boolean)
    .join(", ");
  list.replaceChildren(...[...failures, ...warnings].map((text) => el("li", {}, text)));
}

function zoom(range) {
  if (!stamp) return;
  span = range;
  const { shift, length } = parts.at(-1);
  transport.range = timeline.range = span ?? [0, Math.max(shift + length, 0.001)];
  place.note({ span: span?.map(rounded).join() });
  $("zoom-out").hidden = !span;
  filter();
}

function filter() {
  const [zone, size, length] = ["zone", "size", "length"].map((name) => $(`filter-${name}`).value);
  const [from, to] = timeline.range;
  const kept = events.filter((event) => {
    const [at, lasts] = [placeOf(event), event.end - event.start];
    return (
      at <= to &&
      at + lasts >= from &&
      (!zone || event.zone === zone) &&
      event.size >= Number(size) &&
      lasts + 1e-6 >= Number(length)
    );
  });
  const nothing = draft.state.results.includes("running") ? "Nothing yet." : "Nothing moved.";
  gallery.show(kept, events.length ? "No event passes these filters." : nothing);
  timeline.show({ parts, all: events, kept });
  const total = number(events.length);
  badge(
    $("event-count"),
    kept.length === events.length ? total : `${number(kept.length)} of ${total}`,
  );
  showSteps();
}

function select(item) {
  current = item;
  gallery.select(item);
  place.note({ event: item?.key });
  showSteps();
}

async function choose(item, { playing = true, time = leadIn(item) } = {}) {
  select(item);
  await transport.open(item.part, time, { playing, poster: item.picture });
  const next = current === item && neighbour(1);
  if (next) transport.player.prepare(next.input, leadIn(next));
}

function pick(item) {
  choose(item);
  stage.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

/** Play from a place. An event too short to aim within is played from its start. */
function playAt(at, reach) {
  const distance = (item) => Math.max(placeOf(item) - at, at - item.part.shift - item.end, 0);
  const [near] = gallery.items
    .filter((item) => distance(item) <= reach)
    .sort((a, b) => distance(a) - distance(b));
  if (near && (distance(near) || near.end - near.start < 3 * reach)) return choose(near);
  const part = parts.find(({ shift, length }) => at < shift + length) ?? parts.at(-1);
  select(near);
  transport.open(part, clamp(at - part.shift, 0, part.length));
}

/** The next or previous event that passes the filters, from the chosen one or else from here. */
function neighbour(step) {
  const { items } = gallery;
  const index = items.indexOf(current);
  const here = (transport.part?.shift ?? 0) + transport.player.time;
  const isAway = index < 0 || Math.abs(here - nearestIn(current, here)) > LEAD + 1;
  if (!isAway) return items[index + step];
  return step > 0
    ? items.find((item) => placeOf(item) > here)
    : items.findLast((item) => placeOf(item) < here);
}

const nearestIn = (item, at) => clamp(at, placeOf(item), item.part.shift + item.end);

function skip(step) {
  if (neighbour(step)) choose(neighbour(step));
}

function onmove(at) {
  timeline.cursor = at;
  showSteps();
  const { player } = transport;
  if (!(player.playing && $("advance").checked)) return;
  if (current && at - nearestIn(current, at) < LEAD) return;
  if (neighbour(1)) skip(1);
  else player.play(false);
}

function onend() {
  const next = parts[parts.indexOf(transport.part) + 1];
  if ($("advance").checked) skip(1);
  else if (next) transport.open(next, 0);
}

function showSteps() {
  $("previous").disabled = !neighbour(-1);
  $("next").disabled = !neighbour(1);
  $("clip").disabled = !current;
}

async function fetchFile(button, path) {
  if (button.ariaBusy) return;
  button.ariaBusy = true;
  await download(path).finally(() => (button.ariaBusy = null));
}

draft.addEventListener("state", () => stamp && stamp !== stampNow() && load());
for (const name of ["zone", "size", "length"])
  $(`filter-${name}`).addEventListener("input", filter);
$("zoom-out").addEventListener("click", () => zoom());
$("previous").addEventListener("click", () => skip(-1));
$("next").addEventListener("click", () => skip(1));
stage.picture.addEventListener("click", () => transport.toggle());
$("clip").addEventListener("click", () => fetchFile($("clip"), current.clip));
$("table-download").addEventListener("click", () =>
  fetchFile($("table-download"), `tables/${$("table").value}`),
);
