"""Asking a model about parts of a picture."""

from collections.abc import Sequence
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np

from whatmoved.errors import SettingsError
from whatmoved.labels.hub import HubModel
from whatmoved.labels.names import Finding, label_of
from whatmoved.labels.parameters import LABELS as p
from whatmoved.labels.windows import Window
from whatmoved.settings.base import quoted
from whatmoved.settings.labels import LabelSettings, Model

_loading = Lock()


def load_model(settings: LabelSettings) -> Model | None:
    """The model that the settings ask for. A process loads each only once."""
    if not isinstance(model := settings.label_model, str):
        return model
    with _loading:
        return _hub_model(model, repr(settings.label_stamp()))


@lru_cache(4)
def _hub_model(name: str, stamp: str) -> HubModel:
    return HubModel(name)


def ask(model: Model, windows: Sequence[Window]) -> list[list[Finding]]:
    """What the model finds in each window, in the source's pixels."""
    images = [window.image for window in windows]
    answers = model.batch(images) if isinstance(model, HubModel) else map(model, images)
    return [
        [
            Finding(window.to_source(box), label, score)
            for box, label, score in _checked(answer)
            if score >= p.least_score and (box[2:] > box[:2]).all()
        ]
        for window, answer in zip(windows, answers, strict=True)
    ]


def _checked(answer: Any) -> list[tuple[Any, Any, float]]:
    rows, item = [], answer
    try:
        for item in () if answer is None else answer:
            box, name, score = item
            box, score = np.array([*map(float, box)]), float(score)
            if not (isinstance(name, str) and len(box) == 4 and 0 <= score <= 1):
                raise ValueError
            if np.isfinite(box).all():
                rows.append((box, label_of(name), score))
    except TypeError, ValueError:
        raise SettingsError(
            "labels: the function must return ((x1, y1, x2, y2), class name, score from 0 to 1)"
            f" for each object, not {quoted(item)}"
        ) from None
    return rows
