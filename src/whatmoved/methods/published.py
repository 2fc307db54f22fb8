"""The methods that follow their papers."""

from collections.abc import Sequence

import numpy as np

from whatmoved.background.adaptive import AdaptiveMixture
from whatmoved.foreground.morphology import Morphology
from whatmoved.records.moment import Segmentation
from whatmoved.records.picture import Image, Picture, State
from whatmoved.settings.detection import DetectionSettings


class PublishedMethod:
    def __init__(self, settings: DetectionSettings) -> None:
        self._model = AdaptiveMixture()
        self._filter = Morphology(settings.morphology or ["open:3", "close:7"])

    def segment(self, picture: Picture, elapsed: float) -> Segmentation:
        image = picture.array()
        mask = self._filter(self._model.apply(image))
        if self._model.frames == 1:
            mask[:] = 0
        return Segmentation(mask, np.atleast_3d(image).transpose(2, 0, 1))

    def start_from(self, empty_scene: Picture) -> None:
        self._model.apply(empty_scene.array())

    def prime(self, pictures: Sequence[Picture]) -> None:
        """The papers see no future frames."""

    def resume(self) -> None:
        """The papers know nothing of gaps."""

    @property
    def background(self) -> Image:
        return self._model.background

    def state(self) -> State:
        return self._model.state()

    def restore(self, state: State) -> None:
        self._model.restore(state)
