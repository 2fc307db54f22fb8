// The filters over Review's events.
import { $, fillMenu, withAny } from "./controls.js";

export function offerEventFilters(events, { zones }) {
  const labels = new Set(events.flatMap((event) => event.labels));
  fillMenu($("filter-zone"), withAny(zones.map(([name]) => name)));
  fillMenu($("filter-label"), withAny([...labels].sort()));
  $("zone-filter").hidden = !zones.length;
  $("label-filter").hidden = !labels.size;
}

/** A test of events against the filters as they stand. */
export function passesEventFilters() {
  const names = ["zone", "label", "size", "length"];
  const [zone, label, size, length] = names.map((name) => $(`filter-${name}`).value);
  return (event) =>
    (!zone || event.zone === zone) &&
    (!label || event.labels.includes(label)) &&
    event.size >= Number(size) &&
    event.end - event.start + 1e-6 >= Number(length);
}
