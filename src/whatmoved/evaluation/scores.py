"""The measures, worked out from a sequence's counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from statistics import fmean

from whatmoved.evaluation.pixels import Tally

MEAN = "mean"
"""What stands for the sequence in a row that sums up several."""


@dataclass(frozen=True, slots=True)
class Score:
    """One method on one sequence. A measure that the truth cannot give is None.

    Attributes:
        frames: The number of frames scored.
        fps: Frames a second of the method alone, without decoding or scoring.
        fpr, fnr, pwc: False positive rate, false negative rate, percentage of wrong pixels.
        psnr: Decibels; infinite for masks without a wrong pixel.
        boundary_f: The F-measure of outline pixels.
        targets: True objects, counted in every frame.
        detected, errors: Targets that are at least half covered, and the rest.
        reported, false_objects: The method's objects, and those of them that touch no target.
        box_f1: The F-measure of boxes paired one to one at an IoU of 0.5.
    """

    sequence: str
    method: str
    frames: int
    fps: float | None = None
    recall: float | None = None
    specificity: float | None = None
    fpr: float | None = None
    fnr: float | None = None
    pwc: float | None = None
    precision: float | None = None
    f: float | None = None
    psnr: float | None = None
    ssim: float | None = None
    boundary_f: float | None = None
    targets: int = 0
    detected: int = 0
    errors: int = 0
    detection_rate: float | None = None
    error_rate: float | None = None
    reported: int = 0
    false_objects: int = 0
    false_rate: float | None = None
    box_f1: float | None = None
    mota: float | None = None
    idf1: float | None = None


def measures(tally: Tally) -> dict[str, float | None]:
    """The measures of a `Score` that follow from counts."""
    tp, fp, fn, tn = (tally[name] for name in ("tp", "fp", "fn", "tn"))
    pixels, wrong = tp + fp + fn + tn, fp + fn
    errors = tally["targets"] - tally["detected"]
    return {
        "recall": _share(tp, tp + fn),
        "specificity": _share(tn, tn + fp),
        "fpr": _share(fp, tn + fp),
        "fnr": _share(fn, tp + fn),
        "pwc": _share(100 * wrong, pixels),
        "precision": _share(tp, tp + fp),
        "f": _share(2 * tp, 2 * tp + wrong),
        "psnr": 10 * math.log10(pixels / wrong) if wrong else math.inf if pixels else None,
        "ssim": _share(tally["windows"] - tally["ssim_loss_ppm"] / 1e6, tally["windows"]),
        "boundary_f": _boundary_f(tally),
        **{name: tally[name] for name in ("targets", "detected", "reported", "false_objects")},
        "errors": errors,
        "detection_rate": _share(tally["detected"], tally["targets"]),
        "error_rate": _share(errors, tally["targets"]),
        "false_rate": _share(tally["false_objects"], tally["reported"]),
    }


def mean_score(scores: Sequence[Score]) -> Score:
    """One method over several sequences: counts are summed and measures averaged."""
    values = {}
    for field in fields(Score)[2:]:
        known = [value for score in scores if (value := getattr(score, field.name)) is not None]
        if known:
            values[field.name] = sum(known) if field.type is int else fmean(known)
    return Score(MEAN, scores[0].method, **values)  # type: ignore[arg-type]


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _boundary_f(tally: Tally) -> float | None:
    precision = _share(tally["outline_right"], tally["outline"])
    recall = _share(tally["outline_found"], tally["true_outline"])
    if precision is None and recall is None:
        return None
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0
