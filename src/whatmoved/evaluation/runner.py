"""Running several methods side by side over one sequence, which is decoded once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from logging import getLogger
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from whatmoved.errors import InputError, SettingsError
from whatmoved.evaluation.labels import MOVING
from whatmoved.evaluation.methods import MethodOutput, TimedMethod, method_names, settings_for
from whatmoved.evaluation.sequences import Sequence
from whatmoved.evaluation.series import MaskFolder, MaskSeries, MaskVideo, Numbering, file_numbers
from whatmoved.evaluation.truth import BoxTruth, MaskTruth
from whatmoved.records.picture import Frame, Image
from whatmoved.settings import Settings
from whatmoved.settings.base import refuse_unknown
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.file import gather_settings
from whatmoved.video import open_source
from whatmoved.video.read.images import ImageFolder

READY_MASKS = "masks"
"""The name under which masks made elsewhere are listed."""

_TEXT = (".txt", ".csv")


@dataclass(frozen=True, slots=True)
class Plan:
    """What is run, and how. See `evaluate`."""

    methods: list[str]
    settings: Settings
    by_method: dict[str, Settings] = field(default_factory=dict)
    look_ahead: bool = False
    numbered_from: int | None = None

    @classmethod
    def checked(
        cls,
        method: str | list[str] | None,
        settings: Settings | str | PathLike[str] | None,
        *,
        default: list[str] | None = None,
        look_ahead: bool = False,
        numbered_from: int | None = None,
        **options: Any,
    ) -> Self:
        """`default` is what runs when no method is named, in place of the settings' own."""
        refuse_unknown(options, [*DetectionSettings.model_fields, "fps", "background"])
        base = gather_settings(settings)
        methods = method_names(method or ([base.method] if default is None else default))
        if method and not methods:
            raise SettingsError("method: no name was given")
        shared = base.changed(**options | {"model": ()})
        return cls(methods, shared, settings_for(methods, base, options), look_ahead, numbered_from)


@dataclass(frozen=True, slots=True)
class FrameOutputs:
    """One frame. Each method's output is built on demand."""

    index: int
    frame: Frame | None
    outputs: dict[str, Callable[[], MethodOutput]]


class Runner(ExitStack):
    """One sequence opened for reading. Use it in a `with` block, and iterate over it once.

    Args:
        masks: A folder or video of masks made elsewhere, to score beside the methods.
    """

    def __init__(self, sequence: Sequence, plan: Plan, masks: Path | None = None) -> None:
        super().__init__()
        self.sequence, self._plan = sequence, plan
        try:
            self._open(masks)
        except BaseException:
            self.close()
            raise

    def _open(self, masks: Path | None) -> None:
        sequence, plan = self.sequence, self._plan
        if sequence.input is None and plan.methods:
            raise InputError(f"{sequence.folder} holds truth, but no input folder or video")
        path = sequence.input
        self.source = self.enter_context(open_source(path, fps=plan.settings.fps)) if path else None
        files = self.source.files if isinstance(self.source, ImageFolder) else None
        numbering = Numbering(files, plan.numbered_from)
        self.truth: MaskTruth | BoxTruth | None = None
        if sequence.truth and sequence.truth.is_file() and sequence.truth.suffix.lower() in _TEXT:
            self.truth = BoxTruth(sequence.truth, sequence.folder)
        elif sequence.truth:
            self.truth = MaskTruth(self._series(sequence.truth, numbering), sequence.folder)
        self._warn_if_numbering_is_assumed(numbering)
        self._masks = self._series(masks, self._like_truth(masks, numbering)) if masks else None
        self.methods = [
            TimedMethod(name, plan.by_method.get(name), self.source, look_ahead=plan.look_ahead)
            for name in plan.methods
            if self.source
        ]

    def _series(self, path: Path, numbering: Numbering) -> MaskSeries:
        if path.is_dir():
            return MaskFolder(path, numbering)
        return MaskVideo(self.enter_context(open_source(path)))

    def _warn_if_numbering_is_assumed(self, numbering: Numbering) -> None:
        """Warn unless the first or last mask, or CDnet's layout, shows where truth counts from."""
        truth, source = self.truth, self.source
        if numbering != Numbering() or source is None or not isinstance(truth, MaskTruth):
            return
        if isinstance(truth.masks, MaskFolder) and truth.scored is None:
            files = truth.masks.files
            if max(files) + 1 != source.frame_count and min(file_numbers([*files.values()])) > 0:
                getLogger("whatmoved").warning(
                    "%s is taken to be frame %d of %s, counted from 1. If the truth is numbered "
                    "from 0, say so with --numbered-from 0",
                    *(files[min(files)], min(files) + 1, source.name),
                )

    def _like_truth(self, masks: Path, numbering: Numbering) -> Numbering:
        """Masks that are numbered as the truth is pair up as it does, even with no mask 0."""
        truth = getattr(self.truth, "masks", None)
        if isinstance(truth, MaskFolder) and masks.is_dir() and not numbering.frames:
            known = file_numbers([*truth.files.values()])
            theirs = file_numbers([*MaskFolder(masks, Numbering()).files.values()])
            if set(theirs) <= set(known):
                return Numbering(first=known[0] - min(truth.files))
        return replace(numbering, first=None)

    def run(self, *, decode: bool = True, last: int | None = None) -> Iterator[FrameOutputs]:
        """Every frame up to index `last`. Without `decode`, only those that have truth."""
        if decode and self.source:
            yield from self._decoded(self.source.frames(), last)
        elif self.truth:
            for index in self.truth.indices():
                yield self._outputs(index, None)

    def _decoded(self, frames: Iterator[Frame], last: int | None) -> Iterator[FrameOutputs]:
        assert self.source is not None
        expected = 0
        for frame in frames:
            lost = [i for i in range(expected, frame.index) if self.truth and self.truth.covers(i)]
            if lost:
                raise InputError(f"frame {lost[0] + 1} of {self.source.name} cannot be decoded")
            expected = frame.index + 1
            yield self._outputs(frame.index, frame)
            if frame.index == last:
                break
        else:
            for series in filter(None, (self.truth, self._masks)):
                series.check_length(expected, self.source.name)
        for warning in self.source.warnings:
            getLogger("whatmoved").warning("%s: %s", self.source.name, warning)

    def check_sizes(self, index: int, truth: Image | None, masks: Mapping[str, Image]) -> None:
        """Refuse masks of another size than the frame's truth, if that is given as labels."""
        if truth is None or not isinstance(self.truth, MaskTruth):
            return
        for name, mask in masks.items():
            if mask.shape != truth.shape:
                sizes = [f"{image.shape[1]}×{image.shape[0]}" for image in (truth, mask)]
                raise InputError(
                    f"{self.sequence.truth}, frame {index + 1}: the truth is {sizes[0]}, "
                    f"but the {'mask' if name == READY_MASKS else 'frame'} is {sizes[1]}"
                )

    def _outputs(self, index: int, frame: Frame | None) -> FrameOutputs:
        outputs = {each.name: each.feed(frame) for each in self.methods if frame}
        if self._masks:
            outputs[READY_MASKS] = partial(_ready, self._masks, index)
        return FrameOutputs(index, frame, outputs)


def _ready(masks: MaskSeries, index: int) -> MethodOutput:
    labels = masks.at(index)
    if labels is None:
        raise InputError(f"{masks.path} has no mask for frame {index + 1}")
    return MethodOutput((labels == MOVING).view(np.uint8) * np.uint8(255))
