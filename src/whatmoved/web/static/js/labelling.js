// The card in which objects are given labels, for a scan or for a live stream.
import { $, fillMenu } from "./controls.js";
import { draft } from "./draft.js";
import { session } from "./session.js";

const VEHICLES = "bicycle,motorcycle,car,truck,bus";

function show() {
  const { labels, only } = draft.value;
  const choices = new Map([["", "anything"], [VEHICLES, "vehicle"]]);
  for (const each of [...session.labels, only])
    if (!choices.has(each)) choices.set(each, each.replaceAll(",", ", "));
  fillMenu($("only"), [...choices].map(([value, text]) => [text, value]));
  $("only").value = only;
  $("only").parentElement.hidden = !labels;
  const isInstalled = session.labels.length > 0;
  Object.assign($("labels"), { checked: labels, disabled: !isInstalled && !labels });
  $("labels-note").textContent = isInstalled
    ? `With the model ${draft.state.label_model}, which is downloaded from Hugging Face if it is not here yet.`
    : 'This needs the extra: pip install ".[labels]"';
}

$("labels").addEventListener("change", ({ target }) =>
  draft.edit((value) => Object.assign(value, { labels: target.checked, only: "" })),
);
$("only").addEventListener("change", ({ target }) => draft.edit((value) => (value.only = target.value)));
draft.addEventListener("state", show);
