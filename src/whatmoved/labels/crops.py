"""Naming tracks from pictures that were kept of them."""

from collections.abc import Sequence

import cv2
import numpy as np

from whatmoved.labels.boxes import size_of
from whatmoved.labels.model import ask
from whatmoved.labels.names import Ballot, best_for, distinct
from whatmoved.labels.parameters import LABELS as p
from whatmoved.labels.windows import Window, cut
from whatmoved.records.moment import Box
from whatmoved.records.picture import Image
from whatmoved.settings.labels import Label, Model

View = tuple[Image, Box]
"""A BGR picture, and the object's place in it."""


def name_tracks(model: Model, tracks: Sequence[Sequence[View]]) -> list[Label]:
    """A label for each track, by a vote over its views. The best view comes first."""
    ballots = [Ballot() for _ in tracks]
    for rank in range(max(map(len, tracks), default=0)):
        asked = [
            (ballot, *_framed(*views[rank]))
            for ballot, views in zip(ballots, tracks, strict=True)
            if rank < len(views) and not ballot.is_decided
        ]
        answers = ask(model, [window for _, window, _ in asked])
        for (ballot, _, box), findings in zip(asked, answers, strict=True):
            ballot.add(best_for(box, distinct(findings, lambda box, others: True)))
    return [ballot.label or "other" for ballot in ballots]


def _framed(image: Image, box: Box) -> tuple[Window, Image]:
    """The crop with a plain border, as detectors miss what fills the picture, and the box in it."""
    size = max(size_of(box), 1)
    side, mean = round(p.margin * size / 2), cv2.mean(image)
    image = cv2.copyMakeBorder(image, side, side, side, side, cv2.BORDER_CONSTANT, value=mean)
    return cut(image, (0, 0, image.shape[1], image.shape[0]), size), np.add(box, side)
