// Tune: the detector's settings, and what it makes of a stretch with them.
import { plural, timecode } from "../shared/format.js";
import { Newest, askLines } from "./api.js";
import { $, badge, showPlaying } from "./controls.js";
import { draft } from "./draft.js";
import { complain } from "./notice.js";
import { ownShapes } from "./owners.js";
import { paint } from "./painter.js";
import { decoded, followLive } from "./previews.js";
import { describeOn, rememberTime, session } from "./session.js";
import { Stage } from "./stage.js";

const METHODS = {
  auto: "auto (recommended)",
  single: "single: one Gaussian",
  gmm: "gmm: Stauffer-Grimson",
  adaptive: "adaptive: as in MOG2",
  morph: "morph: gmm, filtered",
  contour: "contour: with edges",
};
const stages = ["stage", "mask", "background"].map((name) => new Stage($(`tune-${name}`)));
const [stage, maskStage, backgroundStage] = stages;
const running = new Newest();
let input, shown, timer;
let previews = [];
let playing = true;
let complete = false;

export async function enter() {
  const signal = running.begin();
  $("tune").querySelector("aside").append($("saving"));
  $("method").replaceChildren(
    ...session.methods.map((name) => new Option(METHODS[name] ?? name, name)),
  );
  show({});
  showSettings();
  await stage.during("Opening…", async () => (input = await describeOn(stage, signal)));
  showSettings();
  for (const each of stages) each.setSize(input.size);
  $("min-size").placeholder = `${Math.round(input.smallest)} (auto)`;
  Object.assign($("tune-start"), {
    max: Math.max((input.duration ?? 0) - 1, 0),
    value: session.time,
  });
  if (!session.live) return analyse();
  const showLive = ({ preview, problem }) => {
    stage.say(problem);
    if (preview) show(preview);
  };
  return followLive({
    inside: true,
    signal,
    show: showLive,
    fail: ({ message }) => stage.say(message),
  });
}

export function leave() {
  running.abort();
  clearTimeout(timer);
}

export const undo = () => draft.undo();

export function key({ key }) {
  if (key !== " ") return false;
  play(!playing);
  return true;
}

async function analyse() {
  const signal = running.begin();
  const start = $("tune-start").valueAsNumber;
  const body = { start, length: Number($("tune-length").value) };
  const found = [];
  $("tune-start-value").value = timecode(start, 1);
  badge($("tune-state"), "Analysing…", "wait");
  stage.root.ariaBusy = true;
  stage.say(shown.picture ? "" : "Analysing…");
  try {
    await draft.settled;
    for await (const line of askLines(`inputs/${session.chosen}/stretch`, {
      method: "POST",
      body,
      signal,
    })) {
      const preview = await decoded(line);
      signal.throwIfAborted();
      found.push({ background: found.at(-1)?.background, ...preview });
      arrive(found);
    }
  } catch (error) {
    if (signal.aborted) return;
    badge($("tune-state"), "Failed", "bad");
    return stage.say(error.message);
  }
  complete = true;
  if (previews !== found) arrive(found, true);
  const ids = new Set(found.flatMap(({ objects }) => objects.map(({ id }) => id)));
  badge($("tune-state"), plural(ids.size, "object"), "good");
}

/** Show a new stretch as it comes in. While paused, wait for the frame in view, to compare like with like. */
function arrive(found, now = false) {
  const wanted = playing ? 0 : $("tune-frame").valueAsNumber;
  if (previews !== found && found.length <= wanted && !now) return;
  $("tune-frame").max = found.length - 1;
  if (previews === found) return;
  [previews, complete] = [found, now];
  stage.root.ariaBusy = false;
  stage.say();
  step(Math.min(wanted, found.length - 1));
}

function step(index) {
  clearTimeout(timer);
  showPlaying($("tune-play"), playing);
  if (!previews[index]) return;
  $("tune-frame").value = index;
  $("tune-clock").value = timecode(previews[index].time, 1);
  show(previews[index]);
  if (!playing) return;
  const next = previews[index + 1];
  const onward = () => step(previews[index + 1] ? index + 1 : complete ? 0 : index);
  timer = setTimeout(
    onward,
    next ? 1000 * (next.time - previews[index].time) : complete ? 500 : 80,
  );
}

function play(on) {
  playing = on;
  step($("tune-frame").valueAsNumber);
}

function show(preview) {
  shown = preview;
  stage.show(preview.picture);
  maskStage.show(preview.mask);
  backgroundStage.show(preview.background);
  paint(stage, {
    ...preview,
    smallest: preview.picture && (draft.value.min_size ?? input.smallest),
  });
}

function showSettings() {
  const { method, sensitivity, min_size } = draft.value;
  $("method").value = method;
  $("sensitivity").value = sensitivity;
  $("sensitivity-value").value = sensitivity.toFixed(2);
  $("min-size").value = min_size ?? "";
  stage.showShapes(ownShapes());
}

function bind(id, name, read) {
  const take = () => {
    if (!$(id).validity.badInput) return draft.edit((value) => (value[name] = read($(id))));
    complain({ message: "Not changed: that is not a number.", topic: "edit" });
    showSettings();
  };
  $(id).addEventListener("change", take);
  $(id).addEventListener("blur", () => $(id).validity.badInput && take());
}

bind("method", "method", ({ value }) => value);
bind("sensitivity", "sensitivity", ({ valueAsNumber }) => valueAsNumber);
bind("min-size", "min_size", ({ value }) => (value === "" ? null : Number(value)));
draft.addEventListener("state", () => {
  const { unused } = draft.state;
  $("unused").hidden = !unused.length;
  $("unused").textContent = `This method does not take ${unused.join(", ")}. Save leaves that out.`;
});
draft.addEventListener("change", () => {
  if ($("tune").hidden) return;
  showSettings();
  if (input && !session.live) analyse();
});
$("sensitivity").addEventListener(
  "input",
  ({ target }) => ($("sensitivity-value").value = target.valueAsNumber.toFixed(2)),
);
$("tune-start").addEventListener("input", ({ target }) => {
  session.time = target.valueAsNumber;
  $("tune-start-value").value = timecode(session.time, 1);
});
$("tune-start").addEventListener("change", analyse);
$("tune-start").addEventListener("change", rememberTime);
$("tune-length").addEventListener("change", analyse);
$("tune-play").addEventListener("click", () => play(!playing));
$("tune-frame").addEventListener("input", () => play(false));
showPlaying($("tune-play"), playing);
stage.onresize = () => shown && show(shown);
