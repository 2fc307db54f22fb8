"""`Detector.update` beside the MOG2 recipe with `findContours`."""

import argparse
from itertools import product
from statistics import geometric_mean

import cv2

import whatmoved as wm
from benchmarks.timing import SIZES, clips, footage, race, sequences
from whatmoved.evaluation.methods import Peer


def contest(path, size, count):
    """Our milliseconds, theirs, and the size that we analyse."""
    detector, recipe = wm.Detector(), Peer("mog2-recipe")

    def theirs(frame):
        return cv2.findContours(recipe(frame), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)

    times = race({"ours": detector.update, "theirs": theirs}, footage(path, size), count)
    return *times.values(), detector.update(next(footage(path, size))).analysis_mask.shape[::-1]


def show(name, threads, runs):
    ours, theirs = (geometric_mean(run[column] for run in runs) for column in (0, 1))
    analysed = "{}×{}".format(*runs[0][2])
    print(f"{name:14}{threads:8}{analysed:>10}{ours:8.2f}{theirs:11.2f}{theirs / ours:7.1f}×")
    return theirs / ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one thread only")
    quick = parser.parse_args().quick
    print(f"{'':15}threads  analysed      ms  recipe ms   ratio   (targets: 3×; 8× at 1080p)")
    for threads in (1,) if quick else (1, 2):
        cv2.setNumThreads(threads)
        ratios = []
        for name, path in sequences().items():
            length = len(list(footage(path, (8, 8))))
            ratios.append(show(name, threads, [contest(path, None, min(length, 1500))]))
        if ratios:
            print(f"Geometric mean of the sequences: {geometric_mean(ratios):.1f}×")
    for size, threads in product((*SIZES, (3840, 2160)), (1,) if quick else (1, 2)):
        cv2.setNumThreads(threads)
        count = 90 if size[0] > 2000 else 210
        chosen = clips()
        show("{}×{}".format(*size), threads, [contest(clip, size, count) for clip in chosen])


if __name__ == "__main__":
    main()
