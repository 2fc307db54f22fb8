"""Checking a caller's frame and bringing it to 8-bit grey or BGR."""

import cv2
import numpy as np

from whatmoved.errors import FrameError
from whatmoved.records.picture import MAX_PIXELS, Image, Size, State

_FULL_SCALES = (255.0, 1023.0, 4095.0, 16383.0, 65535.0)
_NARROW = 1 / 16
"""Values that span less of their scale than this, as thermal cameras give, are stretched."""
_CLIPPED = 0.25
"""When this share of a frame falls outside the scale, the scale is chosen again."""


def check_frame(frame: object) -> Image:
    """The frame as height × width or height × width × channels, or an error naming its fault."""
    if frame is None:
        raise FrameError("the frame is None: the video has ended, or could not be read")
    if not isinstance(frame, np.ndarray):
        raise FrameError(f"a frame must be a NumPy array, not {type(frame).__name__}")
    if frame.size == 0:
        raise FrameError(f"the frame is empty: its shape is {frame.shape}")
    if frame.ndim not in (2, 3) or (frame.ndim == 3 and frame.shape[2] > 4):
        raise FrameError(
            f"a frame's shape must be (height, width) or (height, width, channels), "
            f"not {frame.shape}"
        )
    if frame.shape[0] * frame.shape[1] > MAX_PIXELS:
        raise FrameError(f"a frame of shape {frame.shape} is over {MAX_PIXELS:,} pixels")
    if frame.dtype.kind not in "uif":
        raise FrameError(f"a frame must hold integers or floats, not {frame.dtype}")
    if frame.dtype.kind == "f" and not np.isfinite(frame).all():
        raise FrameError("the frame holds NaN or infinite values")
    return frame[..., 0] if frame.shape[2:] == (1,) else frame


def check_size(size: Size, expected: Size) -> None:
    if size != expected:
        raise FrameError(
            "the frame size changed from {}×{} to {}×{}: ".format(*expected, *size)
            + "resize the frame, or start a new model"
        )


class Intake:
    """Turns one camera's frames into uint8, on a scale that holds from frame to frame."""

    def __init__(self, *, rgb: bool = False) -> None:
        self.rgb = rgb
        self._scale: tuple[float, float] | None = None

    def convert(self, frame: Image) -> Image:
        """A frame that has passed `check_frame`, as grey or BGR. It may be the same array."""
        channels = frame.shape[2] if frame.ndim == 3 else 1
        if channels == 2:
            raise FrameError("a frame must be grey, BGR or BGRA; this one has 2 channels")
        if frame.dtype != np.uint8:
            frame = self._to_bytes(frame[..., :3] if channels == 4 else frame)
        if frame.ndim == 3 and self.rgb:
            return cv2.cvtColor(frame, cv2.COLOR_RGB2BGR)
        return cv2.cvtColor(frame, cv2.COLOR_BGRA2BGR) if frame.shape[2:] == (4,) else frame

    def _to_bytes(self, frame: Image) -> Image:
        sample = frame[:: 1 + len(frame) // 64].astype(np.float32)
        if self._scale is None or _clipped_share(sample, *self._scale) > _CLIPPED:
            self._scale = _choose_scale(sample, is_float=frame.dtype.kind == "f")
        gain, offset = self._scale
        if frame.dtype not in (np.uint16, np.float32, np.float64):
            frame = frame.astype(np.float32)
        return cv2.addWeighted(frame, gain, frame, 0, offset, dtype=cv2.CV_8U)

    def state(self) -> State:
        return {"rgb": np.array(self.rgb), "scale": np.array(self._scale or [])}

    def restore(self, state: State) -> None:
        self.rgb = bool(state["rgb"])
        self._scale = tuple(state["scale"].tolist()) or None


def _clipped_share(sample: Image, gain: float, offset: float) -> float:
    levels = sample * gain + offset
    return float(np.mean((levels < -1) | (levels > 256)))


def _choose_scale(sample: Image, *, is_float: bool) -> tuple[float, float]:
    """The gain and offset that take these values to 0-255."""
    low, high = map(float, np.percentile(sample, [0.1, 99.9]))
    if is_float and low > -0.25 and high < 1.25:
        return 255.0, 0.0
    slack = 1.25 if is_float else 1.0  # Filters overshoot.
    full = next((scale for scale in _FULL_SCALES if high <= scale * slack), None)
    is_narrow = full is not None and high - low <= full * _NARROW
    # Floats in a narrow band far from any usual picture are degrees: Celsius, or Kelvin.
    is_degrees = is_float and high - low < 48 and (low > 255 or (high < 64 and (sample % 1).any()))
    if full and low > -full / 4 and not is_degrees and (full == 255 or not is_narrow):
        return 255 / full, 0.0
    # The scene takes the middle of the scale, leaving room for what is hotter or colder, and
    # noise is never stretched past that of an ordinary camera.
    most = 16.0 if is_degrees else 1.0
    noise = float(np.median(np.abs(np.diff(sample, axis=1)))) if sample.shape[1] > 1 else 0.0
    gain = min(most, 160 / max(high - low, 1), 3 / max(noise, 1 / most))
    return gain, 128 - gain * (low + high) / 2
