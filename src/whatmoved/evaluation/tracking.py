"""Scoring boxes and ids against MOTChallenge truth.

MOTA follows Bernardin and Stiefelhagen (2008) and IDF1 follows Ristani et al. (2016), with ties
settled as MOTChallenge's own scorer, TrackEval, settles them.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import lap
import numpy as np
from numpy.typing import NDArray

from whatmoved.errors import InputError
from whatmoved.records.moment import MovingObject

Rows = NDArray[np.float64]
"""One frame's objects, N × 5: id, x1, y1, x2, y2."""

Boxes = dict[int, Rows]
"""Objects by frame number, from 0. A frame that is not listed has none."""

_NONE: Rows = np.empty((0, 5))
_MAX_NUMBER = 1e12
_SCORED, _DISTRACTOR, _LEFT_OUT = range(3)
_DISTRACTOR_CLASSES = ("2", "7", "8", "12")
"""MOT17's person on a vehicle, static person, distractor and reflection."""


@dataclass(frozen=True, slots=True)
class TrackScores:
    """How well reported boxes and their ids agree with the labelled ones.

    Attributes:
        labelled: The number of labelled boxes, over all frames.
        reported: The number of reported boxes.
        matched: Pairs of the two, frame by frame, whatever their ids.
        followed: Pairs when a match from the frame before takes precedence, as MOTA counts.
        id_switches: Times that a labelled object was matched to another id than last time.
        identified: Pairs when each labelled object may have only one id throughout.
    """

    labelled: int
    reported: int
    matched: int
    followed: int
    id_switches: int
    identified: int

    @property
    def precision(self) -> float:
        return self.matched / max(1, self.reported)

    @property
    def recall(self) -> float:
        return self.matched / max(1, self.labelled)

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(1, self.labelled + self.reported)

    @property
    def mota(self) -> float:
        """One minus the misses, false boxes and id switches for each labelled box."""
        return (2 * self.followed - self.reported - self.id_switches) / max(1, self.labelled)

    @property
    def idf1(self) -> float:
        return 2 * self.identified / max(1, self.labelled + self.reported)


def read_mot(path: str | Path) -> Boxes:
    """Read `frame, id, left, top, width, height[, flag, ...]` lines; flag 0 leaves a box out.

    The format counts frames and pixels from 1, and the result counts both from 0.
    """
    return scored_boxes(read_mot_labels(path))


def scored_boxes(labels: Boxes) -> Boxes:
    """Those of `read_mot_labels` that a method has to find."""
    scored = {frame: rows[rows[:, 5] == _SCORED, :5] for frame, rows in labels.items()}
    return {frame: rows for frame, rows in scored.items() if len(rows)}


def without_distractors(found: Rows, labels: Rows) -> Rows:
    """Drop the boxes that match a distractor, once all are matched to all labels (TrackEval).

    Args:
        labels: One frame of `read_mot_labels`.
    """
    is_distractor = labels[:, 5] == _DISTRACTOR
    if not (len(found) and is_distractor.any()):
        return found
    iou = overlaps(labels[:, :5], found)
    pairs = _best_pairs(iou * (iou >= 0.5 - 1e-12))
    return np.delete(found, [column for row, column in pairs if is_distractor[row]], axis=0)


def read_mot_labels(path: str | Path) -> Boxes:
    """Every box of a file, with a sixth column: whether it is scored, a distractor or neither."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    frames: defaultdict[int, dict[float, tuple[float, ...]]] = defaultdict(dict)
    for number, line in enumerate(lines, 1):
        fields = re.findall(r'[^,\s"]+', line)
        if not fields or fields[0].startswith("#"):
            continue
        try:
            frame, identity, left, top, width, height, *flag = _numbers(fields[:7])
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
        rows = frames[int(frame) - 1]
        if identity in rows:
            raise InputError(f"{path}, line {number}: id {identity:g} is in frame {frame:g} twice")
        # Only the nine columns of MOT16 and later hold a class; MOT15's ten hold a position there.
        is_distractor = len(fields) == 9 and fields[7].removesuffix(".0") in _DISTRACTOR_CLASSES
        role = _SCORED if flag != [0] else _DISTRACTOR if is_distractor else _LEFT_OUT
        rows[identity] = identity, left - 1, top - 1, left - 1 + width, top - 1 + height, role
    return {frame: np.array([*rows.values()]) for frame, rows in sorted(frames.items())}


def _numbers(fields: list[str]) -> list[float]:
    try:
        numbers = [float(field) for field in fields]
    except ValueError:
        numbers = [math.nan]
    if len(numbers) < 6 or not all(abs(number) < _MAX_NUMBER for number in numbers):
        raise ValueError("expected frame, id, left, top, width, height as numbers between commas")
    if numbers[0] < 1 or not numbers[0].is_integer():
        raise ValueError("frames are numbered 1, 2, 3 and so on")
    if min(numbers[4:6]) < 0:
        raise ValueError("a box has a negative width or height")
    return numbers


def boxes_of(objects: Iterable[MovingObject]) -> Rows:
    """One moment's objects as rows."""
    return np.array([(found.id, *found.box) for found in objects], np.float64).reshape(-1, 5)


def overlaps(first: Rows, second: Rows) -> NDArray[np.float64]:
    """The intersection over union of each pair, len(first) × len(second)."""
    a, b = first[:, None, 1:], second[None, :, 1:]
    sides = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    shared = sides.clip(min=0).prod(axis=2)
    areas = (a[..., 2:] - a[..., :2]).prod(axis=2) + (b[..., 2:] - b[..., :2]).prod(axis=2)
    return np.asarray(shared / np.maximum(areas - shared, 1e-12))


def score_tracks(
    truth: Mapping[int, Rows], found: Mapping[int, Rows], *, min_iou: float = 0.5
) -> TrackScores:
    """Score reported boxes. Two boxes can match if their IoU is at least `min_iou`."""
    matched = followed = switches = 0
    together: Counter[tuple[float, float]] = Counter()
    before: dict[float, float] = {}
    latest: dict[float, float] = {}
    for frame in sorted(truth):
        labelled, reported = truth[frame], found.get(frame, _NONE)
        if not len(labelled) or not len(reported):
            continue
        ours, theirs = labelled[:, 0], reported[:, 0]
        iou = overlaps(labelled, reported)
        near = iou >= min_iou - 1e-12
        rows, columns = near.nonzero()
        together.update(zip(ours[rows], theirs[columns], strict=True))
        matched += len(_best_pairs(near.astype(np.float64)))
        continued = np.array([before.get(one, math.nan) for one in ours])[:, None] == theirs
        before = {ours[i]: theirs[j] for i, j in _best_pairs(near * (iou + 1000 * continued))}
        followed += len(before)
        switches += sum(int(latest.get(one, other) != other) for one, other in before.items())
        latest |= before
    totals = (sum(map(len, boxes.values())) for boxes in (truth, found))
    return TrackScores(next(totals), next(totals), matched, followed, switches, _identify(together))


def _identify(together: Counter[tuple[float, float]]) -> int:
    """The most matches that a one-to-one pairing of ids can keep."""
    if not together:
        return 0
    rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in np.array([*together]).T)
    frames = np.zeros((rows.max() + 1, columns.max() + 1))
    frames[rows, columns] = [*together.values()]
    return int(sum(frames[pair] for pair in _best_pairs(frames)))


def _best_pairs(gains: NDArray[np.float64]) -> list[tuple[int, int]]:
    """The one-to-one pairs of rows and columns with the greatest total gain (Jonker-Volgenant)."""
    columns = lap.lapjv(-gains, extend_cost=True)[1].tolist()
    return [pair for pair in enumerate(columns) if pair[1] >= 0 and gains[pair] > 0]
