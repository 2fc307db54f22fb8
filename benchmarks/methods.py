"""The published methods' speed beside OpenCV's. docs/methods.md gives their accuracy commands."""

import argparse
import time
from itertools import islice, product
from pathlib import Path
from statistics import geometric_mean

import cv2

import whatmoved as wm
from whatmoved.demo import scene
from whatmoved.evaluation.boxes import boxes_in
from whatmoved.evaluation.contestants import Peer
from whatmoved.video import open_source

CLIPS = Path(__file__).resolve().parents[2] / "shared" / "data" / "clips"
NAMES = "traffic_camera.mp4", "one-by-one-person-detection.mp4"
SIZES = (320, 240), (1280, 720), (1920, 1080)
TURN = 10
"""Frames that each runner takes in a row. Taking turns shares the machine's noise among them."""

# Ours, its peer, and how many times as fast it should be.
CONTESTS = [
    ("SingleGaussian", "MOG2", 4),
    ("GaussianMixture", "MOG2", 4),
    ("single", "MOG2 + boxes", 4),
    ("gmm", "MOG2 + boxes", 4),
    ("morph", "recipe + boxes", 3),
    ("contour", "recipe + boxes", 1.5),
]


def runners():
    """The classes and MOG2 give masks. The methods run through `Detector`, and give objects too."""
    plain, recipe = Peer("mog2"), Peer("mog2-recipe")
    return {
        "MOG2": Peer("mog2"),
        "MOG2 + boxes": lambda frame: boxes_in(plain(frame), 5),
        "recipe + boxes": lambda frame: boxes_in(recipe(frame), 5),
        "SingleGaussian": wm.SingleGaussian().apply,
        "GaussianMixture": wm.GaussianMixture().apply,
        **{name: wm.Detector(method=name).update for name in ("single", "gmm", "morph", "contour")},
    }


def footage(name):
    if not CLIPS.is_dir():
        yield from (frame for frame, _ in scene.frames())
        return
    with open_source(CLIPS / name) as source:
        yield from (frame.picture.array() for frame in source.frames())


def seconds_a_frame(name, size, count):
    """Each runner's mean time, after a first third of the frames in which the models settle."""
    running, frames = runners(), footage(name)
    spent, timed = dict.fromkeys(running, 0.0), 0
    for first in range(0, count, TURN):
        batch = [
            cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in islice(frames, TURN)
        ]
        counts = first >= count // 3
        timed += counts * len(batch)
        for label, run in running.items():
            began = time.perf_counter()
            for frame in batch:
                run(frame)
            spent[label] += counts * (time.perf_counter() - began)
    return {label: seconds / timed for label, seconds in spent.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the smallest size, and fewer frames")
    quick = parser.parse_args().quick
    names = NAMES if CLIPS.is_dir() else ["generated scene"]
    print(f"Geometric means over: {', '.join(names)}")
    print(f"{'':17}{'size':>10}{'threads':>8}{'ms':>8}  {'peer':15}{'ms':>7}{'ratio':>7}  target")
    for size, threads in product(SIZES[:1] if quick else SIZES, (1, 2)):
        cv2.setNumThreads(threads)
        runs = [seconds_a_frame(name, size, 150 if quick else 300) for name in names]
        for ours, peer, target in CONTESTS:
            mine, theirs = (1000 * geometric_mean(run[x] for run in runs) for x in (ours, peer))
            print(
                f"{ours:17}{'{}×{}'.format(*size):>10}{threads:8}{mine:8.2f}  {peer:15}"
                f"{theirs:7.2f}{theirs / mine:6.1f}×  ≥ {target}×"
            )


if __name__ == "__main__":
    main()
