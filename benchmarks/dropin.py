"""The drop-in beside cv2's MOG2, with the same settings and threads."""

import argparse
from itertools import product
from statistics import geometric_mean, mean

import cv2

from benchmarks.timing import SIZES, clips, footage, race
from whatmoved.opencv import createBackgroundSubtractorMOG2


def contest(clip, size, grey, shadows, count):
    """Our milliseconds, theirs, and the share of equal pixels."""
    ours = createBackgroundSubtractorMOG2(detectShadows=shadows)
    theirs = cv2.createBackgroundSubtractorMOG2(detectShadows=shadows)
    unequal = []
    times = race(
        {"ours": ours.apply, "theirs": theirs.apply},
        footage(clip, size, grey=grey),
        count,
        lambda one, other: unequal.append(cv2.countNonZero(one ^ other) / one.size),
    )
    return *times.values(), 1 - mean(unequal)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the smallest size only")
    parser.add_argument("--no-shadows", action="store_true")
    options, ratios = parser.parse_args(), []
    chosen = clips()
    print(f"{'':18}threads      ms cv2's ms   ratio   worst  least agreement")
    for size, grey, threads in product(SIZES[: 1 if options.quick else 3], (False, True), (1, 2)):
        cv2.setNumThreads(threads)
        some = chosen if size == SIZES[0] else chosen[1::3]
        runs = [contest(clip, size, grey, not options.no_shadows, 240) for clip in some]
        ours, theirs, equal = zip(*runs, strict=True)
        ratios += (these := [b / a for a, b in zip(ours, theirs, strict=True)])
        print(
            f"{'{}×{}'.format(*size):>10} {'grey' if grey else 'colour':7}{threads:7}"
            f"{geometric_mean(ours):8.2f}{geometric_mean(theirs):9.2f}"
            f"{geometric_mean(these):7.1f}×{min(these):7.1f}×{min(equal):17.3%}"
        )
    print(f"Geometric mean {geometric_mean(ratios):.1f}× (target 6×), worst {min(ratios):.1f}×")


if __name__ == "__main__":
    main()
