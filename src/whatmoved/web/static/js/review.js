// Review: choosing among the events or the objects of every scanned input, and playing any time.
import { clamp, number } from "../shared/format.js";
import { Gallery } from "../shared/gallery.js";
import { Timeline, endToEnd } from "../shared/timeline.js";
import { Newest, ask, download } from "./api.js";
import { eventCard, pictureOf } from "./cards.js";
import { $, badge, fillMenu, whileBusy } from "./controls.js";
import { draft } from "./draft.js";
import { offerEventFilters, passesEventFilters } from "./eventfilters.js";
import { complain } from "./notice.js";
import { place, rounded } from "./place.js";
import { Search } from "./search.js";
import { session } from "./session.js";
import { showTables, showTotals } from "./totals.js";
import { Transport, stage } from "./transport.js";

const TOOL_KEYS = { b: "zone", l: "line" };
const EXPORTS = { table: "a table (CSV)", gallery: "a gallery (ZIP)", clips: "with clips (ZIP)" };
const CROPS = { width: 116, shape: 4 / 3, lines: 2 };
const transport = new Transport({ onmove, onend });
const search = new Search(stage, { onask: () => list("objects"), onclick: () => transport.toggle() });
const galleries = {
  events: new Gallery($("review-events"), { width: 150, pictureOf, onpick: pick }),
  objects: new Gallery($("review-objects"), { ...CROPS, pictureOf, onpick: pick }),
};
const timeline = new Timeline($("timeline"), { onpick: playAt, onspan: zoom });
const loading = new Newest();
const files = new Map();
let [parts, events, gallery] = [[], [], galleries.events];
/** The scans' overview, the chosen finding, the span zoomed in on, and the server's state shown. */
let overview, current, span, stamp;

const stampNow = () => `${draft.state.revision} ${draft.state.results}`;
const isSearching = () => gallery === galleries.objects;
const findings = () => (isSearching() ? search.matches : events);
const placeOf = ({ part, start }) => part.shift + start;
const leadIn = ({ start, lead }) => Math.max(start - lead, 0);
const posterOf = (item) => (isSearching() ? null : item?.picture);

export function enter() {
  const noted = place.read().span?.split(",").map(Number);
  span = noted?.[1] > noted?.[0] ? noted : undefined;
  current = undefined;
  return load();
}

export function leave() {
  loading.abort();
  search.stop();
  stamp = undefined;
  transport.close();
  $("tables").close();
}

export function key(event) {
  if ($("tables").open || !parts.length) return false;
  const step = { n: 1, p: -1, arrowright: 1, arrowleft: -1 }[event.key.toLowerCase()];
  if (step) skip(step);
  else if (event.key === " ") transport.toggle();
  else return search.editor.takeKey(event, TOOL_KEYS);
  return true;
}

async function load() {
  const [signal, seen] = [loading.begin(), stampNow()];
  stamp = undefined;
  overview = await ask("review", { signal }).finally(() => signal.aborted || (stamp = seen));
  $("review-empty").hidden = overview.parts.length > 0;
  $("review-empty").querySelector("p").textContent =
    overview.failures[0] ?? overview.warnings[0] ?? "Scan first, and each event appears here.";
  parts = endToEnd(overview.parts.map((part) => ({ ...part, name: session.inputs[part.input] })));
  if (!parts.length) return;
  events = parts.flatMap((part) => part.events.map((event) => ({ ...eventCard(event), part })));
  offerEventFilters(events, overview);
  search.offer(parts, overview);
  setRange();
  const part = parts.find(({ input }) => input === transport.part?.input);
  if (part) transport.update(part);
  // A newer question may overtake this one, and the player must open all the same.
  await list(place.read().list).catch(complain);
  signal.throwIfAborted();
  if (!part) resume();
  await Promise.all(parts.filter(({ joined }) => joined).map(showFiles));
}

/** Show the "objects" that the search finds, or else the events. */
async function list(name) {
  name = name === "objects" ? name : "events";
  gallery = galleries[name];
  place.note({ list: isSearching() && name });
  for (const tab of document.querySelectorAll("[data-list]")) tab.ariaPressed = tab.dataset.list === name;
  for (const each of document.querySelectorAll("[data-in]")) each.hidden = each.dataset.in !== name;
  search.isShown = isSearching();
  if (isSearching()) {
    gallery.root.ariaBusy = true;
    await search.run();
    galleries.objects.root.ariaBusy = false;
  }
  current = findings().find(({ key }) => key === current?.key);
  showTotals(overview, parts, isSearching() && search);
  filter();
}

/** Go back to where the address says, or else to the first finding. */
function resume() {
  const { event, video, at, play } = place.read();
  const noted = findings().find(({ key }) => key === event);
  const part = parts.find(({ name }) => name === video) ?? parts[0];
  const first = noted ?? gallery.items[0];
  place.note({ play: null });
  if (play && noted) choose(noted);
  else if (Number(at) >= 0) {
    select(noted);
    const options = { playing: false, poster: posterOf(noted), chosen: noted?.track };
    transport.open(part, Math.min(at, part.length), options);
  } else if (first) choose(first, { playing: false, time: first.best_time });
  else transport.open(part, part.start, { playing: false });
}

async function showFiles(part) {
  if (!files.has(part.input)) files.set(part.input, ask(`inputs/${part.input}/files`));
  part.files = await files.get(part.input);
  zoom(span);
}

function zoom(range) {
  if (!stamp) return;
  span = range;
  setRange();
  filter();
}

function setRange() {
  const { shift, length } = parts.at(-1);
  transport.range = timeline.range = span ?? [0, Math.max(shift + length, 0.001)];
  place.note({ span: span?.map(rounded).join() });
  $("zoom-out").hidden = !span;
}

function filter() {
  const [all, [from, to]] = [findings(), timeline.range];
  const inSpan = all.filter((each) => placeOf(each) <= to && each.part.shift + each.end >= from);
  const kept = isSearching() ? inSpan : inSpan.filter(passesEventFilters());
  gallery.show(kept, emptyNote(all));
  timeline.show({ parts: isSearching() ? search.parts : parts, all, kept });
  const total = number(all.length);
  const count = kept.length === all.length ? total : `${number(kept.length)} of ${total}`;
  badge($("found-count"), isSearching() && search.problem ? "" : count);
  const exports = isSearching()
    ? Object.entries(EXPORTS).map(([kind, text]) => [`All ${total}: ${text}`, kind])
    : overview.tables.map((name) => [`${name}.csv`, name]);
  fillMenu($("export"), exports);
  $("download").disabled = isSearching() ? !all.length : !exports.length;
  showSteps();
}

function emptyNote(all) {
  if (isSearching()) return search.problem ?? `No object matches${all.length ? " in this span" : ""}.`;
  if (all.length) return "No event passes these filters.";
  return draft.state.results.includes("running") ? "Nothing yet." : "Nothing moved.";
}

function select(item) {
  current = item;
  gallery.select(item);
  place.note({ event: item?.key });
  showSteps();
}

async function choose(item, { playing = true, time = leadIn(item) } = {}) {
  select(item);
  await transport.open(item.part, time, { playing, poster: posterOf(item), chosen: item.track });
  const next = current === item && neighbour(1);
  if (next) transport.player.prepare(next.input, leadIn(next));
}

function pick(item) {
  choose(item);
  stage.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

/** Play from a place. A finding too short to aim within is played from its start. */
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

/** The next or previous finding that passes the filters, from the chosen one or else from here. */
function neighbour(step) {
  const { items } = gallery;
  const index = items.indexOf(current);
  const here = (transport.part?.shift ?? 0) + transport.player.time;
  const isAway = index < 0 || Math.abs(here - nearestIn(current, here)) > current.lead + 1;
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
  search.inView = transport.part.input;
  showSteps();
  const { player } = transport;
  if (!(player.playing && $("advance").checked)) return;
  if (current && at - nearestIn(current, at) < current.lead) return;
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

draft.addEventListener("state", () => stamp && stamp !== stampNow() && load());
for (const tab of document.querySelectorAll("[data-list]"))
  tab.addEventListener("click", () => list(tab.dataset.list));
$("event-filters").addEventListener("input", filter);
$("zoom-out").addEventListener("click", () => zoom());
$("previous").addEventListener("click", () => skip(-1));
$("next").addEventListener("click", () => skip(1));
whileBusy($("clip"), () => download(current.clip));
whileBusy($("show-tables"), () => showTables(isSearching() && search.question));
whileBusy($("download"), () =>
  isSearching() ? search.export($("export").value) : download(`tables/${$("export").value}`),
);
