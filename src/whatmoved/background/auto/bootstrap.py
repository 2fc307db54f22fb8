"""A first background from pictures taken far apart."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from whatmoved.background.auto.levels import stretch
from whatmoved.parameters import DEFAULTS as p
from whatmoved.simd.memory import Bytes

_PATCH = 4


def like_the_first(samples: Sequence[Bytes]) -> list[Bytes]:
    """The pictures in which much of the view is as at the start, in the first's exposure."""
    coarse = np.array(
        [[cv2.resize(cv2.blur(plane, (9, 9)), (24, 18)) for plane in planes] for planes in samples],
        np.float32,
    )
    coarse[:, 1:] -= 128
    ratios = (coarse[0, 0] + p.luma_offset) / (coarse[:, 0] + p.luma_offset)
    alike = []
    for planes, small, gain in zip(samples, coarse, np.median(ratios, axis=(1, 2)), strict=True):
        change = small * gain - coarse[0]
        change = np.abs(change - np.median(change, axis=(1, 2), keepdims=True))
        drift = np.quantile(change[0] + 2 * (change[1] + change[2]), 0.4)
        if drift <= p.bootstrap_drift and 1 / p.most_gain < gain < p.most_gain:
            stretch(planes, (0.0, float(gain)))
            alike.append(planes)
    return alike


def differ(one: Bytes, other: Bytes) -> bool:
    """Whether any spot differs by more than mild noise would make it."""
    return any(
        cv2.minMaxLoc(cv2.blur(cv2.absdiff(a, b), (3, 3)))[1] > p.bootstrap_drift
        for a, b in zip(one, other, strict=True)
    )


def most_agreed(samples: Sequence[Bytes]) -> Bytes:
    """Each patch from the picture that most others repeat closely.

    A median would take a shirt that is there most of the time. Only the scene repeats exactly.
    """
    height, width = samples[0].shape[1:]
    coarse = -(-width // _PATCH), -(-height // _PATCH)
    support = np.zeros((len(samples), *coarse[::-1]), np.float32)
    for one, other in combinations(range(len(samples)), 2):
        difference = cv2.blur(cv2.absdiff(samples[one][0], samples[other][0]), (9, 9))
        difference = cv2.resize(difference, coarse, interpolation=cv2.INTER_NEAREST)
        agreement = 1 / (1 + (difference / np.float32(p.bootstrap_tolerance)) ** 2)
        support[one] += agreement
        support[other] += agreement
    choice = cv2.medianBlur(support.argmax(axis=0).astype(np.uint8), 3)
    choice = cv2.resize(choice, (width, height), interpolation=cv2.INTER_NEAREST)
    planes = samples[0].copy()
    for index, sample in enumerate(samples):
        np.copyto(planes, sample, where=choice == index)
    return planes
