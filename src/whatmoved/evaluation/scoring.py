"""`evaluate`: scoring methods on one sequence or a tree of them."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from whatmoved.errors import InputError, SettingsError
from whatmoved.evaluation.results import Evaluation
from whatmoved.evaluation.runner import Plan, Runner
from whatmoved.evaluation.scorer import Scorer
from whatmoved.evaluation.scores import Score
from whatmoved.evaluation.sequences import LAYOUTS, find_masks, find_sequences
from whatmoved.settings import Settings

Progress = Callable[[float, float, str], None]
"""Is told how many sequences are done, with a fraction, of how many, and the current one's name."""

MAX_TOLERANCE = 200


def evaluate(
    path: str | PathLike[str],
    method: str | list[str] | None = None,
    *,
    truth: str | PathLike[str] | None = None,
    masks: str | PathLike[str] | None = None,
    look_ahead: bool = False,
    numbered_from: int | None = None,
    tolerance: int | None = None,
    settings: Settings | str | PathLike[str] | None = None,
    progress: Progress | None = None,
    on_error: Callable[[InputError], None] | None = None,
    **options: Any,
) -> Evaluation:
    """Score methods against ground truth. Frames go through `Detector.update` in order.

    Args:
        path: A sequence in the layout of CDnet, the Background Models Challenge or MOTChallenge,
            a tree of them, or the input that `truth` belongs to.
        method: One name or several: ours, `mog2`, `knn`, `mog2-recipe`, `knn-recipe` or `all`.
            The default is the settings' method, or none if `masks` is given.
        truth: A folder of masks, a video of masks or a MOTChallenge text file.
        masks: Masks made elsewhere, to score: a folder, a video, or a tree like that at `path`.
        look_ahead: Let `auto` build its first background from later frames, as `scan` does.
        numbered_from: The number that the truth's file names give the first frame.
        tolerance: Pixels within which outlines agree. The default is 0.8% of the diagonal.
        settings: Settings for our methods, or their file; `options` are laid over them.
        on_error: Is given the error of a sequence that cannot be scored, and the rest go on.

    Raises:
        InputError: Something cannot be read, or frames and truth do not pair up.

    Example:
        >>> result = evaluate("dataset/baseline", ["gmm", "mog2"])
        >>> result.means["gmm"].f, result.scores[0].recall
    """
    if tolerance is not None and tolerance not in range(MAX_TOLERANCE + 1):
        raise SettingsError(f"tolerance must be a whole number from 0 to {MAX_TOLERANCE}")
    plan = Plan.checked(
        method,
        settings,
        default=None if masks is None else [],
        look_ahead=look_ahead,
        numbered_from=numbered_from,
        **options,
    )
    sequences = find_sequences(Path(path), None if truth is None else Path(truth))
    if sequences[0].truth is None:
        raise InputError(f"{path}: no truth was found. Name it, or lay it out as {LAYOUTS}")
    scores: list[Score] = []
    for done, sequence in enumerate(sequences):
        try:
            ready = find_masks(Path(masks), sequence, alone=len(sequences) == 1) if masks else None
            with Runner(sequence, plan, ready) as runner:
                scorer = Scorer(runner, plan.settings, tolerance)
                last = runner.truth.last if runner.truth else None
                length = last or (runner.source and runner.source.frame_count) or 1
                for step in runner.run(decode=bool(plan.methods), last=last):
                    scorer.add(step)
                    if progress:
                        progress(done + min(step.index / length, 1), len(sequences), sequence.name)
            found = scorer.scores()
            if not found:
                raise InputError(f"{sequence.truth}: temporalROI.txt leaves no frame to score")
            scores += found
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
    return Evaluation(scores)
