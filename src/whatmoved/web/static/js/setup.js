// Set up: lines, zones and ignored areas on a real frame.
import { timecode } from "../shared/format.js";
import { Newest, askImage } from "./api.js";
import { $ } from "./controls.js";
import { draft } from "./draft.js";
import { Editor } from "./editor.js";
import { freeName } from "./edits.js";
import { newOwner, ownShapes } from "./owners.js";
import { describeOn, rememberTime, session } from "./session.js";
import { showShapeList } from "./shapelist.js";
import { Stage } from "./stage.js";

const TOOL_KEYS = { l: "line", z: "zone", i: "ignore" };
const tools = [...document.querySelectorAll("[data-tool]")];
const stage = new Stage($("setup-stage"));
const sheet = {
  shapes: () => (draft.value ? ownShapes() : []),
  add({ kind, points }) {
    const [id, owner] = [`new-${crypto.getRandomValues(new Uint32Array(1))}`, newOwner()];
    draft.edit(({ shapes }) => shapes.push({ id, kind, name: freeName(kind, shapes), points, owner }));
    return id;
  },
  move: (id, points) => draft.editShape(id, { points }),
  remove: (id) => draft.edit((value) => (value.shapes = value.shapes.filter((s) => s.id !== id))),
};
const editor = new Editor(stage, sheet, { onchange: () => draft.value && showControls() });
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

export const undo = () => editor.undo() || draft.undo();

export const key = (event) => editor.takeKey(event, TOOL_KEYS);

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
  const { selected } = editor;
  if (editor.hint) return editor.hint;
  const byFinger = matchMedia("(pointer: coarse)").matches;
  if (selected !== null && byFinger) return "Drag it or its points.";
  if (selected !== null) return "Drag it or its points. Arrow keys nudge; Delete removes.";
  return ownShapes().length
    ? "Select a shape to change it."
    : "Pick a tool and draw, or go on to watch the whole picture.";
}

for (const tool of tools) editor.bind(tool, tool.dataset.tool);
draft.addEventListener("change", () => editor.draw());
$("undo").addEventListener("click", undo);
$("redo").addEventListener("click", () => draft.redo());
$("setup-time").addEventListener("input", scrub);
$("setup-time").addEventListener("change", rememberTime);
draft.addEventListener("state", () => groups !== (groups = String(draft.state.groups)) && editor.draw());
