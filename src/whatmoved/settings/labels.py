"""Settings of naming objects with a neural detector."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, PlainSerializer, PlainValidator

from whatmoved.settings.base import Section, quoted

DEFAULT_MODEL = "facebook/detr-resnet-50"

Label = Literal["person", "bicycle", "motorcycle", "car", "truck", "bus", "animal", "other"]
LABELS: tuple[Label, ...] = get_args(Label)
VEHICLES: tuple[Label, ...] = "bicycle", "motorcycle", "car", "truck", "bus"

Answer = Iterable[tuple[Sequence[float], str, float]]
"""For each object in a picture: its box (x1, y1, x2, y2), its class's name, and a score."""

Model = Callable[[Any], Answer | None]
"""Takes a BGR uint8 picture."""


def _parse_model(given: Any) -> bool | str | Model:
    if given is None or isinstance(given, bool) or callable(given):
        return given if given is not None else False
    if not isinstance(given, str | os.PathLike) or not (text := str(given).strip()):
        raise ValueError(f"give true, a model's name or folder, or a function, not {quoted(given)}")
    if text.lower() in ("true", "yes", "on", "false", "no", "off"):
        return text.lower() in ("true", "yes", "on")
    return os.path.expanduser(text)  # noqa: PTH111  A Path would turn a hub name's slash.


def _show_model(model: bool | str | Model) -> bool | str:
    if not callable(model):
        return model
    return f"<{getattr(model, '__name__', type(model).__name__).strip('<>')}>"


def parse_labels(given: Any) -> tuple[Label, ...]:
    """One label or several, as in "person,vehicle"."""
    texts = given if isinstance(given, list | tuple | set | frozenset) else [given or ""]
    names = {name for text in texts for name in str(text).lower().replace(",", " ").split()}
    if unknown := sorted(names - {*LABELS, "vehicle"}):
        raise ValueError(f"{quoted(unknown[0])} is no label: use {', '.join(LABELS)} or vehicle")
    names |= set(VEHICLES if "vehicle" in names else ())
    return tuple(label for label in LABELS if label in names)


class LabelSettings(Section):
    """How objects are named.

    Attributes:
        labels: True for the default model, a detector's hub name or folder, or a function from a
            BGR picture to `(box, name, score)` for each object in it.
        only: The labels that raise events and alerts. Giving any turns `labels` on.
    """

    labels: Annotated[
        bool | str | Model,
        PlainValidator(_parse_model, json_schema_input_type=bool | str),
        PlainSerializer(_show_model),
    ] = False
    only: Annotated[tuple[Label, ...], BeforeValidator(parse_labels)] = ()

    @property
    def label_model(self) -> str | Model | None:
        """The model that names objects, or None if they are not named."""
        if isinstance(self.labels, bool):
            return DEFAULT_MODEL if self.labels or self.only else None
        return self.labels

    def is_wanted(self, label: str | None) -> bool:
        """Whether `only` lets it raise an alert. One that is not named yet might be wanted."""
        return not self.only or label is None or label in self.only

    def label_stamp(self) -> object:
        """Changes whenever the model may have. A function's answers are never taken as current."""
        model = self.label_model
        if callable(model):
            return os.urandom(16).hex()
        files = sorted(Path(model).iterdir()) if model and Path(model).is_dir() else []
        return model and (model, [(file.name, file.stat().st_mtime_ns) for file in files])
