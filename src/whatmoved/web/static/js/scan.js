// Scan: progress, and events as they are found. The scan runs on the server, page or no page.
import { el } from "../shared/dom.js";
import { length, plural } from "../shared/format.js";
import { Gallery } from "../shared/gallery.js";
import { Newest, ask, sleep } from "./api.js";
import { eventCard, pictureOf } from "./cards.js";
import { $ } from "./controls.js";
import { showCounts } from "./counts.js";
import { draft } from "./draft.js";
import { clearNotice } from "./notice.js";
import { paint } from "./painter.js";
import { place } from "./place.js";
import { decoded } from "./previews.js";
import { session } from "./session.js";
import { Stage } from "./stage.js";

const TITLES = {
  ready: "Ready to scan",
  running: "Scanning…",
  done: "Scan finished",
  cancelled: "Scan cancelled",
  failed: "The scan failed",
};
const gallery = new Gallery($("scan-events"), { width: 190, pictureOf, onpick });
const stage = new Stage($("scan-stage"));
const following = new Newest();
let [serial, events, running] = [0, [], false];
let stamp;

export async function enter() {
  const signal = following.begin();
  do {
    stamp = undefined;
    const seen = draft.state.results;
    const scan = await ask(`scan?serial=${serial}&after=${events.length}`, { signal }).finally(
      () => signal.aborted || (stamp = seen),
    );
    const known = scan.serial === serial ? events : [];
    events = [...known, ...scan.events.map(eventCard)];
    [serial, running] = [scan.serial, scan.state === "running"];
    show(scan);
    await showFrame(scan);
    await sleep(0.4);
  } while (running && !signal.aborted);
}

export function leave() {
  following.abort();
  stamp = undefined;
}

function onpick({ key }) {
  place.go({ view: "review", event: key, play: 1, span: null, list: null });
}

async function start(inputs) {
  await draft.settled;
  await ask("scan", { method: "POST", body: { inputs } });
  clearNotice();
  await enter();
}

function show(scan) {
  const [many, ready] = [session.inputs.length > 1, scan.state === "ready"];
  const reviewable = !running && scan.finished > 0;
  $("scan-title").textContent = TITLES[scan.state];
  $("scan-detail").textContent = ready ? plan() : detail(scan, many);
  $("scan-progress").value = scan.progress;
  Object.assign($("scan-one"), { hidden: running || !many, textContent: "Scan this file" });
  const again = ready ? "Start scan" : "Scan again";
  Object.assign($("scan-all"), {
    hidden: running,
    textContent: many ? `Scan all ${session.inputs.length}` : again,
  });
  $("scan-all").classList.toggle("primary", !reviewable);
  $("scan-cancel").hidden = !running;
  $("scan-review").hidden = !reviewable;
  $("scan-problems").replaceChildren(...scan.problems.map((text) => el("li", {}, text)));
  $("scan-keeping").textContent = session.output
    ? `Each scan writes its tables and report in ${session.output}, in place of that input's earlier results there. Any clips or videos among those are made again.`
    : "Results last until you stop whatmoved. To keep them, download the tables in Review, or start with -o DIR.";
  const shapes = ready ? draft.value.shapes : [...scan.shapes, ...draft.value.shapes];
  showCounts($("scan-counts"), ready ? zeroes(shapes) : { ...scan, events: events.length }, shapes);
  gallery.show(
    events,
    ready || running
      ? "Events appear here as they are found."
      : scan.finished
        ? "Nothing moved."
        : "",
  );
}

async function showFrame({ preview, shapes }) {
  const frame = preview && (await decoded(preview));
  stage.root.hidden = !frame;
  if (!frame) return;
  stage.setSize(frame.size);
  stage.show(frame.picture);
  stage.showShapes(shapes);
  paint(stage, frame);
}

function zeroes(shapes) {
  const of = (kind, zero) =>
    shapes.filter((shape) => shape.kind === kind).map(({ name }) => [name, zero]);
  return {
    counts: of("line", { forward: 0, backward: 0 }),
    zones: of("zone", { visits: 0, dwell: 0 }),
    events: 0,
  };
}

function plan() {
  const { method, sensitivity } = draft.value;
  return `Method ${method}, sensitivity ${sensitivity.toFixed(2)}`;
}

function detail({ progress, scanned, elapsed, input, finished }, many) {
  const parts = [`${length(scanned)} of video in ${length(elapsed)}`];
  if (many) parts.unshift(running ? session.inputs[input] : plural(finished, "file"));
  if (running && progress > 0.02 && elapsed > 1)
    parts.push(`about ${length(elapsed * (1 / progress - 1))} left`);
  return parts.join(" · ");
}

// Another tab may start a scan.
draft.addEventListener("state", () => !running && stamp && stamp !== draft.state.results && enter());
$("scan-all").addEventListener("click", () => start(session.inputs.map((_, index) => index)));
$("scan-one").addEventListener("click", () => start([session.chosen]));
$("scan-cancel").addEventListener("click", () => ask("scan", { method: "DELETE" }));
