"""Tracking and counting: accuracy on labelled footage, and what they cost."""

import argparse
import time
from collections import Counter
from contextlib import contextmanager
from itertools import pairwise
from unittest.mock import patch

import cv2
import numpy as np

import whatmoved as wm
from benchmarks.timing import DATA
from whatmoved.activity import Activity
from whatmoved.evaluation.boxes import boxes_in, tally_boxes
from whatmoved.evaluation.tracking import boxes_of, overlaps, read_mot, score_tracks
from whatmoved.records.moment import Moment, Segmentation
from whatmoved.records.picture import ArrayPicture
from whatmoved.settings.activity import ActivitySettings
from whatmoved.tracking.tracker import Tracker
from whatmoved.video import open_source

PETS = DATA / "tracks" / "PETS09-S2L1"
PETS_SIZE = (768, 576)
PETS_LINES = [
    *(wm.Line(f"x={x}", (x, 0), (x, 576)) for x in (384, 200, 300, 450, 500, 600, 680)),
    *(wm.Line(f"y={y}", (0, y), (768, y)) for y in (220, 260, 300, 350)),
    wm.Line("slanted", (100, 100), (700, 500)),
]
LANES = [wm.Line("up", (410, 503), (545, 503)), wm.Line("down", (725, 503), (850, 503))]


def follow_pets():
    """Boxes from `Detector.update`, which sees no future frames, of all that it confirms."""
    with open_source(PETS / "input.avi") as source:
        detector = wm.Detector(fps=source.fps)
        seen = [detector.update(frame.picture, frame.time).objects for frame in source.frames()]
    kept = {found.id for objects in seen for found in objects if found.confirmed}
    return dict(
        enumerate(boxes_of(each for each in objects if each.id in kept) for objects in seen)
    )


def mog2_pets():
    """Boxes from MOG2 without shadows, a 3×3 opening, a 7×7 closing and `findContours`."""
    model, found = cv2.createBackgroundSubtractorMOG2(), {}
    with open_source(PETS / "input.avi") as source:
        for frame in source.frames():
            mask = cv2.compare(model.apply(frame.picture.array()), 255, cv2.CMP_EQ)
            mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
            mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
            found[frame.index] = boxes_in(mask, 20)
    return found


def by_id(boxes):
    tracks = {}
    for index, rows in boxes.items():
        for row in rows:
            tracks.setdefault(row[0], {})[index] = row
    return tracks


def passers_by(truth, found):
    """How many boxes are on the two people whom the labels leave out (model-labelled).

    One crosses the far lawn, and one walks round the blue car and opens its boot.
    """
    return sum(
        not overlaps(row[None], truth[index]).any()
        for index, rows in found.items()
        for row in rows
        if (60 <= index <= 180 and row[3] < 300 and row[4] < 170)
        or (index >= 650 and row[1] > 700 and row[4] < 115)
    )


def box_figures(truth, found):
    tally = sum((tally_boxes(truth[i], found[i], PETS_SIZE) for i in truth), Counter())
    scores, unlabelled = score_tracks(truth, found), passers_by(truth, found)
    return {
        "covered": tally["detected"] / tally["targets"],
        "false": (tally["false_objects"] - unlabelled) / (tally["reported"] - unlabelled),
        "box F1": scores.f1,
        "MOTA": scores.mota,
        "IDF1": scores.idf1,
    }


def true_crossings(truth, line):
    """Every change of side of a labelled box's centre, as (forward, backward)."""
    changes = Counter()
    for track in by_id(truth).values():
        centres = [(row[1:3] + row[3:]) / 2 for row in track.values()]
        for before, after in pairwise(centres):
            sides = [np.dot(point - line.start, line.forward) > 0 for point in (before, after)]
            changes[sides[1]] += sides[0] != sides[1] and line.spans(after)
    return int(changes[True]), int(changes[False])


def report_pets(quick):
    truth = read_mot(PETS / "gt.txt")
    ours = box_figures(truth, follow_pets())
    peer = {} if quick else box_figures(truth, mog2_pets())
    print(f"{'PETS09-S2L1':12}{'ours':>8}{'MOG2':>8}  target")
    for name, target in zip(ours, ("≥ 0.98", "≤ 0.02", "≥ 0.88", "≥ 0.75", "≥ 0.65"), strict=True):
        theirs = f"{peer[name]:.3f}" if peer and name not in ("MOTA", "IDF1") else "-"
        print(f"{name:12}{ours[name]:8.3f}{theirs:>8}  {target}")
    counts = wm.scan(PETS / "input.avi", lines=PETS_LINES).counts
    print("\nCrossings, forward and backward (target: x=384 within one, the others within 10%)")
    for line in PETS_LINES:
        found, true = tuple(counts[line.name].values()), true_crossings(truth, line)
        print(f"{line.name:12}{found!s:>10}  labelled {true!s:10}{sum(found) / sum(true) - 1:+.0%}")


def report_traffic():
    print("\nVehicles (target: 11 up and 8 down)")
    for name in ("traffic_camera.mp4", "traffic_camera_vfr.mp4"):
        result = wm.scan(DATA / "clips" / name, lines=LANES)
        up, down = (sum(result.counts[lane.name].values()) for lane in LANES)
        times = " ".join(f"{each.time:.1f}" for each in result.crossings if each.line == "down")
        print(f"{name:24}{up:3} up{down:3} down, at {times} s")


@contextmanager
def stopwatch(owner, spent):
    """Add the time of each call of the class's `update` to the list."""
    update = owner.update

    def timed(*arguments):
        start = time.perf_counter()
        result = update(*arguments)
        spent.append(time.perf_counter() - start)
        return result

    with patch.object(owner, "update", timed):
        yield


def report_share():
    print("\nWhat blobs, tracks, events and counts add to a scan (target: under 15%)")
    for path, lines in (
        (PETS / "input.avi", PETS_LINES[:1]),
        (DATA / "clips" / "traffic_camera.mp4", LANES),
    ):
        spent, start = [], time.perf_counter()
        with stopwatch(Tracker, spent), stopwatch(Activity, spent):
            frames = wm.scan(path, lines=lines).frames
        rest = time.perf_counter() - start - sum(spent)
        print(f"{path.name:24}{sum(spent) / rest:6.1%}{sum(spent) / frames * 1e6:6.0f} µs a frame")


def crowd_cost(objects, frames):
    """Median seconds a frame for this many objects, which drift across a counting line."""
    size = (960, 540)
    tracker = Tracker(size, 4)
    activity = Activity(ActivitySettings(lines=[wm.Line("a", (480, 0), (480, 540))]), size)
    spent = []
    for index in range(frames):
        mask = np.zeros(size[::-1], np.uint8)
        for number in range(objects):
            x, y = 5 + number % 25 * 34 + index, 5 + number // 25 * 26
            mask[y : y + 16, x : x + 10] = 255
        start = time.perf_counter()
        found = tracker.update(Segmentation(mask, mask[None]), index / 25)
        activity.update(Moment(index / 25, index, found, ArrayPicture(mask), mask))
        spent.append(time.perf_counter() - start)
    return np.median(spent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="skip the peer, and time less")
    quick = parser.parse_args().quick
    if DATA.is_dir():
        report_pets(quick)
        report_traffic()
        report_share()
    else:
        print(f"No footage in {DATA}: only generated scenes are measured.")
    print("\nCost by objects in a 960×540 mask (target: near linear)")
    for objects in (0, 5, 50, 125, 250, 500):
        cost = crowd_cost(objects, 20 if quick else 100) * 1e6
        print(f"{objects:5}{cost:8.0f} µs a frame{cost / max(objects, 1):8.1f} each")


if __name__ == "__main__":
    main()
