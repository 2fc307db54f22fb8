// The card that saves the settings and shows the matching command.
import { sleep } from "./api.js";
import { $, badge, el } from "./dom.js";
import { draft } from "./draft.js";

function show() {
  const { path, saved, exists, command, beside } = draft.file;
  const edited = draft.past.length > 0;
  if (saved) badge($("save-state"), "Saved", "good");
  else
    badge(
      $("save-state"),
      exists ? "Unsaved changes" : "Not saved yet",
      exists || edited ? "wait" : "",
    );
  $("save-path").textContent = path;
  $("save-note").textContent = beside
    ? `${beside} is left as it is. To edit it, start with --config.`
    : "";
  $("save-note").hidden = !beside;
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
  show();
}

draft.addEventListener("checked", show);
$("save").addEventListener("click", () => draft.save());
$("copy").addEventListener("click", copy);
