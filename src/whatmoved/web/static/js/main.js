// Starts the page, switches between its views, and hands them the keys.
import { length } from "../shared/format.js";
import { ask, belongTo, sleep } from "./api.js";
import { $ } from "./controls.js";
import { draft } from "./draft.js";
import { dispatchKey } from "./keys.js";
import "./labelling.js";
import * as live from "./live.js";
import { clearNotice } from "./notice.js";
import { place } from "./place.js";
import * as review from "./review.js";
import { showSaving } from "./saving.js";
import * as scan from "./scan.js";
import { describe, session } from "./session.js";
import * as setup from "./setup.js";
import * as tune from "./tune.js";

let views, shown;

function route() {
  const { view, time } = place.read();
  const name = Object.hasOwn(views, view) ? view : session.first_view;
  views[shown]?.leave();
  shown = name;
  session.time = Number(time) || 0;
  place.note({ view: name });
  clearNotice("edit");
  for (const link of document.querySelectorAll("nav a")) {
    const id = link.hash.slice(1).split("?")[0];
    link.hidden = !(id in views);
    link.ariaCurrent = id === name ? "page" : null;
    $(id).hidden = id !== name;
  }
  showInput();
  return views[name].enter();
}

async function showInput() {
  const { inputs, chosen, title } = session;
  // Review covers every input at once.
  const choosing = inputs.length > 1 && shown !== "review";
  Object.assign($("input-choice"), { hidden: !choosing, selectedIndex: chosen });
  Object.assign($("input-name"), { hidden: choosing, textContent: title });
  $("input-facts").textContent = "";
  if (inputs.length > 1 && !choosing) return;
  const { size, duration, fps } = await describe().catch(() => ({}));
  const facts = size
    ? [size.join("×"), `${Number(fps.toFixed(2))} frames/s`, duration && length(duration)]
    : [];
  if (chosen === session.chosen) $("input-facts").textContent = facts.filter(Boolean).join(" · ");
}

async function sync() {
  const problem = await draft.sync().catch(({ message }) => message);
  Object.assign($("offline"), { hidden: !problem, textContent: problem ?? "" });
  showSaving();
}

async function keepInStep() {
  for (;;) await sleep(1).then(sync);
}

Object.assign(session, await ask("session"));
belongTo(session.id);
await draft.sync();
views = session.live ? { setup, tune, live } : { setup, tune, scan, review };
document.title = `${session.title} · whatmoved`;
document.body.classList.toggle("live", session.live);
$("input-choice").append(...session.inputs.map((name) => new Option(name)));
$("input-choice").addEventListener("change", ({ target }) =>
  place.go({ input: session.inputs[target.selectedIndex], time: null }),
);
addEventListener("hashchange", route);
addEventListener("keydown", (event) => dispatchKey(event, views[shown]));
addEventListener("focus", sync);
route();
keepInStep();
