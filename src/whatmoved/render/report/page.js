// The report. Every name reaches the page through el(), as text.
import { el, svg } from "./shared/dom.js";
import { clockParts, length, number, plural, timecode, wallClock } from "./shared/format.js";
import { Gallery } from "./shared/gallery.js";
import { table } from "./shared/table.js";
import { Timeline, endToEnd, ticks } from "./shared/timeline.js";

const LEAD = 0.5;
const HEADINGS = { right: "#ffc83c", down: "#50e678", left: "#46beff", up: "#ff6ec8" };
const ORDERS = {
  "In order": () => 0,
  "Longest first": (a, b) => b.duration - a.duration,
  "Largest first": (a, b) => b.size - a.size,
  "Most objects first": (a, b) => b.object_count - a.object_count,
};

const blocks = (kind) => [...document.querySelectorAll(`script[data-kind=${kind}]`)];
const read = (block) => JSON.parse(block.textContent);
const inputs = blocks("input").map(read);
const failures = read(blocks("failures")[0]);
const thumbnails = blocks("thumbnail");
const isBatch = inputs.length + failures.length > 1;
inputs.flatMap((input) => input.events).forEach((event, i) => (event.thumbnail = thumbnails[i]));

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const when = ({ clock }, seconds) => (clock ? wallClock(clock, seconds).full : timecode(seconds));
const began = ({ clock, start }) => (clock ? clockParts(clock).full : timecode(start));
const fileName = ({ source }) => source.split(/[\\/]/).filter(Boolean).pop() ?? source;

const section = (title, extras, ...body) =>
  el("section", {}, el("div.heading", {}, el("h2", {}, title), extras), ...body);
const key = (colour, text) => el("span.legend", {}, el("i", { style: `background:${colour}` }), text);
const chart = (spec, width, top, height, ...marks) =>
  svg(spec, { viewBox: `0 ${top} ${width} ${height}`, preserveAspectRatio: "none" }, ...marks);
const bar = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;

function axis({ start, end, duration, clock }) {
  const marks = ticks([{ shift: 0, length: end, clock }], [start, start + 0.92 * duration], 6);
  const days = [...new Set(marks.map(({ day }) => day))].filter(Boolean);
  const mark = ({ place, text }) => el("span", { style: `left:${(100 * (place - start)) / duration}%` }, text);
  return el("div", {}, el("div.axis.faint", {}, marks.map(mark)),
    days.length > 0 && el("p.faint", {}, [...new Set([days[0], days.at(-1)])].join(" to ")));
}

function strip({ start, duration, events }) {
  const bars = events.map((e) => bar(e.start - start, 0, Math.max(e.duration, duration / 150), 1));
  return chart("svg.strip", duration, 0, 1, svg("path", { d: bars.join("") }));
}

function crossings(input, [name, totals]) {
  const peak = Math.max(...totals.flatMap((n) => n.slice(0, 2)), 1), step = input.interval;
  const side = (way, sign) => totals.map((n) => bar(n[2] * 0.9 + n[3] * 0.1 - input.start, 0, (n[3] - n[2]) * 0.8, sign * n[way])).join("");
  const hints = totals.map(([forward, backward, start, end]) =>
    svg("rect", { x: start - input.start, y: -peak, width: end - start, height: 2 * peak },
      svg("title", {}, `${when(input, start)}: ${forward} forward, ${backward} backward`)));
  const { forward, backward } = input.counts[name];
  const legend = [key("var(--accent)", `${number(forward)} forward`), key("var(--back)", `${number(backward)} backward`)];
  return section(`Crossings of ${name}`, legend,
    chart("svg.bars", input.duration, -peak, 2 * peak,
      svg("path.rule", { d: bar(0, -peak / 120, input.duration, peak / 60) }),
      svg("path", { d: side(0, -1) }), svg("path.backward", { d: side(1, 1) }), hints),
    axis(input), el("p.faint", {}, `A bar covers ${length(step)}; full height is ${number(peak)}.`));
}

function maps({ maps: { heat, paths }, activity }) {
  const scale = el("span.legend", {}, "covered for 0", el("i.heat"), length(activity.hottest));
  return heat && el("div.columns", {},
    section("Heat map", scale, el("img", { src: heat, alt: "Where movement was" })),
    section("Paths", Object.entries(HEADINGS).map(([way, colour]) => key(colour, way)), el("img", { src: paths, alt: "Each object's path" })));
}

function changes(input) {
  const card = (change) => el("div.card", {},
    el("div.pair", {}, ["before", "after"].map((side) => el("img", { src: change[side], alt: side, title: side }))),
    el("b", {}, `${change.kind === "left" ? "Left" : "Removed"} at ${when(input, change.time)}`),
    el("span.faint", {}, `by object ${change.track}; before and after`));
  return input.changes.length > 0 && section("Left or removed", null, el("div.cards", {}, input.changes.map(card)));
}

const pictureOf = (event) => el("img", { src: read(event.thumbnail), alt: `Best frame of event ${event.id}` });

/** The event's clip, playing from just before the event. */
function player(event, clip) {
  const [{ folder }, { file, start }] = [event.part, clip.playable];
  const src = `${folder}${file}#t=${Math.max(event.start - start - LEAD, 0).toFixed(2)}`;
  const failed = el("p.faint", {}, "The clip is not beside this report, or this browser cannot play it.");
  const onerror = () => video.replaceWith(pictureOf(event), failed);
  const video = el("video", { src, controls: "", autoplay: "", playsinline: "", onerror });
  return video;
}

function enlarge(events, index) {
  const dialog = document.querySelector("dialog"), event = events[index], input = event.part;
  const clip = input.clips.find((each) => each.event === event.id);
  const [, cut] = input.activity.cuts?.findLast(([time]) => time <= event.start) ?? [0, 0];
  const go = (step) => events[index + step] && enlarge(events, index + step);
  const link = (file, text) => el("a", { href: input.folder + file, target: "_blank" }, text);
  const screen = el("div", {}, pictureOf(event));
  dialog.replaceChildren(
    el("div.heading", {}, el("h2", {}, `Event ${event.id} at ${began(event)}`),
      el("span.faint", {}, [length(event.duration), ...event.about].filter(Boolean).join(" · "))),
    screen,
    el("p.faint", {}, `${input.source}, ${timecode(event.start)} to ${timecode(event.end)}`),
    el("div.pager", {},
      el("button", { onclick: () => go(-1), disabled: index === 0 }, "Previous"),
      el("button", { onclick: () => go(1), disabled: index === events.length - 1 }, "Next"),
      clip && el("button.play", { onclick: () => screen.replaceChildren(player(event, clip)) }, "Play the clip"),
      clip && link(clip.file, "The clip's file"),
      link(`thumbnails/${event.id}.jpg`, "Open the picture"),
      input.video && link(`annotated.mp4#t=${(event.start - input.start - cut).toFixed(1)}`, "Play the annotated video"),
      el("button", { onclick: () => dialog.close() }, "Close")));
  document.onkeydown = ({ key, target }) =>
    void (dialog.open && key.startsWith("Arrow") && !target.matches("video") && go(/Left|Up/.test(key) ? -1 : 1));
  dialog.onclick = (click) => void (click.target === dialog && dialog.close());
  dialog.onclose = () => dialog.replaceChildren();
  if (!dialog.open) dialog.showModal();
}

/** The timeline of some inputs, and their events. A click or a drag on the one narrows the other. */
function review(group) {
  const parts = endToEnd(group.map((input) => ({
    ...input, name: fileName(input), length: input.end, busy: { step: input.activity.step, levels: input.activity.objects },
  })));
  const events = parts.flatMap((part, index) => part.events.map((event) => ({
    ...event, part, key: `${index}-${event.id}`, clock: event.start_clock,
    about: [event.zone, String(event.labels ?? "").replace(/[ ,]/g, ", "), group.length > 1 && part.name, plural(event.object_count, "object")],
  })));
  const menu = (label, names) => el("select", { "aria-label": label, onchange: () => draw() }, names.map((name) => el("option", {}, name)));
  const zoneNames = [...new Set(events.map((event) => event.zone))].filter(Boolean);
  const zones = menu("Zone", ["All zones", ...zoneNames]), order = menu("Order", Object.keys(ORDERS));
  const count = el("span.faint"), clear = el("button", { onclick: () => draw(null) }, "Show all");
  const gallery = new Gallery(el("div.gallery"), {
    width: events.length > 4 ? 250 : 420, pictureOf, onpick: (event) => enlarge(gallery.items, gallery.items.indexOf(event)),
  });
  const timeline = new Timeline(el("canvas", { role: "img", "aria-label": "Activity over time" }), {
    onpick: (at, reach) => draw([at - reach, at + reach]), onspan: draw,
  });
  timeline.range = [parts[0].start, Math.max(parts.at(-1).shift + parts.at(-1).length, parts[0].start + 0.001)];
  let span = null;
  function draw(marked = span) {
    span = marked;
    const kept = events
      .filter(({ part, start, end }) => !span || (part.shift + end >= span[0] && part.shift + start <= span[1]))
      .filter(({ zone }) => !zones.selectedIndex || zone === zoneNames[zones.selectedIndex - 1])
      .sort(ORDERS[order.value]);
    gallery.root.scrollTop = 0;
    gallery.show(kept, events.length ? "No event here." : "Nothing moved.");
    timeline.show({ parts, all: events, kept, marked });
    count.textContent = `${kept.length < events.length ? `${number(kept.length)} of ` : ""}${plural(events.length, "event")}`;
    clear.hidden = !span;
  }
  draw();
  const legend = [key("var(--accent)", "events, by the objects in view: click or drag to list them"), el("span.legend", {}, el("i.hatched"), "not scanned")];
  return [
    section("Timeline", legend, timeline.canvas),
    section("Events", [count, clear, zoneNames.length > 1 && zones, events.length > 1 && order], gallery.root),
  ];
}

/** An input that was scanned again on its own may have other lines than the rest. */
const lineNames = (group) => [...new Set(group.flatMap((input) => input.lines.map(([line]) => line)))];

function tiles(group) {
  const duration = sum(group, (input) => input.duration), active = sum(group, (input) => input.active);
  const events = sum(group, (input) => input.events.length);
  const tile = (value, label) => el("div.tile", {}, el("b", {}, value), el("span.faint", {}, label));
  const unit = (text) => el("span.faint", {}, ` ${text} `);
  const total = (line, way) => number(sum(group, (input) => input.counts[line]?.[way] ?? 0));
  return el("div.tiles", {},
    tile(length(duration), "scanned"),
    tile(number(events), events === 1 ? "event" : "events"),
    tile(length(active), `active (${Math.round((100 * active) / duration)}%)`),
    tile(number(sum(group, (input) => input.track_count)), "objects followed"),
    tile(number(sum(group, (input) => sum(Object.values(input.set_aside), (n) => n))), "movements set aside"),
    lineNames(group).map((line) => tile([total(line, "forward"), unit("fwd"), total(line, "backward"), unit("back")], line)));
}

const heading = (title, detail) => el("header", {}, el("p.brand", {}, "whatmoved"), el("h1", {}, title), el("p.faint", {}, detail));
const alerts = (title, lines) => lines.length > 0 && el("section.alert", {}, el("h2", {}, title), el("ul", {}, lines.map((line) => el("li", {}, line))));

function inputView(input) {
  const details = [input.started_at && `from ${when(input, input.start)}${input.clock_source ? `, by the ${input.clock_source}` : ""}`, input.size.join("×"), plural(input.frames, "frame")];
  return [
    isBatch && el("a", { href: "#" }, "← All inputs"),
    heading(fileName(input), [input.source, ...details].filter(Boolean).join(" · ")),
    alerts("Warnings", input.complete ? input.warnings : ["The scan was stopped early.", ...input.warnings]),
    tiles([input]),
    ...review([input]),
    changes(input),
    maps(input),
    input.lines.length > 0 && el("div.columns", {}, input.lines.map((line) => crossings(input, line))),
    input.tables.length > 0 && section("Totals", null, input.tables.map(table)),
  ];
}

function batchView() {
  if (!inputs.length) return [heading("No input was scanned", ""), alerts("Not scanned", failures)];
  const lines = lineNames(inputs);
  const rows = inputs.map((input, i) => [
    el("a", { href: `#${i + 1}` }, input.source), length(input.duration), number(input.events.length), length(input.active),
    ...lines.map((line) => (Object.hasOwn(input.counts, line) ? `${input.counts[line].forward} / ${input.counts[line].backward}` : "")),
    strip(input)]);
  return [
    heading(plural(inputs.length, "input"), "Choose one for its timeline, maps and counts."),
    alerts("Not scanned", failures),
    alerts("Warnings", inputs.flatMap((input) => input.warnings.map((line) => `${input.source}: ${line}`))),
    tiles(inputs),
    section("Inputs", null, table({ header: ["Input", "Length", "Events", "Active", ...lines, "Timeline"], rows })),
    ...review(inputs),
  ];
}

function render() {
  const input = isBatch ? inputs[location.hash.slice(1) - 1] : inputs[0];
  document.querySelector("main").replaceChildren(...(input ? inputView(input) : batchView()).filter(Boolean));
  document.title = `${document.querySelector("h1").textContent} · whatmoved`;
  scrollTo(0, 0);
}
addEventListener("hashchange", render);
render();
