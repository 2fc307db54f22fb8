// Live: the stream with its overlay, and running counts.
import { el } from "../shared/dom.js";
import { length, localClock, plural } from "../shared/format.js";
import { Newest } from "./api.js";
import { $, badge } from "./controls.js";
import { showCounts } from "./counts.js";
import { ownShapes } from "./owners.js";
import { paint } from "./painter.js";
import { followLive } from "./previews.js";
import { Stage } from "./stage.js";

const TRAIL = 4;
const stage = new Stage($("live-stage"));
const following = new Newest();
let trails = new Map();
let logged;

export function enter() {
  trails.clear();
  $("live-log").parentElement.before($("labelling"));
  stage.say("Connecting…");
  badge($("live-state"), "Connecting", "wait");
  return followLive({
    signal: following.begin(),
    show,
    fail: ({ message }) => showProblem(message),
  });
}

export function leave() {
  following.abort();
}

function show({ preview, problem, moving, since, log, outages, unseen, outside, ...totals }) {
  const shapes = ownShapes();
  if (preview) {
    stage.setSize(preview.size);
    stage.show(preview.picture);
    if (JSON.stringify(stage.shapes) !== JSON.stringify(shapes)) stage.showShapes(shapes);
    paint(stage, { objects: withPaths(preview) });
    stage.say();
    stage.root.classList.remove("frozen");
    badge($("live-state"), moving ? "Live: movement" : "Live", "good");
  }
  if (problem) showProblem(problem);
  showCounts($("live-counts"), totals, shapes);
  $("live-since").textContent =
    `Since ${localClock(since).full}. Changing a setting starts the counts again.`;
  const troubles = [
    outages && `${plural(outages, "outage")}: nothing was counted for ${length(unseen)}.`,
    ...outside.map((name) => `${name} is outside the picture, and unused. Mend it in Set up.`),
  ];
  $("live-troubles").replaceChildren(...troubles.filter(Boolean).map((text) => el("li", {}, text)));
  if (logged !== (logged = JSON.stringify(log))) {
    // The date and zone stand above the list; a later day is named.
    const label = (entry) => {
      const [at, first] = [entry.clock, since].map(localClock);
      return at.date === first.date && at.zone === first.zone ? at.time : at.full;
    };
    const item = (entry) =>
      el("li", {}, el("span", { class: "faint number" }, label(entry)), wording(entry));
    $("live-log").replaceChildren(...log.toReversed().map(item));
  }
}

function showProblem(message) {
  stage.say(message);
  stage.root.classList.add("frozen");
  badge($("live-state"), "No picture", "bad");
}

function withPaths({ time, objects }) {
  trails = new Map(
    objects.map(({ id, box: [x1, y1, x2, y2] }) => {
      const recent = (trails.get(id) ?? []).filter((point) => point[2] > time - TRAIL);
      return [id, [...recent, [(x1 + x2) / 2, (y1 + y2) / 2, time]]];
    }),
  );
  return objects.map((object) => ({ ...object, path: trails.get(object.id) }));
}

function wording({ kind, zone, line, heading, duration, object_count, label, labels }) {
  const where = zone ? ` in ${zone}` : "";
  const what = String(label ?? labels ?? "").replace(/[ ,]/g, ", ");
  const named = what && ` (${what})`;
  if (kind === "outage") return `No picture for ${length(duration)}`;
  if (kind === "crossing") return `Crossed ${line}, ${heading}${named}`;
  if (kind === "event_started") return `Movement${where} began${named}`;
  return `Movement${where} ended: ${length(duration)}, ${plural(object_count, "object")}${named}`;
}
