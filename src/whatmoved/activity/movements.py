"""Events from stored tracks, by way of movements: runs of frames in which one object moves."""

from collections.abc import Mapping

import numpy as np

from whatmoved.activity.events import EventRules, EventSpan, prominence
from whatmoved.activity.sightings import EARLY, Batch, Rows, Tracks
from whatmoved.records.activity import Event
from whatmoved.records.moment import Box
from whatmoved.records.picture import Size

MOVEMENT = np.dtype(
    [
        *((name, float) for name in ("start", "end", "step", "score", "best_time")),
        *((name, np.int64) for name in ("track", "piece", "row", "first", "last", "best")),
        ("box", np.uint16, 4),
    ]
)
"""`first`, `last` and `best` are frames; `row` is that of the first in its piece."""


def find_movements(batch: Batch, active: Rows, rules: EventRules, size: Size) -> Rows:
    """The runs of `active` sightings."""
    rows, times = batch.rows, batch.times
    frames, steps = np.ascontiguousarray(rows["frame"]), rows["step"]
    begins = batch.changes(active)
    begins[batch.firsts] = True
    begins[1:] |= frames[1:] != frames[:-1] + 1
    late = np.flatnonzero(np.diff(times) > rules.gap)
    begins[late + 1] |= rules.is_apart(times[late] + steps[late], times[late + 1], steps[late + 1])
    starts = np.flatnonzero(begins)
    firsts, lasts = starts[active[starts]], np.append(starts[1:], len(rows))[active[starts]] - 1
    # The score leads and the row follows, reversed, so one maximum finds the first best row.
    # Frames from before an object was confirmed come last, as a scan kept no picture of them.
    scores = prominence(batch.box, rows["area"], size) * (rows["flags"] & EARLY == 0)
    keys = scores.astype(np.int64, copy=False) << 32
    keys -= np.arange(len(rows))
    best = -np.maximum.reduceat(keys, starts)[active[starts]] & 0xFFFFFFFF
    found, pieces = np.empty(len(firsts), MOVEMENT), batch.piece_of(firsts)
    found["start"], found["step"] = times[firsts], steps[firsts]
    found["end"] = (times[lasts] + steps[lasts]).round(7)
    found["score"], found["best_time"], found["box"] = scores[best], times[best], rows["box"][best]
    found["track"], found["piece"] = batch.tracks[pieces], batch.pieces[pieces]
    found["row"] = firsts - batch.firsts[pieces]
    found["first"], found["last"], found["best"] = frames[firsts], frames[lasts], frames[best]
    return found


def find_events(
    movements: Mapping[str | None, Rows], rules: EventRules, tracks: Tracks
) -> list[Event]:
    """Each zone's events, numbered in the order of their starts."""
    spans = [
        (span, zone)
        for zone, found in movements.items()
        for span in _join(found[np.lexsort((found["track"], found["start"]))], rules, tracks)
        if rules.is_event(span)
    ]
    spans.sort(key=lambda each: each[0].start)
    return [span.event(number, zone) for number, (span, zone) in enumerate(spans, 1)]


def _join(movements: Rows, rules: EventRules, tracks: Tracks) -> list[EventSpan]:
    if not len(movements):
        return []
    starts, ends = movements["start"], movements["end"]
    is_new = rules.is_apart(np.maximum.accumulate(ends)[:-1], starts[1:], movements["step"][1:])
    numbers, firsts = np.append(0, np.cumsum(is_new)), np.flatnonzero(np.append(True, is_new))
    spans = [EventSpan(start, start) for start in starts[firsts].tolist()]
    columns = (each.tolist() for each in (numbers, movements["track"], starts, ends))
    for number, track, start, end in zip(*columns, strict=True):
        spans[number].add(track, start, end)
    best = movements[np.lexsort((movements["best"], -movements["score"], numbers))[firsts]]
    frames = best["best"][numbers]
    shown = (movements["first"] <= frames) & (frames <= movements["last"])
    movements, frames = movements[shown], frames[shown]
    boxes: list[dict[int, Box]] = [{} for _ in spans]
    rows, is_known = movements["row"] + frames - movements["first"], movements["best"] == frames
    held = (movements[name] for name in ("track", "piece", "box"))
    columns = (each.tolist() for each in (numbers[shown], rows, is_known, *held))
    for number, row, known, track, piece, box in zip(*columns, strict=True):
        boxes[number][track] = tuple(box) if known else tracks.box(piece, row)
    facts = zip(spans, best["best_time"].tolist(), best["best"].tolist(), boxes, strict=True)
    for span, time, frame, found in facts:
        span.best = time, frame, tuple(found.values())
    return spans
