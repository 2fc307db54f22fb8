"""Whatever gives a mask for each frame: our methods, OpenCV's, and masks made elsewhere."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import Any, get_args

import cv2
import numpy as np

from whatmoved.detector import Detector
from whatmoved.errors import SettingsError
from whatmoved.intake import Intake
from whatmoved.pipeline.background import read_empty_scene
from whatmoved.pipeline.loop import prime_from
from whatmoved.records.moment import MovingObject
from whatmoved.records.picture import Frame, Image
from whatmoved.regions.morphology import Morphology
from whatmoved.settings import Settings
from whatmoved.settings.detection import MethodName
from whatmoved.settings.model import PARAMETERS, parameter_texts
from whatmoved.video.source import Source

OURS: tuple[str, ...] = get_args(MethodName)
RECIPE = "open:3:ellipse, close:7:ellipse"
PEERS: Mapping[str, Callable[..., Any]] = {
    "mog2": cv2.createBackgroundSubtractorMOG2,
    "knn": cv2.createBackgroundSubtractorKNN,
    "mog2-recipe": cv2.createBackgroundSubtractorMOG2,
    "knn-recipe": cv2.createBackgroundSubtractorKNN,
}


@dataclass(frozen=True, slots=True)
class MethodOutput:
    """A mask of 0 and 255 at the frame's size, and the objects of a method that tracks them."""

    mask: Image
    objects: list[MovingObject] | None = None


def method_names(given: str | Iterable[str]) -> list[str]:
    """Checked names, from a list or from text such as `gmm,mog2`. `all` stands for every one."""
    known = (*OURS, *PEERS)
    names: list[str] = []
    for text in [given] if isinstance(given, str) else given:
        for name in text.lower().replace(",", " ").split():
            if name not in (*known, "all"):
                raise SettingsError(f"unknown method {name[:60]!r}: use {', '.join(known)} or all")
            names += known if name == "all" else [name]
    return list(dict.fromkeys(names))


def settings_for(
    methods: list[str], base: Settings, options: dict[str, Any]
) -> dict[str, Settings]:
    """Each of our methods' settings. A model parameter goes to the methods that have it."""
    texts = parameter_texts(options.get("model", base.model))
    takers = {
        t: [m for m in methods if t.partition("=")[0] in PARAMETERS.get(m, ())] for t in texts
    }
    for text in texts:
        if not takers[text]:
            raise SettingsError(f"model: {text} does not apply to {', '.join(methods) or 'masks'}")
    shared = base.changed(**options | {"model": ()})
    return {
        name: shared.changed(method=name, model=[text for text in texts if name in takers[text]])
        for name in methods
        if name in OURS
    }


class Peer:
    """One of OpenCV's subtractors with its defaults. A recipe drops shadows, opens and closes."""

    def __init__(self, name: str) -> None:
        is_recipe = name.endswith("-recipe")
        self._model = PEERS[name](detectShadows=is_recipe)
        self._filter = Morphology(RECIPE) if is_recipe else None

    def __call__(self, image: Image) -> Image:
        mask: Image = self._model.apply(image)
        if self._filter is None:
            return mask
        return self._filter(cv2.threshold(mask, 254, 255, cv2.THRESH_BINARY)[1])


class TimedMethod:
    """One method run on one source, and timed without the decoding.

    Args:
        settings: For one of our methods; None for one of OpenCV's.
        look_ahead: Let `auto` build its first background from later frames, as `scan` does.
    """

    def __init__(
        self, name: str, settings: Settings | None, source: Source, *, look_ahead: bool
    ) -> None:
        self.name = name
        self._seconds: list[float] = []
        self._intake = Intake()
        self._method: Detector | Peer
        if settings is None:
            self._method = Peer(name)
            return
        empty_scene = read_empty_scene(settings.background, source.size)
        self._method = Detector(settings, fps=source.fps, background=empty_scene)
        if look_ahead and name == "auto" and empty_scene is None:
            prime_from(source, self._method)

    def feed(self, frame: Frame) -> Callable[[], MethodOutput]:
        """Give the method a frame. The output is built on demand: many frames are not scored."""
        method = self._method
        if isinstance(method, Peer):
            image = self._intake.convert(frame.picture.array())
            began = perf_counter()
            mask = method(image)
            self._seconds.append(perf_counter() - began)
            return lambda: MethodOutput(mask)
        if self.name != "auto":
            frame.picture.array()  # Converting to BGR is part of decoding, and is not timed.
        if frame.after_gap:
            method.resume()
        began = perf_counter()
        moment = method.update(frame.picture, frame.time, index=frame.index)
        self._seconds.append(perf_counter() - began)
        return lambda: MethodOutput(moment.mask.view(np.uint8) * np.uint8(255), moment.objects)

    @property
    def fps(self) -> float:
        """Frames a second, without the few frames in which kernels were loaded or compiled."""
        longest = 30 * median(self._seconds)
        steady = [seconds for seconds in self._seconds if seconds <= longest]
        return len(steady) / sum(steady)
