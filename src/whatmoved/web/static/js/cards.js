// Events as a gallery shows them.
import { plural } from "../shared/format.js";
import { askImage } from "./api.js";
import { session } from "./session.js";

export function eventCard(event) {
  const { input, id, start, end, zone, objects, size } = event;
  const file = session.inputs.length > 1 && session.inputs[input];
  return {
    ...event,
    key: `${input}-${id}`,
    about: [zone, file, plural(objects, "object"), `${size} px`],
    picture: `inputs/${input}/events/${id}/thumbnail?${start}-${end}`,
    clip: `inputs/${input}/events/${id}/clip`,
  };
}

export const pictureOf = ({ picture }) => askImage(picture);
