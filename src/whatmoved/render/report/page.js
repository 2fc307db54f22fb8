"use strict";
// Every name reaches the page through append(), as text.

const PAGE = 48;
const STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400];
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
inputs.forEach((input) => input.events.forEach((event) => (event.input = input)));
inputs.flatMap((input) => input.events).forEach((event, i) => (event.thumbnail = thumbnails[i]));

function el(spec, attributes, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = ["svg", "path", "rect", "title"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child || child === 0) node.append(child);
  return node;
}

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const number = (value) => value.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const two = (value) => String(Math.floor(value)).padStart(2, "0");
const timecode = (s) => `${Math.floor(s / 3600)}:${two((s / 60) % 60)}:${two(s % 60)}`;

function length(seconds) {
  if (seconds < 60) return `${+seconds.toFixed(1)} s`;
  const s = Math.round(seconds);
  const [big, small] = s < 3600 ? [[s / 60, "min"], [s % 60, "s"]] : [[s / 3600, "h"], [(s / 60) % 60, "min"]];
  return [big, small].filter(([n]) => n >= 1).map(([n, unit]) => `${Math.floor(n)} ${unit}`).join(" ");
}

/** The recording's own wall clock, whatever the reader's time zone: its date, time and zone. */
function clockAt(input, seconds) {
  const { time, clock } = input.clock_changes.findLast((change) => change.time <= seconds + 0.001) ?? { time: 0, clock: input.started_at };
  return clockParts(clock, seconds - time);
}

function clockParts(iso, later = 0) {
  const [, reading, offset] = iso.match(/^(.*?)([+-]\d\d:\d\d)?$/);
  const moment = new Date(Date.parse(reading + "Z") + Math.round(later * 1000));
  const zone = offset ? `UTC${offset.replace("+00:00", "")}` : "camera time";
  return { date: moment.toISOString().slice(0, 10), time: moment.toISOString().slice(11, 19), zone, seconds: moment / 1000 };
}

const inFull = ({ date, time, zone }) => `${date} ${time} ${zone}`;
const when = (input, seconds) => (input.started_at ? inFull(clockAt(input, seconds)) : timecode(seconds));
const began = (event) => (event.start_clock ? inFull(clockParts(event.start_clock)) : timecode(event.start));

const section = (title, extras, ...body) =>
  el("section", {}, el("div.heading", {}, el("h2", {}, title), extras), ...body);
const key = (colour, text) => el("span.legend", {}, el("i", { style: `background:${colour}` }), text);
const chart = (spec, width, top, height, ...marks) =>
  el(spec, { viewBox: `0 ${top} ${width} ${height}`, preserveAspectRatio: "none" }, ...marks);
const bar = (x, y, width, height) => `M${x} ${y}h${width}v${height}h${-width}z`;
const table = (header, rows) =>
  el("div.scroll", {}, el("table", {},
    el("tr", {}, header.map((name) => el("th", {}, name))),
    rows.map((row) => el("tr", {}, row.map((cell) => el("td", {}, cell))))));

function axis(input) {
  const step = STEPS.find((s) => input.duration / s <= 7) ?? Math.ceil(input.duration / 604800) * 86400;
  const ticks = [], days = [];
  const first = input.started_at ? (step - (clockAt(input, input.start).seconds % step)) % step : 0;
  for (let at = first; at < input.duration * 0.92; at += step) {
    const clock = input.started_at && clockAt(input, input.start + at);
    const label = !clock ? timecode(input.start + at) : step >= 43200 ? `${clock.date} ${clock.time.slice(0, 5)}` : clock.time;
    ticks.push(el("span", { style: `left:${(100 * at) / input.duration}%` }, label));
  }
  for (const at of input.started_at ? [input.start, input.end] : []) {
    const { date, zone } = clockAt(input, at);
    days.push(`${date}, ${zone}`);
  }
  return el("div", {}, el("div.axis.dim", {}, ticks), days.length > 0 && el("p.dim", {}, [...new Set(days)].join(" to ")));
}

function lane(spec, input, events) {
  const thinnest = input.duration / (spec === "svg.lane" ? 700 : 150);
  const bars = events.map((e) => bar(e.start - input.start, 0, Math.max(e.duration, thinnest), 1));
  return chart(spec, input.duration, 0, 1, el("path", { d: bars.join("") }));
}

/** Objects in view above one lane of events a zone. A click or a drag chooses a span of time. */
function timeline(input, choose) {
  const { step, objects } = input.activity;
  const peak = Math.max(...objects, 1);
  const outline = `M0 0${objects.map((n) => `V${-n}h${step}`).join("")}V0z`;
  const lanes = input.zones.length
    ? input.zones.flatMap(([name]) => [el("p.dim", {}, name), lane("svg.lane", input, input.events.filter((e) => e.zone === name))])
    : lane("svg.lane", input, input.events);
  const selection = el("div.selection");
  const box = el("div.timeline", {}, chart("svg", input.duration, -peak, peak, el("path.level", { d: outline })), lanes, selection);
  const share = ({ clientX }) => Math.min(Math.max((clientX - box.getBoundingClientRect().left) / box.clientWidth, 0), 1);
  let from = null;
  const mark = (pointer) => {
    const span = [Math.min(from, share(pointer)) - 0.002, Math.max(from, share(pointer)) + 0.002];
    Object.assign(selection.style, { left: `${span[0] * 100}%`, width: `${(span[1] - span[0]) * 100}%` });
    return span.map((at) => Math.max(input.start + at * input.duration, 0));
  };
  box.onpointerdown = (pointer) => { box.setPointerCapture(pointer.pointerId); from = share(pointer); };
  box.onpointermove = (pointer) => void (from !== null && mark(pointer));
  box.onpointercancel = () => { from = null; selection.style.width = 0; };
  box.onpointerup = (pointer) => { choose(mark(pointer), () => (selection.style.width = 0)); from = null; };
  const legend = [
    key("color-mix(in srgb, var(--accent) 35%, transparent)", `objects in view, at most ${Math.max(...objects, 0)}`),
    key("var(--accent)", "events: click or drag to list them"),
  ];
  return section("Timeline", legend, box, axis(input));
}

function crossings(input, [name, totals]) {
  const peak = Math.max(...totals.flatMap((n) => n.slice(0, 2)), 1), step = input.interval;
  const side = (way, sign) => totals.map((n) => bar(n[2] * 0.9 + n[3] * 0.1 - input.start, 0, (n[3] - n[2]) * 0.8, sign * n[way])).join("");
  const hints = totals.map(([forward, backward, start, end]) =>
    el("rect", { x: start - input.start, y: -peak, width: end - start, height: 2 * peak },
      el("title", {}, `${when(input, start)}: ${forward} forward, ${backward} backward`)));
  const { forward, backward } = input.counts[name];
  const legend = [key("var(--accent)", `${number(forward)} forward`), key("var(--back)", `${number(backward)} backward`)];
  return section(`Crossings of ${name}`, legend,
    chart("svg.bars", input.duration, -peak, 2 * peak,
      el("path.rule", { d: bar(0, -peak / 120, input.duration, peak / 60) }),
      el("path", { d: side(0, -1) }), el("path.backward", { d: side(1, 1) }), hints),
    axis(input), el("p.dim", {}, `A bar covers ${length(step)}; full height is ${number(peak)}.`));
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
    el("span.dim", {}, `by object ${change.track}; before and after`));
  return input.changes.length > 0 && section("Left or removed", null, el("div.cards.few", {}, input.changes.map(card)));
}

const picture = (event) => el("img", { src: read(event.thumbnail), alt: `Best frame of event ${event.id}` });
const facts = (event) => [length(event.duration), counted(event.object_count, "object"), event.zone].filter(Boolean).join(" · ");

function enlarge(events, index) {
  const dialog = document.querySelector("dialog"), event = events[index], { input } = event;
  const clip = input.clips.find((each) => each.event === event.id);
  const [, cut] = input.activity.cuts?.findLast(([time]) => time <= event.start) ?? [0, 0];
  const go = (step) => events[index + step] && enlarge(events, index + step);
  const link = (file, text) => el("a", { href: input.folder + file, target: "_blank" }, text);
  dialog.replaceChildren(
    el("div.heading", {}, el("h2", {}, `Event ${event.id} at ${began(event)}`), el("span.dim", {}, facts(event))),
    picture(event),
    el("p.dim", {}, `${input.source}, ${timecode(event.start)} to ${timecode(event.end)}`),
    el("div.pager", {},
      el("button", { onclick: () => go(-1), disabled: index === 0 }, "Previous"),
      el("button", { onclick: () => go(1), disabled: index === events.length - 1 }, "Next"),
      link(`thumbnails/${event.id}.jpg`, "Open the picture"),
      clip && link(clip.file, "Play the clip"),
      input.video && link(`annotated.mp4#t=${(event.start - input.start - cut).toFixed(1)}`, "Play the annotated video"),
      el("button", { onclick: () => dialog.close() }, "Close")));
  document.onkeydown = (press) => void (dialog.open && press.key.startsWith("Arrow") && go(/Left|Up/.test(press.key) ? -1 : 1));
  dialog.onclick = (click) => void (click.target === dialog && dialog.close());
  if (!dialog.open) dialog.showModal();
}

/** The events, a page at a time. Its choose() narrows them to a span of time. */
function gallery(events, namesInputs) {
  const menu = (label, names) => el("select", { "aria-label": label, onchange: () => draw(0) }, names.map((name) => el("option", {}, name)));
  const zoneNames = [...new Set(events.map((event) => event.zone))].filter(Boolean);
  const zones = menu("Zone", ["All zones", ...zoneNames]), order = menu("Order", Object.keys(ORDERS));
  const chip = el("span"), body = el("div");
  let span = null;
  function draw(first) {
    const shown = events
      .filter((e) => !span || (e.end >= span[0] && e.start <= span[1]))
      .filter((e) => !zones.selectedIndex || e.zone === zoneNames[zones.selectedIndex - 1])
      .sort(ORDERS[order.value]);
    const cards = shown.slice(first, first + PAGE).map((event, i) =>
      el("button.card", { onclick: () => enlarge(shown, first + i) }, picture(event),
        el("b", {}, began(event)), el("span.dim", {}, facts(event)),
        namesInputs && el("span.dim.source", { title: event.input.source }, el("bdi", {}, event.input.source))));
    const turn = (by) => () => { draw(first + by); node.scrollIntoView(); };
    body.replaceChildren(el(events.length <= 4 ? "div.cards.few" : "div.cards", {}, cards), el("div.pager", {},
      shown.length > PAGE && el("button", { onclick: turn(-PAGE), disabled: !first }, "Previous"),
      (events.length > 4 || !shown.length) && el("span.dim", {}, shown.length > PAGE ? `${number(first + 1)} to ${number(first + cards.length)} of ${number(shown.length)}` : counted(shown.length, "event")),
      shown.length > PAGE && el("button", { onclick: turn(PAGE), disabled: first + PAGE >= shown.length }, "Next")));
  }
  const node = section("Events", [chip, zoneNames.length > 1 && zones, events.length > 1 && order], body);
  node.choose = (chosen, unmark) => {
    span = chosen;
    const clear = () => { unmark(); node.choose(null); };
    chip.replaceChildren(span && events.length ? el("button", { onclick: clear }, `${span.map((at) => when(events[0].input, at)).join(" to ")} ×`) : "");
    draw(0);
  };
  draw(0);
  return node;
}

/** An input that was scanned again on its own may have other lines than the rest. */
const lineNames = (group) => [...new Set(group.flatMap((input) => input.lines.map(([line]) => line)))];

function tiles(group) {
  const duration = sum(group, (input) => input.duration), active = sum(group, (input) => input.active);
  const events = sum(group, (input) => input.events.length);
  const tile = (value, label) => el("div.tile", {}, el("b", {}, value), el("span.dim", {}, label));
  const unit = (text) => el("span.dim", {}, ` ${text} `);
  const total = (line, way) => number(sum(group, (input) => input.counts[line]?.[way] ?? 0));
  return el("div.tiles", {},
    tile(length(duration), "scanned"),
    tile(number(events), events === 1 ? "event" : "events"),
    tile(length(active), `active (${Math.round((100 * active) / duration)}%)`),
    tile(number(sum(group, (input) => input.track_count)), "objects followed"),
    tile(number(sum(group, (input) => sum(Object.values(input.set_aside), (n) => n))), "movements set aside"),
    lineNames(group).map((line) => tile([total(line, "forward"), unit("fwd"), total(line, "backward"), unit("back")], line)));
}

const heading = (title, detail) => el("header", {}, el("p.brand", {}, "whatmoved"), el("h1", {}, title), el("p.dim", {}, detail));
const alerts = (title, lines) => lines.length > 0 && el("section.alert", {}, el("h2", {}, title), el("ul", {}, lines.map((line) => el("li", {}, line))));

function inputView(input) {
  const events = gallery(input.events, false);
  const details = [input.started_at && `from ${when(input, input.start)}${input.clock_source ? `, by the ${input.clock_source}` : ""}`, input.size.join("×"), counted(input.frames, "frame")];
  const zones = input.zones.map(([name, z]) => [name, z.visits, z.entries, z.exits, length(z.dwell), z.visits ? length(z.dwell / z.visits) : ""]);
  const review = [timeline(input, events.choose), changes(input), events];
  const overall = [
    maps(input),
    input.lines.length > 0 && el("div.columns", {}, input.lines.map((line) => crossings(input, line))),
    zones.length > 0 && section("Zones", null, table(["Zone", "Visits", "Entries", "Exits", "Total stay", "Mean stay"], zones)),
  ];
  return [
    isBatch && el("a", { href: "#" }, "← All inputs"),
    heading(input.source.split(/[\\/]/).filter(Boolean).pop() ?? input.source, [input.source, ...details].filter(Boolean).join(" · ")),
    alerts("Warnings", input.complete ? input.warnings : ["The scan was stopped early.", ...input.warnings]),
    tiles([input]),
    // A long gallery would bury whatever came after it.
    ...(input.events.length > 8 ? [...overall, ...review] : [...review, ...overall]),
  ];
}

function batchView() {
  if (!inputs.length) return [heading("No input was scanned", ""), alerts("Not scanned", failures)];
  const lines = lineNames(inputs);
  const rows = inputs.map((input, i) => [
    el("a", { href: `#${i + 1}` }, input.source), length(input.duration), number(input.events.length), length(input.active),
    ...lines.map((line) => (Object.hasOwn(input.counts, line) ? `${input.counts[line].forward} / ${input.counts[line].backward}` : "")),
    lane("svg.strip", input, input.events)]);
  return [
    heading(counted(inputs.length, "input"), "Choose one for its timeline, maps and counts."),
    alerts("Not scanned", failures),
    alerts("Warnings", inputs.flatMap((input) => input.warnings.map((line) => `${input.source}: ${line}`))),
    tiles(inputs),
    section("Inputs", null, table(["Input", "Length", "Events", "Active", ...lines, "Timeline"], rows)),
    gallery(inputs.flatMap((input) => input.events), true),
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
