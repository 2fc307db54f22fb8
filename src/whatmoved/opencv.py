"""OpenCV's MOG2 interface on our kernel: change the import and keep the rest.

>>> from whatmoved.opencv import createBackgroundSubtractorMOG2
>>> mask = createBackgroundSubtractorMOG2().apply(frame)
"""

import math
from collections.abc import Callable
from typing import Any, overload

import cv2
import numpy as np

from whatmoved.background.published.adaptive import AdaptiveMixture
from whatmoved.errors import FrameError
from whatmoved.intake import check_frame
from whatmoved.records.picture import Image

__all__ = ["BackgroundSubtractorMOG2", "createBackgroundSubtractorMOG2"]


Array = Image | cv2.UMat


def _accessors(
    name: str, keyword: str, kind: Callable[[Any], Any] = float
) -> tuple[Callable[..., Any], Callable[..., None]]:
    """cv2's getter and setter for an attribute of the model. cv2 reads None as 0."""
    is_squared = name in ("threshold", "match_threshold")

    def get(self: BackgroundSubtractorMOG2) -> Any:
        value = getattr(self.model, name)
        return float(np.float32(value**2)) if is_squared else value

    def put(self: BackgroundSubtractorMOG2, *given: Any, **named: Any) -> None:
        if len(given) + len(named) != 1 or named.keys() - {keyword}:
            raise TypeError(f"this setter takes one argument, {keyword!r}")
        value = kind(named.get(keyword, *given) or 0)
        setattr(self.model, name, math.sqrt(max(value, 0)) if is_squared else value)

    return get, put


def _as_array(array: Any) -> Any:
    return array.get() if isinstance(array, cv2.UMat) else array


def _deliver(result: Image, target: Array | None, *inputs: object) -> Any:
    """As cv2 does: fill a target that fits, and answer with a `UMat` if any argument is one."""
    if isinstance(target, cv2.UMat):
        return cv2.copyTo(result, None, target)  # type: ignore[call-overload]
    if any(isinstance(each, cv2.UMat) for each in inputs):
        return cv2.UMat(result)
    fits = isinstance(target, np.ndarray) and target.shape in (result.shape, (*result.shape, 1))
    if target is None or not fits or target.dtype != result.dtype:
        return result
    target[...] = result.reshape(target.shape)
    return target


class BackgroundSubtractorMOG2:
    """`cv2.BackgroundSubtractorMOG2`, which also pickles.

    Attributes:
        model: The `AdaptiveMixture` behind it, for a look at its weights, means and variances.
    """

    def __init__(
        self, history: int = 500, varThreshold: float = 16, detectShadows: bool = True
    ) -> None:
        self.model = AdaptiveMixture(shadows=detectShadows is None or bool(detectShadows))
        self.setHistory(history if history and history > 0 else 500)
        self.setVarThreshold(varThreshold if varThreshold and varThreshold > 0 else 16)
        self._layout: tuple[tuple[int, ...], np.dtype[Any]] | None = None

    @overload
    def apply(
        self, image: Array, fgmask: Array | None = None, learningRate: float | None = -1
    ) -> Any: ...

    @overload
    def apply(
        self,
        image: Array,
        knownForegroundMask: Array | None,
        fgmask: Array | None = None,
        learningRate: float | None = -1,
    ) -> Any: ...

    def apply(self, image: Array, *given: Any, **named: Any) -> Any:
        """The mask: 0 for background, 127 for shadow and 255 for foreground.

        As in OpenCV, values are used without scaling, a negative rate is chosen automatically, and
        the model starts again at a rate of 1 or when the frames change size or type. Arguments are
        read in the second form only if they do not fit the first.
        """
        fits_first = not (
            "knownForegroundMask" in named
            or len(given) + len(named) > 2
            or (given and "fgmask" in named)
            or (len(given) == 2 and isinstance(given[1], np.ndarray | cv2.UMat))
        )
        return self._apply(image, *((None, *given) if fits_first else given), **named)

    def _apply(
        self,
        image: Array,
        knownForegroundMask: Array | None,
        fgmask: Array | None = None,
        learningRate: float | None = None,
    ) -> Any:
        frame, known = check_frame(_as_array(image)), _as_array(knownForegroundMask)
        if known is not None and known.size:
            if known.shape not in (frame.shape[:2], (*frame.shape[:2], 1)):
                raise FrameError("knownForegroundMask must have the frame's height and width")
            known = known.reshape(frame.shape[:2])
        else:
            known = None
        rate = learningRate if learningRate is not None and learningRate >= 0 else None
        if (rate or 0) >= 1 or self._layout != (frame.shape, frame.dtype):
            self.model.reset()
            self._layout = frame.shape, frame.dtype
        if frame.dtype != np.uint8:
            frame = frame.astype(np.float32, copy=False)
        mask = self.model.apply_raw(frame, rate, known=known)
        return _deliver(mask, fgmask, image, knownForegroundMask)

    def getBackgroundImage(self, backgroundImage: Array | None = None) -> Any:
        """The empty scene, in the frames' type, or None before the first frame."""
        if self._layout is None:
            return None
        is_bytes = self._layout[1] == np.uint8
        image = self.model.background if is_bytes else self.model.background_mean()
        return _deliver(image, backgroundImage)

    def clear(self) -> None:
        """Nothing, as in OpenCV. A learning rate of 1 starts again."""

    def empty(self) -> bool:
        return False

    def getDefaultName(self) -> str:
        return "BackgroundSubtractor_MOG2"

    getBackgroundRatio, setBackgroundRatio = _accessors("background_ratio", "ratio")
    getComplexityReductionThreshold, setComplexityReductionThreshold = _accessors("prior", "ct")
    getDetectShadows, setDetectShadows = _accessors("shadows", "detectShadows", bool)
    getHistory, setHistory = _accessors("history", "history", int)
    getNMixtures, setNMixtures = _accessors("components", "nmixtures", int)
    getShadowThreshold, setShadowThreshold = _accessors("shadow_threshold", "threshold")
    getShadowValue, setShadowValue = _accessors("shadow_value", "value", lambda v: int(v) % 256)
    getVarInit, setVarInit = _accessors("initial_variance", "varInit")
    getVarMax, setVarMax = _accessors("max_variance", "varMax")
    getVarMin, setVarMin = _accessors("min_variance", "varMin")
    getVarThreshold, setVarThreshold = _accessors("threshold", "varThreshold")
    getVarThresholdGen, setVarThresholdGen = _accessors("match_threshold", "varThresholdGen")


def createBackgroundSubtractorMOG2(
    history: int = 500, varThreshold: float = 16, detectShadows: bool = True
) -> BackgroundSubtractorMOG2:
    """`cv2.createBackgroundSubtractorMOG2`, several times faster."""
    return BackgroundSubtractorMOG2(history, varThreshold, detectShadows)
