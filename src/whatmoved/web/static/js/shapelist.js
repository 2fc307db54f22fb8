// The list in which shapes are named, turned round and deleted.
import { $, el, icon } from "./dom.js";
import { draft } from "./draft.js";
import { complain } from "./notice.js";

let listed;

export function showShapeList(editor) {
  const { shapes } = draft.value;
  const list = $("shape-list");
  // Rows are kept while only names and points change, so that typing and tabbing carry on.
  const kinds = String(shapes.map(({ kind }) => kind));
  if (kinds !== listed)
    list.replaceChildren(...shapes.map(({ kind }, index) => row(kind, index, editor)));
  listed = kinds;
  shapes.forEach(({ name }, index) => {
    const [item, field] = [list.children[index], list.children[index].querySelector("input")];
    item.classList.toggle("selected", index === editor.selected);
    if (field.defaultValue !== name) field.value = field.defaultValue = name;
  });
}

function row(kind, index, editor) {
  const button = (name, label, onclick) =>
    el("button", { class: "quiet icon", "aria-label": label, title: label, onclick }, icon(name));
  const flip = () => draft.edit(({ shapes }) => shapes[index].points.reverse());
  return el(
    "li",
    { onfocusin: () => editor.select(index) },
    icon(kind, { class: kind }),
    el("input", {
      type: "text",
      "aria-label": "Name",
      maxlength: 80,
      onchange: ({ target }) => rename(index, target),
    }),
    kind === "line" && button("flip", "Reverse direction", flip),
    button("delete", "Delete", () => editor.remove(index)),
  );
}

function rename(index, field) {
  const { shapes } = draft.value;
  const name = field.value.trim();
  const taken = shapes.some(
    (other, i) => i !== index && other.kind === shapes[index].kind && other.name === name,
  );
  field.value = field.defaultValue;
  if (taken) complain(`The name “${name}” is taken. Choose another.`);
  else if (name) draft.edit((value) => (value.shapes[index].name = name));
}
