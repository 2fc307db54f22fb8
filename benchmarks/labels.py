"""Labels: accuracy with the real model, and our cost beside that model on every frame.

Needs the extra `labels`. The peer's ByteTrack is Roboflow's, which would bring a second OpenCV:
pip install supervision && pip install --no-deps trackers
"""

import argparse
import time
from collections import defaultdict
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import whatmoved as wm
from benchmarks.timing import DATA
from whatmoved.activity.lines import LineCounter
from whatmoved.evaluation.tracking import read_mot, score_tracks
from whatmoved.labels import is_installed
from whatmoved.labels.hub import HubModel
from whatmoved.labels.model import load_model
from whatmoved.labels.names import label_of
from whatmoved.settings.labels import DEFAULT_MODEL, VEHICLES
from whatmoved.video import open_source

PETS = DATA / "tracks" / "PETS09-S2L1" / "input.avi"
TUD = DATA / "tracks" / "TUD-Stadtmitte" / "input.mp4"
ROOM = DATA / "clips" / "one-by-one-person-detection.mp4"
MOTORWAY = DATA / "clips" / "traffic_camera.mp4"
LANES = [wm.Line("up", (130, 503), (560, 503)), wm.Line("down", (715, 503), (1130, 503))]
TARGETS = {
    TUD: "box F1 ≥ 0.80 and MOTA ≥ 0.65",
    PETS: "no worse than without; 14 and 18 crossings, 95% person; a tenth of the time",
    MOTORWAY: "28 up and 24 down, within one; 95% vehicle, 90% car against truck or bus",
    ROOM: "6 tracks; a fiftieth of the time",
}

# The times and the x at which these cross the motorway's lines (model-labelled). The rest are cars.
TRUCKS = [(2.1, 252), (2.6, 1073), (14.4, 1094), (14.6, 998)]
VANS = [
    *((2.2, 165), (5.6, 471), (9.5, 330), (11.7, 199), (18.7, 1074), (18.9, 163)),
    *((18.9, 484), (19.0, 1090), (19.2, 205), (21.3, 934), (21.3, 173)),
]
"""With a camper and two trailers. People disagree on these, so they are scored apart."""


def boxes_by_frame(result):
    found = defaultdict(list)
    for track in result.tracks:
        for at, box in zip(track.times, track.boxes, strict=True):
            found[round(at * result.fps)].append((track.id, *box))
    return {index: np.array(rows, float) for index, rows in found.items()}


def box_scores(video, boxes):
    if not (truth := video.with_name("gt.txt")).exists():
        return ""
    scores = score_tracks(read_mot(truth), boxes)
    return f"box F1 {scores.f1:.3f}, MOTA {scores.mota:.3f}, IDF1 {scores.idf1:.3f}"


def timed(work):
    """What it returns, and its seconds on the clock and on the processor."""
    began = time.perf_counter(), time.process_time()
    return work(), np.subtract((time.perf_counter(), time.process_time()), began)


def lines_for(video):
    with open_source(video) as source:
        width, height = source.size
    return (
        LANES if video == MOTORWAY else [wm.Line("middle", (width // 2, 0), (width // 2, height))]
    )


def measure(video, model, peer, stride):
    """Scan without labels, name that result afterwards, and scan with them."""
    print(f"\n{video}" + (f"\ntarget: {TARGETS[video]}" if video in TARGETS else ""))
    lines = lines_for(video)
    wm.scan(video, end=2)  # Compiles.
    with TemporaryDirectory() as folder:
        report("without", video, *timed(lambda: wm.scan(video, lines=lines, output=folder)))
        report("afterwards", video, *timed(lambda: wm.label(folder, model)[0]))
    result, ours = timed(lambda: wm.scan(video, lines=lines, labels=model))
    report("with", video, result, ours)
    if peer is None:
        return
    (boxes, counts, share), seconds = timed(lambda: every_frame(video, peer, lines[0], stride))
    theirs = seconds / share
    if stride == 1:
        boxes, objects = travellers(boxes)
        show("every frame", theirs, counts, objects, "tracks", box_scores(video, boxes))
    else:
        show("every frame", theirs, f"estimated from {len(boxes)} frames")
    print("ours takes 1/{:.0f} of the time, and 1/{:.0f} of the processor's".format(*theirs / ours))


def show(name, seconds, *facts):
    print("{:12}{:7.1f} s{:7.1f} core-s ".format(name, *seconds), *facts, flush=True)


def report(name, video, result, seconds):
    scores = box_scores(video, boxes_by_frame(result))
    show(name, seconds, result.counts, len(result.tracks), "tracks", scores)
    for each in result.label_counts:
        print(f"    {each.line} {each.label}: {each.forward} forward, {each.backward} backward")
    for what, right in namings(video, result.crossings) if result.label_counts else ():
        print(f"    {what:28}{sum(right):3} of {len(right)}{np.mean(right):6.0%}")


def namings(video, crossings):
    """Whether each track that crosses a line is named rightly."""
    crossings = {each.track: each for each in crossings}.values()
    if video == PETS:
        yield "person", [each.label == "person" for each in crossings]
    if video == MOTORWAY:
        classes = {
            each: each.label in (("truck", "bus") if is_among(each, TRUCKS) else ("car",))
            for each in crossings
        }
        yield "vehicle", [each.label in VEHICLES for each in crossings]
        yield "car against truck or bus", [classes[c] for c in classes if not is_among(c, VANS)]
        yield "the same, if vans are cars", [*classes.values()]


def is_among(crossing, places):
    return any(
        abs(at - crossing.time) < 0.4 and abs(x - crossing.point[0]) < 35 for at, x in places
    )


def every_frame(video, model, line, stride):
    """The model on whole frames, with ByteTrack: boxes by frame, counts, and the share of frames.

    With a stride, only its time is of use.
    """
    import supervision as sv
    from trackers import ByteTrackTracker

    boxes, counter = {}, LineCounter(line)
    with open_source(video) as source:
        tracker = ByteTrackTracker(frame_rate=source.fps)
        for frame in source.frames():
            if frame.index % stride:
                continue
            found = [each for each in model(frame.picture.array()) if label_of(each[1]) != "other"]
            detections = sv.Detections(
                xyxy=np.array([box for box, _, _ in found]).reshape(-1, 4),
                confidence=np.array([score for _, _, score in found]),
            )
            tracked = tracker.update(detections.with_nms(0.7, class_agnostic=True))
            rows = np.column_stack([tracked.tracker_id, tracked.xyxy])
            boxes[frame.index] = rows = rows[rows[:, 0] >= 0]
            for track, *box in rows.tolist():
                x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
                counter.update(track, frame.time, x, y, *counter.locate(x, y, box))
    return boxes, counter.counts, len(boxes) / (frame.index + 1)


def travellers(boxes):
    """The boxes of tracks that moved by their own width, so that parked cars do not count."""
    rows = np.concatenate([np.empty((0, 5)), *boxes.values()])
    tracks = {track: rows[rows[:, 0] == track, 1:] for track in set(rows[:, 0])}
    kept = [
        track
        for track, own in tracks.items()
        if np.ptp(own[:, :2] + own[:, 2:], axis=0).max() / 2 > np.median(own[:, 2] - own[:, 0])
    ]
    return {index: rows[np.isin(rows[:, 0], kept)] for index, rows in boxes.items()}, len(kept)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path, help="measure these instead")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    parser.add_argument("--quick", action="store_true", help="only the two short measurements")
    parser.add_argument(
        "--stride", type=int, default=100, help="time the peer on one frame in so many; 1 scores it"
    )
    options = parser.parse_args()
    if not is_installed() or not (options.videos or DATA.is_dir()):
        print(f"Not measured: this needs the extra 'labels', and videos or footage in {DATA}.")
        return
    model, seconds = timed(lambda: load_model(wm.Settings(labels=options.model)))
    print(f"{options.model} on {model.device}, loaded in {seconds[0]:.1f} s")
    peer = HubModel(options.model, resize=True)
    for each in model, peer:
        each(np.zeros((240, 320, 3), np.uint8))
    import_module("trackers")  # Not on the peer's time.
    known = {video.resolve(): video for video in TARGETS}
    given = [known.get(video.resolve(), video) for video in options.videos]
    for video in given or ((TUD, ROOM) if options.quick else TARGETS):
        measure(video, options.model, None if video in (TUD, MOTORWAY) else peer, options.stride)


if __name__ == "__main__":
    main()
