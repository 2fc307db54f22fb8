"""Labels: accuracy with the real model, and our cost beside that model on every frame.

Needs the extra `labels`. The peer's ByteTrack is Roboflow's, which would bring a second OpenCV:
pip install supervision && pip install --no-deps trackers
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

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
GATE = [wm.Line("gate", (384, 0), (384, 576))]
LANES = [wm.Line("up", (130, 503), (560, 503)), wm.Line("down", (715, 503), (1130, 503))]
RACES = {
    PETS: "14 forward and 18 backward, 21 objects; a tenth of the time",
    ROOM: "6 objects; a fiftieth of the time",
}
HEAVY = []
"""The line, time and x at which a truck or a bus crosses on the motorway (model-labelled)."""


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


def crossing_labels(result):
    labels = {track.id: track.label for track in result.tracks}
    return [(each, labels[each.track]) for each in result.crossings]


def report_accuracy(model):
    print("Boxes (target: TUD F1 ≥ 0.80 and MOTA ≥ 0.65; PETS no worse than without labels)")
    for video in TUD, PETS:
        for labels in False, model:
            result = wm.scan(video, labels=labels, lines=GATE if video == PETS else [])
            scores = box_scores(video, boxes_by_frame(result))
            print(
                f"{video.parent.name:16}{'with' if labels else 'without':9}{scores}", result.counts
            )
    people = [label == "person" for _, label in crossing_labels(result)]
    result = wm.scan(MOTORWAY, labels=model, lines=LANES)
    print("Motorway (target: 28 up and 24 down, within one)", result.counts)
    crossings = crossing_labels(result)
    vehicles = [label in VEHICLES for _, label in crossings]
    classes = [(label in ("truck", "bus")) == is_heavy(each) for each, label in crossings]
    print("Crossings named rightly")
    for what, right, target in (
        ("person, in PETS", people, 95),
        ("vehicle, on the motorway", vehicles, 95),
        ("car against truck or bus", np.logical_and(classes, vehicles), 90),
    ):
        print(f"{what:26}{sum(right):3} of {len(right)}{np.mean(right):6.0%}  target ≥ {target}%")


def is_heavy(crossing):
    return any(
        line == crossing.line and abs(at - crossing.time) < 0.5 and abs(x - crossing.point[0]) < 40
        for line, at, x in HEAVY
    )


def every_frame(video, model, line, stride):
    """The model on whole frames, with ByteTrack: boxes by frame, counts, and the seconds spent.

    With a stride, only the time is of use: it is scaled up to all frames.
    """
    import supervision as sv
    from trackers import ByteTrackTracker

    boxes, counter, began = {}, LineCounter(line), time.perf_counter()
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
    return boxes, counter.counts, (time.perf_counter() - began) * stride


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


def race(video, name, peer, stride):
    """Both count across the picture's middle. Neither is charged for loading the model."""
    with open_source(video) as source:
        width, height = source.size
    line = wm.Line("middle", (width // 2, 0), (width // 2, height))
    print(f"\n{video}" + (f" (target: {RACES[video]})" if video in RACES else ""), flush=True)
    wm.scan(video, end=2)
    began = time.perf_counter()
    result = wm.scan(video, labels=name, lines=[line])
    ours, scores = time.perf_counter() - began, box_scores(video, boxes_by_frame(result))
    print(
        f"ours        {ours:8.1f} s",
        result.counts[line.name],
        len(result.tracks),
        "objects",
        scores,
    )
    boxes, counts, theirs = every_frame(video, peer, line, stride)
    if stride == 1:
        boxes, objects = travellers(boxes)
        print(f"every frame {theirs:8.1f} s", counts, objects, "objects", box_scores(video, boxes))
    else:
        print(f"every frame {theirs:8.1f} s, estimated from one frame in {stride}")
    print(f"ours takes 1/{theirs / ours:.1f} of the time", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path, help="race on these, and skip accuracy")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")
    parser.add_argument("--quick", action="store_true", help="time the peer on one frame in 50")
    options = parser.parse_args()
    if not is_installed() or not (options.videos or DATA.is_dir()):
        print(f"Not measured: this needs the extra 'labels', and videos or footage in {DATA}.")
        return
    began = time.perf_counter()
    model = load_model(wm.Settings(labels=options.model))
    print(f"{options.model} on {model.device}, loaded in {time.perf_counter() - began:.1f} s")
    peer = HubModel(options.model, resize=True)
    for each in model, peer:
        each(np.zeros((240, 320, 3), np.uint8))
    if not options.videos:
        report_accuracy(options.model)
    for video in options.videos or RACES:
        race(video, options.model, peer, 50 if options.quick else 1)


if __name__ == "__main__":
    main()
