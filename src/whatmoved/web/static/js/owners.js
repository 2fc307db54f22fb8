// Which inputs a shape belongs to. Its `owner` is a pattern, or empty for all of them.
import { number } from "../shared/format.js";
import { draft } from "./draft.js";
import { session } from "./session.js";

const offered = () => session.facts[session.chosen]?.owners ?? [];
let latest;

/** The shapes of the chosen input. */
export function ownShapes() {
  const owners = new Set(["", ...choices().map(({ match }) => match)]);
  return draft.value.shapes.filter(({ owner }) => owners.has(owner));
}

/** A new shape goes where the last one was put, if that suits this input. */
export const newOwner = () =>
  (choices().find(({ match }) => match === latest) ?? offered()[0])?.match ?? "";

export function giveTo(id, owner) {
  latest = owner;
  draft.editShape(id, { owner });
}

/** The groups that hold the chosen input, as `[text, pattern]` pairs. */
export const ownerMenu = () => [
  ...new Map(choices().map((choice) => [choice.match, ownerChoice(choice)])).values(),
];

export function ownerChoice({ match, inputs }) {
  if (!match) return [inputs > 1 ? `All ${number(inputs)} inputs` : "Any input", match];
  return [inputs > 1 ? `${match} (${number(inputs)} inputs)` : `Only ${match}`, match];
}

function choices() {
  const inUse = draft.state.groups.filter(([, inputs]) => inputs.includes(session.chosen));
  return [...offered(), ...inUse.map(([match, inputs]) => ({ match, inputs: inputs.length }))];
}
