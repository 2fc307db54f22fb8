// Starts the page, switches between its views, and hands them the keys.
import { ask } from "./api.js";
import { $ } from "./dom.js";
import { draft } from "./draft.js";
import { length } from "./format.js";
import * as live from "./live.js";
import { clearNotice } from "./notice.js";
import * as review from "./review.js";
import "./saving.js";
import * as scan from "./scan.js";
import { describe, session } from "./session.js";
import * as setup from "./setup.js";
import * as tune from "./tune.js";

const TYPING = "select, input[type=text], input[type=number]";
let views, shown;

function route() {
  const name = Object.hasOwn(views, location.hash.slice(1))
    ? location.hash.slice(1)
    : session.first_view;
  views[shown]?.leave();
  shown = name;
  clearNotice();
  for (const link of document.querySelectorAll("nav a")) {
    const id = link.hash.slice(1);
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

function onkey(event) {
  const typing = event.target.matches(TYPING);
  if (event.defaultPrevented || event.altKey) return;
  const used =
    event.ctrlKey || event.metaKey ? shortcut(event, typing) : !typing && views[shown].key?.(event);
  if (used) event.preventDefault();
}

function shortcut({ key, shiftKey, target }, typing) {
  const letter = key.toLowerCase();
  if (letter === "s") {
    if (typing) target.blur();
    draft.save();
  } else if (
    (letter === "z" || letter === "y") &&
    !target.matches("input[type=text]") &&
    ["setup", "tune"].includes(shown)
  ) {
    if (letter === "y" || shiftKey) draft.redo();
    else draft.undo();
  } else return false;
  return true;
}

Object.assign(session, await ask("session"));
views = session.live ? { setup, tune, live } : { setup, tune, scan, review };
document.title = `${session.title} · whatmoved`;
document.body.classList.toggle("live", session.live);
$("input-choice").append(...session.inputs.map((name) => new Option(name)));
$("input-choice").addEventListener("change", ({ target }) => {
  Object.assign(session, { chosen: target.selectedIndex, time: 0 });
  route();
});
draft.load(session);
addEventListener("hashchange", route);
addEventListener("keydown", onkey);
route();
