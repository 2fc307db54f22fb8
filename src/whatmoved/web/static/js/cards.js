// Events and matches as a gallery shows them.
import { plural, wallClock } from "../shared/format.js";
import { askImage } from "./api.js";
import { session } from "./session.js";

const fileOf = (input) => session.inputs.length > 1 && session.inputs[input];

export function eventCard(event) {
  const { input, id, start, end, zone, labels, objects, size } = event;
  return {
    ...event,
    key: `${input}-${id}`,
    about: [zone, labels.join(", "), plural(objects, "object"), `${size} px`, fileOf(input)],
    lead: 0.5,
    picture: `inputs/${input}/events/${id}/thumbnail?${start}-${end}`,
    clip: `inputs/${input}/events/${id}/clip`,
  };
}

/** An object that a search found. Thousands are made at once, so words wait until it is in view. */
export class MatchCard {
  lead = 1;

  /** The matches of `[part, answer]` pairs: by the clock, and those without one input by input. */
  static inOrder(found) {
    const cards = found.flatMap(([part, { matches, ...units }]) => {
      const zero = part.clock ? wallClock(part.clock, 0).instant : 1e11 + part.shift;
      return matches.map((row) => new MatchCard(part, row, units, zero + row[1]));
    });
    return cards.sort((a, b) => a.instant - b.instant);
  }

  constructor(part, [track, start, end, ...facts], units, instant) {
    Object.assign(this, { part, input: part.input, track, start, end, facts, units, instant });
    this.key = `${part.input}-object-${track}`;
    this.best_time = (start + end) / 2;
  }

  get clock() {
    return this.part.clock && wallClock(this.part.clock, this.start).iso;
  }

  get about() {
    const [label, colours, direction, change, speed] = this.facts;
    const { speed_unit: unit, speed_factor: factor } = this.units;
    const shown = speed * factor;
    const pace = unit && speed != null && `${shown.toFixed(shown < 10)} ${unit}`;
    const looks = [colours.join("/"), label].filter(Boolean).join(" ");
    return [change && `${change} something`, looks, pace, direction, fileOf(this.input)];
  }

  get picture() {
    return `inputs/${this.input}/tracks/${this.track}/crop`;
  }

  get clip() {
    return `inputs/${this.input}/clip?start=${this.start}&end=${this.end}`;
  }
}

export const pictureOf = ({ picture }) => askImage(picture);
