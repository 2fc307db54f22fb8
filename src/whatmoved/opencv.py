"""OpenCV's MOG2 interface on our kernel: change the import and keep the rest.

>>> from whatmoved.opencv import createBackgroundSubtractorMOG2
>>> mask = createBackgroundSubtractorMOG2().apply(frame)
"""

import math
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from whatmoved.background.published.adaptive import AdaptiveMixture
from whatmoved.errors import FrameError
from whatmoved.intake import check_frame
from whatmoved.records.picture import Image
from whatmoved.simd.memory import Bytes

__all__ = ["BackgroundSubtractorMOG2", "createBackgroundSubtractorMOG2"]


def _accessors(name: str, kind: type) -> tuple[Callable[..., Any], Callable[..., None]]:
    def get(self: "BackgroundSubtractorMOG2") -> Any:
        return getattr(self.model, name)

    def put(self: "BackgroundSubtractorMOG2", value: Any) -> None:
        setattr(self.model, name, kind(value))

    return get, put


def _squared_accessors(name: str) -> tuple[Callable[..., Any], Callable[..., None]]:
    def get(self: "BackgroundSubtractorMOG2") -> float:
        return float(np.float32(getattr(self.model, name) ** 2))

    def put(self: "BackgroundSubtractorMOG2", value: float) -> None:
        setattr(self.model, name, math.sqrt(max(value, 0)))

    return get, put


def _are_alike(one: Image, other: Image) -> bool:
    return (one.shape, one.dtype) == (other.shape, other.dtype)


class BackgroundSubtractorMOG2:
    """`cv2.BackgroundSubtractorMOG2`, which also pickles.

    Attributes:
        model: The `AdaptiveMixture` behind it, for a look at its weights, means and variances.
    """

    def __init__(
        self, history: int = 500, varThreshold: float = 16, detectShadows: bool = True
    ) -> None:
        self.model = AdaptiveMixture(shadows=bool(detectShadows))
        self.setHistory(history if history > 0 else 500)
        self.setVarThreshold(varThreshold if varThreshold > 0 else 16)
        self._layout: tuple[tuple[int, ...], np.dtype[Any]] | None = None

    def apply(
        self,
        image: Image,
        fgmask: Bytes | None = None,
        learningRate: float = -1,
        *,
        knownForegroundMask: Bytes | None = None,
    ) -> Bytes:
        """The mask: 0 for background, 127 for shadow and 255 for foreground.

        As in OpenCV, values are used without scaling, a negative rate is chosen automatically, and
        the model starts again at a rate of 1 or when the frames change size or type.
        """
        image = check_frame(image.get() if isinstance(image, cv2.UMat) else image)
        if knownForegroundMask is not None and knownForegroundMask.shape != image.shape[:2]:
            raise FrameError("knownForegroundMask must have the frame's height and width")
        if learningRate >= 1 or self._layout != (image.shape, image.dtype):
            self.model.reset()
            self._layout = image.shape, image.dtype
        if image.dtype != np.uint8:
            image = image.astype(np.float32, copy=False)
        rate = learningRate if learningRate >= 0 else None
        mask = self.model.apply_raw(image, rate, known=knownForegroundMask)
        if isinstance(fgmask, np.ndarray) and _are_alike(fgmask, mask):
            fgmask[...] = mask
            return fgmask
        return mask

    def getBackgroundImage(self, backgroundImage: Image | None = None) -> Image | None:
        """The empty scene, in the frames' type, or None before the first frame."""
        if self._layout is None:
            return None
        is_bytes = self._layout[1] == np.uint8
        image = self.model.background if is_bytes else self.model.background_mean()
        if backgroundImage is None or not _are_alike(backgroundImage, image):
            return image
        backgroundImage[...] = image
        return backgroundImage

    def clear(self) -> None:
        """Nothing, as in OpenCV. A learning rate of 1 starts again."""

    def empty(self) -> bool:
        return False

    def getDefaultName(self) -> str:
        return "BackgroundSubtractor_MOG2"

    getBackgroundRatio, setBackgroundRatio = _accessors("background_ratio", float)
    getComplexityReductionThreshold, setComplexityReductionThreshold = _accessors("prior", float)
    getDetectShadows, setDetectShadows = _accessors("shadows", bool)
    getHistory, setHistory = _accessors("history", int)
    getNMixtures, setNMixtures = _accessors("components", int)
    getShadowThreshold, setShadowThreshold = _accessors("shadow_threshold", float)
    getShadowValue, setShadowValue = _accessors("shadow_value", int)
    getVarInit, setVarInit = _accessors("initial_variance", float)
    getVarMax, setVarMax = _accessors("max_variance", float)
    getVarMin, setVarMin = _accessors("min_variance", float)
    getVarThreshold, setVarThreshold = _squared_accessors("threshold")
    getVarThresholdGen, setVarThresholdGen = _squared_accessors("match_threshold")


def createBackgroundSubtractorMOG2(
    history: int = 500, varThreshold: float = 16, detectShadows: bool = True
) -> BackgroundSubtractorMOG2:
    """`cv2.createBackgroundSubtractorMOG2`, several times faster."""
    return BackgroundSubtractorMOG2(history, varThreshold, detectShadows)
