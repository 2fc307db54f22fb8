// Review: choosing among the events of every scanned input, and playing them.
import { Newest, ask, download } from "./api.js";
import { showCounts } from "./counts.js";
import { $, badge, el, showPlaying } from "./dom.js";
import { shapesOf } from "./draft.js";
import { number, plural, timecode, wallClock } from "./format.js";
import { Gallery } from "./gallery.js";
import { Player } from "./player.js";
import { session } from "./session.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

const LEAD = 0.5;
const stage = new Stage($("review-stage"));
const player = new Player(stage, {
  onchange: showTransport,
  onend: () => $("advance").checked && skip(1),
});
const gallery = new Gallery($("review-events"), { width: 150, onpick: pick });
const timeline = new Timeline($("timeline"), { onpick: chooseNearest, onzoom: zoom });
const loading = new Newest();
let [parts, events, whole] = [[], [], [0, 1]];
let current;

export async function enter() {
  const found = await ask("review", { signal: loading.begin() });
  const wanted = session.wanted ?? current;
  $("review-empty").hidden = found.parts.length > 0;
  $("review-empty").querySelector("p").textContent =
    found.warnings[0] ?? "Scan first, and each event appears here.";
  if (!found.parts.length) return;
  layOut(found.parts);
  showTotals(found);
  current = undefined;
  zoom(whole);
  const again = events.find(({ input, id }) => input === wanted?.input && id === wanted?.id);
  const playing = Boolean(again && session.wanted);
  session.wanted = undefined;
  const event = again ?? gallery.events[0];
  if (event) choose(event, { playing, time: playing ? undefined : event.best_time });
  else choose({ ...parts[0], part: parts[0], id: null }, { playing: false });
}

export function leave() {
  loading.abort();
  player.close();
}

export function key({ key, target }) {
  const onSlider = target.matches("input[type=range]");
  const step = { n: 1, p: -1, ...(!onSlider && { ArrowRight: 1, ArrowLeft: -1 }) }[
    key.length > 1 ? key : key.toLowerCase()
  ];
  if (step) skip(step);
  else if (
    key === " " &&
    !target.matches("a, summary, [type=checkbox], button:not([aria-current], #next, #previous)")
  )
    toggle();
  else return false;
  return true;
}

/** Put the inputs end to end, and give each event its place. */
function layOut(scanned) {
  let end = scanned[0].start;
  parts = scanned.map((part) => {
    const shift = end - part.start;
    end += part.end - part.start;
    return { ...part, shift, shapes: shapesOf(part.settings) };
  });
  whole = [scanned[0].start, Math.max(end, scanned[0].start + 0.001)];
  events = parts.flatMap((part) =>
    part.events.map((event) => ({ ...event, part, at: part.shift + event.start })),
  );
}

function showTotals({ counts, zones, tables, warnings, stale }) {
  const refill = (select, options) => {
    const { value } = select;
    select.replaceChildren(...options);
    if (options.some((option) => option.value === value)) select.value = value;
  };
  showCounts($("review-counts"), { counts, zones }, parts[0].shapes);
  refill(
    $("table"),
    tables.map((name) => new Option(name, name)),
  );
  refill($("filter-zone"), [
    new Option("All", ""),
    ...zones.map(([name]) => new Option(name, name)),
  ]);
  $("review-stale").hidden = !stale;
  $("zone-filter").hidden = !zones.length;
  $("review-warnings").hidden = !warnings.length;
  $("review-warnings").firstChild.textContent = plural(warnings.length, "warning");
  $("review-warnings").lastChild.replaceChildren(...warnings.map((text) => el("li", {}, text)));
}

function zoom(range) {
  timeline.range = range;
  $("zoom-out").hidden = range === whole;
  filter();
}

function filter() {
  const [zone, size, length] = ["zone", "size", "length"].map((name) => $(`filter-${name}`).value);
  const [from, to] = timeline.range;
  const kept = events.filter((event) => {
    const lasts = event.end - event.start;
    const inView = event.at <= to && event.at + lasts >= from;
    return (
      inView &&
      (!zone || event.zone === zone) &&
      event.size >= Number(size) &&
      lasts + 1e-6 >= Number(length)
    );
  });
  gallery.show(kept, events.length ? "No event passes these filters." : "Nothing moved.");
  gallery.select(current);
  timeline.show({ parts, all: events, kept });
  const total = number(events.length);
  badge(
    $("event-count"),
    kept.length === events.length ? total : `${number(kept.length)} of ${total}`,
  );
  showSteps();
}

const leadIn = ({ start, part }) => Math.max(start - LEAD, part.start);

async function choose(event, { playing = true, time } = {}) {
  const { part, input, id } = event;
  const [from, until] = [leadIn(event), Math.min(event.end + LEAD, part.end)];
  const poster = `inputs/${input}/events/${id}/thumbnail`;
  current = event;
  gallery.select(event);
  stage.setSize(part.size);
  stage.showShapes(part.shapes);
  Object.assign($("position"), { min: from, max: until });
  showSteps();
  await player.open(input, time ?? from, { until, playing, poster });
  const next = current === event && neighbour(1);
  if (next) player.prepare(next.input, leadIn(next));
}

function pick(event) {
  choose(event);
  stage.root.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

function chooseNearest(place) {
  const distance = ({ at, start, end }) => Math.max(at - place, place - (at + end - start), 0);
  if (!gallery.events.length) return;
  const event = gallery.events.reduce((best, each) =>
    distance(each) < distance(best) ? each : best,
  );
  const long = event.end - event.start > (timeline.range[1] - timeline.range[0]) / 50;
  choose(event, { time: long && !distance(event) ? place - event.part.shift : undefined });
}

/** The next or previous event that passes the filters, even if the current one does not. */
function neighbour(step) {
  const index = gallery.events.indexOf(current);
  if (index >= 0 || !current) return gallery.events[index + step];
  return step > 0
    ? gallery.events.find(({ at }) => at >= current.at)
    : gallery.events.findLast(({ at }) => at < current.at);
}

function skip(step) {
  if (neighbour(step)) choose(neighbour(step));
}

function toggle() {
  if (!current) return;
  if (!player.playing && player.time >= player.until) choose(current);
  else player.play(!player.playing);
}

function showSteps() {
  $("previous").disabled = !neighbour(-1);
  $("next").disabled = !neighbour(1);
  $("clip").disabled = !current?.id;
}

function showTransport() {
  if (!current) return;
  const { clock, shift } = current.part;
  showPlaying($("play"), player.playing);
  $("position").value = player.time;
  $("clock").value = timecode(player.time, 1);
  $("clock").title = clock ? wallClock(clock, player.time).full : "";
  timeline.cursor = shift + player.time;
}

async function fetchFile(button, path) {
  button.disabled = true;
  await download(path).finally(() => (button.disabled = false));
}

for (const name of ["zone", "size", "length"])
  $(`filter-${name}`).addEventListener("input", filter);
$("zoom-out").addEventListener("click", () => zoom(whole));
$("previous").addEventListener("click", () => skip(-1));
$("next").addEventListener("click", () => skip(1));
$("play").addEventListener("click", toggle);
stage.picture.addEventListener("click", toggle);
$("position").addEventListener("input", ({ target }) =>
  player.open(current.input, target.valueAsNumber, { playing: false }),
);
$("speed").addEventListener("change", ({ target }) => (player.rate = Number(target.value)));
$("clip").addEventListener("click", () =>
  fetchFile($("clip"), `inputs/${current.input}/events/${current.id}/clip`),
);
$("table-download").addEventListener("click", () =>
  fetchFile($("table-download"), `tables/${$("table").value}`),
);
$("why").addEventListener("click", () => {
  Object.assign(session, { chosen: current.input, time: Math.max(player.time - 1, 0) });
  location.hash = "tune";
});
showPlaying($("play"), false);
