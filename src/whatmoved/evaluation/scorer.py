"""From a runner's frames to each method's `Score`."""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from whatmoved.evaluation.boxes import boxes_in, tally_boxes
from whatmoved.evaluation.labels import Labels
from whatmoved.evaluation.methods import OURS, MethodOutput
from whatmoved.evaluation.pixels import PixelTruth, Tally
from whatmoved.evaluation.runner import FrameOutputs, Runner
from whatmoved.evaluation.scores import Score, measures
from whatmoved.evaluation.tracking import Boxes, Rows, boxes_of, score_tracks
from whatmoved.evaluation.truth import BoxTruth, MaskTruth
from whatmoved.settings import Settings


class Scorer:
    """Scores a runner's frames as they come.

    Args:
        tolerance: Pixels within which outlines agree.
    """

    def __init__(self, runner: Runner, settings: Settings, tolerance: int | None = None) -> None:
        self._runner, self._settings, self._tolerance = runner, settings, tolerance
        self._tallies: defaultdict[str, Tally] = defaultdict(Counter)
        self._labelled: Boxes = {}
        self._found: defaultdict[str, Boxes] = defaultdict(dict)
        self._confirmed: defaultdict[str, set[int]] = defaultdict(set)
        self._size, self._frames = (0, 0), 0

    def add(self, step: FrameOutputs) -> None:
        """Score a frame, if it has truth."""
        truth = self._runner.truth
        known: Any = truth and truth.at(step.index)
        if known is None:
            return
        self._frames += 1
        outputs = {name: output() for name, output in step.outputs.items()}
        if isinstance(truth, MaskTruth):
            self._add_pixels(step.index, known, outputs)
        else:
            self._add_boxes(step.index, known, outputs)

    def _add_pixels(self, index: int, labels: Labels, outputs: dict[str, MethodOutput]) -> None:
        self._runner.check_sizes(index, labels, {name: v.mask for name, v in outputs.items()})
        truth = PixelTruth(labels, self._tolerance)
        for name, output in outputs.items():
            self._tallies[name].update(truth.tally(output.mask))

    def _add_boxes(self, index: int, labelled: Rows, outputs: dict[str, MethodOutput]) -> None:
        truth = self._runner.truth
        assert isinstance(truth, BoxTruth)
        self._labelled[index] = labelled
        for name, output in outputs.items():
            height, width = output.mask.shape
            self._size = width, height
            if output.objects is None:
                found = boxes_in(output.mask, self._settings.smallest((width, height)))
            else:
                found = boxes_of(output.objects)
                self._confirmed[name].update(each.id for each in output.objects if each.confirmed)
            self._found[name][index] = truth.counted(index, found)

    def scores(self) -> list[Score]:
        """A score for each method."""
        rates = {each.name: each.fps for each in self._runner.methods}
        return [
            Score(self._runner.sequence.name, name, self._frames, rates.get(name), **self._of(name))
            for name in self._tallies or self._found
        ]

    def _of(self, name: str) -> dict[str, Any]:
        if not self._labelled:
            return measures(self._tallies[name])
        found, tally = self._found[name], Counter[str]()
        if name in self._confirmed:  # As in a scan's tables, from the first sighting.
            kept = list(self._confirmed[name])
            found = {index: rows[np.isin(rows[:, 0], kept)] for index, rows in found.items()}
        for index, labelled in self._labelled.items():
            tally.update(tally_boxes(labelled, found[index], self._size))
        tracks = score_tracks(self._labelled, found)
        values = measures(tally) | {"box_f1": tracks.f1}
        if name in OURS:  # The others give their objects no ids.
            values |= {"mota": tracks.mota, "idf1": tracks.idf1}
        return values
