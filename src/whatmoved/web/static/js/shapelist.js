// The list in which shapes are named, turned round, given to inputs and deleted.
import { el } from "../shared/dom.js";
import { plural } from "../shared/format.js";
import { $, fillMenu, icon } from "./controls.js";
import { draft } from "./draft.js";
import { isOutside, starter } from "./edits.js";
import { complain } from "./notice.js";
import { giveTo, ownShapes, ownerMenu } from "./owners.js";
import { session } from "./session.js";

let listed;

export function showShapeList(editor) {
  const [shapes, owners, list] = [ownShapes(), ownerMenu(), $("shape-list")];
  const size = session.facts[session.chosen]?.size;
  // Rows are kept while only names and points change, so that typing and tabbing carry on.
  if (listed !== (listed = String(shapes.map(({ id }) => id))))
    list.replaceChildren(...shapes.map((shape) => row(shape, editor)));
  shapes.forEach((shape, index) => {
    const item = list.children[index];
    const [field, menu, outside] = item.querySelectorAll("input, select, .outside");
    item.classList.toggle("selected", shape.id === editor.selected);
    if (field.defaultValue !== shape.name) field.value = field.defaultValue = shape.name;
    fillMenu(menu, owners);
    Object.assign(menu, { value: shape.owner, hidden: owners.length < 2 });
    outside.hidden = !size || !isOutside(shape, size);
  });
  const others = draft.value.shapes.length - shapes.length;
  $("other-shapes").hidden = !others;
  $("other-shapes").textContent = `Other inputs have ${plural(others, "more shape")}.`;
}

function row({ id, kind }, editor) {
  // The second click of a double click may find another row under the pointer.
  const button = (name, label, act) =>
    el(
      "button.quiet.icon",
      { "aria-label": label, title: label, onclick: ({ detail }) => detail > 1 || act() },
      icon(name),
    );
  const flip = () => draft.edit(({ shapes }) => shapes.find((s) => s.id === id).points.reverse());
  const bringIn = () => draft.editShape(id, { points: starter(kind, editor.stage.size) });
  return el(
    "li",
    { onfocusin: () => editor.select(id) },
    icon(kind, { class: kind }),
    el("input", {
      type: "text",
      "aria-label": "Name",
      maxlength: 80,
      onchange: ({ target }) => rename(id, kind, target),
    }),
    kind === "line" && button("flip", "Reverse direction", flip),
    button("delete", "Delete", () => editor.remove(id)),
    el("select.small", {
      "aria-label": "Belongs to",
      title: "The inputs that this shape belongs to",
      onchange: ({ target }) => giveTo(id, target.value),
    }),
    el("p.outside", {}, "Outside the picture", el("button.small", { onclick: bringIn }, "Bring in")),
  );
}

function rename(id, kind, field) {
  const [name, old] = [field.value.trim(), field.defaultValue];
  const taken = ownShapes().some((s) => s.id !== id && s.kind === kind && s.name === name);
  field.value = old;
  if (name && !taken) return draft.editShape(id, { name });
  const cause = taken ? `The name “${name}” is taken` : "A shape needs a name";
  complain({ message: `${cause}, so this one is still “${old}”.`, topic: "edit" });
}
