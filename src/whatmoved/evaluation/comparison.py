"""`compare`: methods side by side on chosen frames, and how fast each ran."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from whatmoved.errors import InputError, SettingsError
from whatmoved.evaluation.methods import OURS
from whatmoved.evaluation.runner import Plan, Runner
from whatmoved.evaluation.scoring import Progress
from whatmoved.evaluation.sequences import find_masks, find_sequences
from whatmoved.evaluation.sheet import Sheet
from whatmoved.records.picture import Image, Size
from whatmoved.settings import Settings

MAX_FRAMES = 50
_DEFAULT_FRAMES = 4
_DEFAULT_SPAN = 1500
"""Without truth, the default frames lie within this many, so that long videos take no longer."""


@dataclass(frozen=True, slots=True)
class Comparison:
    """What `compare` made.

    Attributes:
        picture: BGR, with a row for each chosen frame and a column for each method.
        fps: Each method's frames a second, without decoding.
        frames: How many frames of this `size` the rates were measured on.
    """

    picture: Image
    fps: dict[str, float]
    frames: int
    size: Size


def compare(
    path: str | PathLike[str],
    method: str | list[str] | None = None,
    *,
    frames: Iterable[int] = (),
    truth: str | PathLike[str] | None = None,
    masks: str | PathLike[str] | None = None,
    width: int = 320,
    settings: Settings | str | PathLike[str] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Run methods over one input, up to the last chosen frame, and draw their masks side by side.

    Args:
        path: A video, a folder of images, or one sequence with its truth.
        method: As for `evaluate`. The default is all of ours, and `mog2`.
        frames: The frames to show, numbered from 1. The default is four, evenly spread.
        width: The width of each panel in pixels.

    The other arguments are those of `evaluate`.
    """
    chosen = sorted({number - 1 for number in frames})
    if len(chosen) > MAX_FRAMES or (chosen and chosen[0] < 0):
        raise SettingsError(f"choose at most {MAX_FRAMES} frames, numbered from 1")
    if width not in range(120, 2001):
        raise SettingsError("width must be a whole number from 120 to 2000")
    plan = Plan.checked(method, settings, default=[*OURS, "mog2"], **options)
    sequence, *others = find_sequences(Path(path), None if truth is None else Path(truth))
    if others:
        raise SettingsError(f"{path} holds several sequences: name one, such as {sequence.name}")
    ready = None if masks is None else find_masks(Path(masks), sequence, alone=True)
    with Runner(sequence, plan, ready) as runner:
        assert runner.source is not None
        shown, seen = chosen or _spread(runner), 0
        sheet = Sheet(runner.source.size, width)
        for step in runner.run(last=shown[-1]):
            seen = step.index + 1
            if step.frame and step.index in shown:
                masks_now = {name: output().mask for name, output in step.outputs.items()}
                known = runner.truth.at(step.index) if runner.truth else None
                runner.check_sizes(step.index, known, masks_now)
                sheet.add(step.frame, known, masks_now)
            if progress:
                progress(seen / (shown[-1] + 1), 1, sequence.name)
    if seen <= (chosen[-1] if chosen else shown[0]):
        raise InputError(f"{path} has only {seen} frames: choose among them")
    rates = {each.name: each.fps for each in runner.methods}
    return Comparison(sheet.picture(rates), rates, seen, runner.source.size)


def _spread(runner: Runner) -> list[int]:
    """Frames from the middles of equal stretches, among those with truth if there are any."""
    assert runner.source is not None
    count, truth = runner.source.frame_count or 100, runner.truth
    scored = [index for index in range(count) if truth.covers(index)] if truth else []
    pool = scored or range(min(count, _DEFAULT_SPAN))
    middles = ((part + 0.5) / _DEFAULT_FRAMES for part in range(_DEFAULT_FRAMES))
    return sorted({pool[int(len(pool) * middle)] for middle in middles})
