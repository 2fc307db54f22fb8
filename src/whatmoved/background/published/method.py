"""The methods that follow their papers."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from whatmoved.background.method import Verdict
from whatmoved.background.published.adaptive import AdaptiveMixture
from whatmoved.background.published.hsv import from_solid, to_solid
from whatmoved.background.published.recipes import RECIPES, Model
from whatmoved.records.moment import Segmentation
from whatmoved.records.picture import Image, Picture, State
from whatmoved.regions.edges import fuse_with_edges
from whatmoved.regions.morphology import Morphology
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.model import parameters_for


class PublishedMethod:
    """A background model and a morphological filter, at full size and counting in frames."""

    def __init__(self, settings: DetectionSettings) -> None:
        self._settings = settings
        self._recipe = RECIPES[settings.method]
        steps = settings.morphology
        self._filter = Morphology(self._recipe.steps if steps is None else steps)
        self._rate = None if settings.learn else 0.0
        self._resumed = False
        self._begin(channels=3)  # Refuses wrong parameters before any frame.

    def _begin(self, channels: int) -> None:
        chosen = parameters_for(self._settings.method, self._settings.model)
        self._channels = channels
        self._model: Model = self._recipe.model(channels, chosen)
        strictness = 2 ** (1 - 2 * self._settings.sensitivity)
        self._model.threshold *= strictness
        if isinstance(self._model, AdaptiveMixture):
            self._model.match_threshold *= strictness

    def segment(
        self, picture: Picture, elapsed: float, verdicts: Sequence[Verdict] = ()
    ) -> Segmentation:
        image = picture.array()
        values, planes = self._prepare(image)
        if not self._model.frames:
            return Segmentation(self._start(image), planes)
        moved = cv2.threshold(
            self._model.apply_raw(values, self._rate), 254, 255, cv2.THRESH_BINARY
        )[1]
        resumed, self._resumed = self._resumed, False
        if resumed and self._settings.learn and 2 * cv2.countNonZero(moved) > moved.size:
            return Segmentation(self._start(image), planes, scene_changed=True)
        return Segmentation(self._finish(self._filter(moved), planes), planes)

    def _start(self, image: Image) -> Image:
        """Take the image as the whole background. Nothing has moved in it."""
        self._begin(channels=image[0, 0].size)
        return np.zeros_like(self._model.apply_raw(self._prepare(image)[0], None))

    def _prepare(self, image: Image) -> tuple[Image, Image]:
        """The picture as the model takes it, and as planes."""
        if image.ndim == 2:
            return image, np.array([image])
        planes = np.empty((3, *image.shape[:2]), np.uint8)
        cv2.split(image, list(planes))
        return image, planes

    def _finish(self, mask: Image, planes: Image) -> Image:
        return mask

    def start_from(self, empty_scene: Picture) -> None:
        self._start(empty_scene.array())
        if isinstance(self._model, AdaptiveMixture):
            # Its quick early learning would take in the objects of the first frames.
            self._model.frames = math.ceil(self._model.history / 2)

    def prime(self, pictures: Sequence[Picture]) -> None:
        """The papers see no future frames."""

    def distrust_start(self, seconds: float) -> None:
        """The papers remove no ghosts."""

    def resume(self) -> None:
        """If most of the next frame differs, the scene changed unseen, and is learned anew."""
        self._resumed = True

    @property
    def background(self) -> Image:
        return self._model.background

    def state(self) -> State:
        return self._model.state() | {"method": np.array([self._channels, self._resumed])}

    def restore(self, state: State) -> None:
        channels, resumed = state["method"].tolist()
        self._begin(channels)
        self._resumed = bool(resumed)
        self._model.restore(state)


class ContourMethod(PublishedMethod):
    """Sun's method: the mixture works in HSV, and its mask is fused with the frame's edges."""

    def _prepare(self, image: Image) -> tuple[Image, Image]:
        planes = to_solid(image)
        return cv2.merge(list(planes)), planes

    def _finish(self, mask: Image, planes: Image) -> Image:
        return (
            fuse_with_edges(mask, planes, self._model.best_means())
            if cv2.hasNonZero(mask)
            else mask
        )

    @property
    def background(self) -> Image:
        image = from_solid(self._model.background_mean())
        return image if self._channels == 3 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
