// Set up: lines, zones and ignored areas on a real frame.
import { timecode } from "../shared/format.js";
import { Newest, askImage } from "./api.js";
import { $ } from "./controls.js";
import { draft } from "./draft.js";
import { Editor } from "./editor.js";
import { ownShapes } from "./owners.js";
import { describeOn, rememberTime, session } from "./session.js";
import { showShapeList } from "./shapelist.js";
import { Stage } from "./stage.js";

const TOOL_KEYS = { l: "line", z: "zone", i: "ignore" };
const tools = [...document.querySelectorAll("[data-tool]")];
const stage = new Stage($("setup-stage"));
const editor = new Editor(stage, showControls);
const loading = new Newest();
let shownInput, groups;
let fetching = false;

export async function enter() {
  const signal = loading.begin();
  $("setup").querySelector("aside").append($("saving"));
  if (shownInput !== session.chosen) stage.show();
  stage.root.inert = $("setup-time").disabled = true;
  editor.draw();
  await stage.during(session.live ? "Connecting…" : "Opening…", async () => {
    const { size, duration } = await describeOn(stage, signal);
    stage.setSize(size);
    editor.draw();
    Object.assign($("setup-time"), { max: duration ?? 0, value: session.time });
    await showFrame(signal);
  });
  shownInput = session.chosen;
  stage.root.inert = $("setup-time").disabled = false;
}

export function leave() {
  loading.abort();
  editor.cancel();
}

export const undo = () => editor.undo();

export function key({ key, target }) {
  const tool = TOOL_KEYS[key.toLowerCase()];
  if (stage.root.inert) return false;
  if (tool) editor.toggle(tool);
  else if (key === "Escape") editor.cancel();
  else if (key === "Enter" && editor.sketch && !target.matches("a, button:not([data-tool])"))
    editor.finishSketch();
  else return false;
  return true;
}

async function showFrame(signal) {
  $("setup-clock").value = timecode(session.time, 1);
  stage.show(await askImage(`inputs/${session.chosen}/picture?time=${session.time}`, { signal }));
}

/** Follow the slider with one request at a time, however fast it moves. */
async function scrub() {
  session.time = $("setup-time").valueAsNumber;
  $("setup-clock").value = timecode(session.time, 1);
  if (fetching) return;
  fetching = true;
  try {
    for (let shown; shown !== session.time;) {
      shown = session.time;
      await showFrame(loading.begin());
    }
  } finally {
    fetching = false;
  }
}

function showControls() {
  for (const tool of tools) tool.ariaPressed = tool.dataset.tool === editor.sketch?.kind;
  $("undo").disabled = !draft.past.length && !editor.sketch?.points.length;
  $("redo").disabled = !draft.future.length;
  if ($("setup-hint").textContent !== hint()) $("setup-hint").textContent = hint();
  showShapeList(editor);
}

function hint() {
  const { sketch, selected } = editor;
  if (sketch?.kind === "line") return "Drag across the path that things take.";
  if (sketch?.points.length > 2) return "Click the first point to finish.";
  if (sketch) return "Drag a rectangle, or click each corner in turn.";
  const byFinger = matchMedia("(pointer: coarse)").matches;
  if (selected !== null && byFinger) return "Drag it or its points.";
  if (selected !== null) return "Drag it or its points. Arrow keys nudge; Delete removes.";
  return ownShapes().length
    ? "Select a shape to change it."
    : "Pick a tool and draw, or go on to watch the whole picture.";
}

for (const tool of tools) {
  // A click that no pointer made comes from the keyboard, which cannot drag.
  tool.addEventListener("click", ({ detail }) => {
    if (stage.root.inert) return;
    if (detail) editor.toggle(tool.dataset.tool);
    else editor.addStarter(tool.dataset.tool);
  });
}
$("undo").addEventListener("click", undo);
$("redo").addEventListener("click", () => draft.redo());
$("setup-time").addEventListener("input", scrub);
$("setup-time").addEventListener("change", rememberTime);
draft.addEventListener("state", () => groups !== (groups = String(draft.state.groups)) && editor.draw());
