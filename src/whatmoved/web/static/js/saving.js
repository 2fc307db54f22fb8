// The card that saves the settings and shows the matching command.
import { el } from "../shared/dom.js";
import { sleep } from "./api.js";
import { $, badge } from "./controls.js";
import { draft } from "./draft.js";
import { clearNotice } from "./notice.js";

let shown;

function standing({ saved, exists, problem }) {
  if (!$("offline").hidden) return ["No connection", "bad"];
  if (problem) return ["Cannot be read", "bad"];
  if (saved && !draft.isSending) return ["Saved", "good"];
  if (exists) return ["Unsaved changes", "wait"];
  return ["Not saved yet", draft.past.length ? "wait" : ""];
}

export function showSaving() {
  const { file } = draft.state;
  const { path, saved, command, beside, problem } = file;
  badge($("save-state"), ...standing(file));
  if (shown === (shown = JSON.stringify(file))) return; // Text that is selected stays so.
  $("save-path").textContent = path;
  const note = problem || (beside && `${beside} is left as it is. To edit it, start with --config.`);
  Object.assign($("save-note"), { textContent: note, hidden: !note });
  $("command-label").textContent = saved
    ? "The same from the command line:"
    : "Once saved, from the command line:";
  // Whole words wrap, so that no line ends in half of an option.
  $("command").replaceChildren(
    ...command.split(/( )/).map((word) => (word === " " ? word : el("span", {}, word))),
  );
}

async function copy() {
  getSelection().selectAllChildren($("command"));
  // Only pages on this computer or over HTTPS have a clipboard.
  await (navigator.clipboard?.writeText($("command").textContent) ?? document.execCommand("copy"));
  $("command-label").textContent = "Copied.";
  await sleep(1.5);
  shown = null;
  showSaving();
}

draft.addEventListener("state", showSaving);
$("save").addEventListener("click", () => draft.save().then(() => clearNotice()));
$("copy").addEventListener("click", copy);
