"""The published methods' speed beside OpenCV's. docs/methods.md gives their accuracy commands."""

import argparse
from itertools import product
from statistics import geometric_mean

import cv2

import whatmoved as wm
from benchmarks.timing import SIZES, clips, footage, race
from whatmoved.evaluation.boxes import boxes_in
from whatmoved.evaluation.methods import Peer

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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the smallest size, and fewer frames")
    quick = parser.parse_args().quick
    chosen = clips()
    print(f"{'':17}{'size':>10}{'threads':>8}{'ms':>8}  {'peer':15}{'ms':>7}{'ratio':>7}  target")
    for size, threads in product(SIZES[:1] if quick else SIZES, (1, 2)):
        cv2.setNumThreads(threads)
        runs = [race(runners(), footage(clip, size), 90 if quick else 210) for clip in chosen]
        for ours, peer, target in CONTESTS:
            mine, theirs = (geometric_mean(run[x] for run in runs) for x in (ours, peer))
            print(
                f"{ours:17}{'{}×{}'.format(*size):>10}{threads:8}{mine:8.2f}  {peer:15}"
                f"{theirs:7.2f}{theirs / mine:6.1f}×  ≥ {target}×"
            )


if __name__ == "__main__":
    main()
