"""From a trial's frames to each method's `Score`."""

from collections import Counter, defaultdict
from typing import Any

from whatmoved.evaluation.boxes import boxes_in, tally_boxes
from whatmoved.evaluation.labels import Labels
from whatmoved.evaluation.methods import OURS, Verdict
from whatmoved.evaluation.pixels import PixelTruth, Tally
from whatmoved.evaluation.runner import Round, Trial
from whatmoved.evaluation.scores import Score, measures
from whatmoved.evaluation.tracking import Boxes, Rows, boxes_of, score_tracks
from whatmoved.evaluation.truth import MaskTruth
from whatmoved.settings import Settings


class Judge:
    """Scores a trial's rounds as they come.

    Args:
        tolerance: Pixels within which outlines agree.
    """

    def __init__(self, trial: Trial, settings: Settings, tolerance: int | None = None) -> None:
        self._trial, self._settings, self._tolerance = trial, settings, tolerance
        self._tallies: defaultdict[str, Tally] = defaultdict(Counter)
        self._labelled: Boxes = {}
        self._found: defaultdict[str, Boxes] = defaultdict(dict)
        self._frames = 0

    def add(self, turn: Round) -> None:
        """Score a frame, if it has truth."""
        truth = self._trial.truth
        known: Any = truth and truth.at(turn.index)
        if known is None:
            return
        self._frames += 1
        verdicts = {name: verdict() for name, verdict in turn.verdicts.items()}
        if isinstance(truth, MaskTruth):
            self._add_pixels(turn.index, known, verdicts)
        else:
            self._add_boxes(turn.index, known, verdicts)

    def _add_pixels(self, index: int, labels: Labels, verdicts: dict[str, Verdict]) -> None:
        self._trial.check_sizes(index, labels, {name: v.mask for name, v in verdicts.items()})
        truth = PixelTruth(labels, self._tolerance)
        for name, verdict in verdicts.items():
            self._tallies[name].update(truth.tally(verdict.mask))

    def _add_boxes(self, index: int, labelled: Rows, verdicts: dict[str, Verdict]) -> None:
        self._labelled[index] = labelled
        for name, verdict in verdicts.items():
            height, width = verdict.mask.shape
            if verdict.objects is None:
                found = boxes_in(verdict.mask, self._settings.smallest((width, height)))
            else:
                found = boxes_of(verdict.objects)
            self._found[name][index] = found
            self._tallies[name].update(tally_boxes(labelled, found, (width, height)))

    def scores(self) -> list[Score]:
        """A score for each method."""
        rates = {each.name: each.fps for each in self._trial.contestants}
        return [
            Score(self._trial.sequence.name, name, self._frames, rates.get(name), **self._of(name))
            for name in self._tallies
        ]

    def _of(self, name: str) -> dict[str, Any]:
        values = measures(self._tallies[name])
        if self._labelled:
            tracks = score_tracks(self._labelled, self._found[name])
            values["box_f1"] = tracks.f1
            if name in OURS:  # The others give their objects no ids.
                values |= {"mota": tracks.mota, "idf1": tracks.idf1}
        return values
