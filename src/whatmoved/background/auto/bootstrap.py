"""A first background from pictures taken far apart."""

from collections.abc import Sequence
from itertools import combinations

import cv2
import numpy as np

from whatmoved.simd.memory import Bytes

DRIFT = 6.0
_PATCH = 4
TOLERANCE = 3.0
"""The mean difference in a patch, in grey levels, at which two pictures half agree."""


def like_the_first(samples: Sequence[Bytes]) -> list[Bytes]:
    """The pictures in which most of the view, its light and its colour are as at the start."""
    coarse = [
        np.array([cv2.resize(cv2.blur(plane, (9, 9)), (24, 18)) for plane in planes])
        for planes in samples
    ]
    changes = np.abs(np.array(coarse, np.float32) - coarse[0])
    drifts = np.quantile(changes[:, 0] + 2 * (changes[:, 1] + changes[:, 2]), 0.4, axis=(1, 2))
    return [planes for planes, drift in zip(samples, drifts, strict=True) if drift <= DRIFT]


def differ(one: Bytes, other: Bytes) -> bool:
    """Whether any spot differs by more than mild noise would make it."""
    return any(
        cv2.minMaxLoc(cv2.blur(cv2.absdiff(a, b), (3, 3)))[1] > DRIFT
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
        agreement = 1 / (1 + (difference / np.float32(TOLERANCE)) ** 2)
        support[one] += agreement
        support[other] += agreement
    choice = cv2.medianBlur(support.argmax(axis=0).astype(np.uint8), 3)
    choice = cv2.resize(choice, (width, height), interpolation=cv2.INTER_NEAREST)
    planes = samples[0].copy()
    for index, sample in enumerate(samples):
        np.copyto(planes, sample, where=choice == index)
    return planes
