"""What every published background model offers: a mask for each frame, and a look inside."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.mixture import Components, whole_groups
from whatmoved.background.published.history import PixelHistory
from whatmoved.background.published.hsv_kernel import round_best_means
from whatmoved.errors import FrameError, SettingsError
from whatmoved.intake import Intake, check_frame, check_size
from whatmoved.records.picture import Image, State
from whatmoved.simd.bands import in_bands
from whatmoved.simd.memory import WIDTH, Bytes, Floats

_LEAST_BAND = 3000
"""Groups that make a band worth its thread."""


class Mixture(ABC):
    """A Gaussian mixture for each pixel. Values are on the 0-255 scale, in BGR order.

    Attributes:
        frames: How many frames it has seen.
    """

    def __init__(self, components: int, rgb: bool) -> None:
        self._intake = Intake(rgb=rgb)
        self.reset()
        self.components = components

    @property
    def components(self) -> int:
        """The most components that a pixel may use. Lowering it drops the last in rank."""
        return self._ranks

    @components.setter
    def components(self, count: int) -> None:
        require(count in range(1, 256), "components", "a whole number from 1 to 255")
        self._ranks = int(count)
        if old := self._components:
            self._start(self._shape)
            new, kept = self._learned(), min(self._ranks, len(old.weights))
            new.weights[:kept], new.shapes[:kept] = old.weights[:kept], old.shapes[:kept]
            np.minimum(old.counts, kept, out=new.counts)

    def reset(self) -> None:
        """Forget the scene."""
        self.frames = 0
        self._shape: tuple[int, ...] = ()
        self._components: Components | None = None

    def apply(self, frame: Image, learning_rate: float | None = None) -> Bytes:
        """Learn from a frame, and return its mask: 255 where something moved, else 0.

        Args:
            frame: Grey, BGR or BGRA; uint8, uint16 or float.
            learning_rate: 0 to 1, in place of the model's own for this frame. At 0 the model does
                not change. The first frame is always learned.
        """
        require(learning_rate is None or 0 <= learning_rate <= 1, "learning_rate", "from 0 to 1")
        return self.apply_raw(self._convert(frame), learning_rate)

    def apply_raw(
        self, image: Image, learning_rate: float | None, *, known: Bytes | None = None
    ) -> Bytes:
        """`apply` without checks or conversion, for uint8 or float32 of the model's own shape.

        Pixels that are set in `known` are foreground, and are not learned.
        """
        if self._components is None:
            self._start(image.shape)
            learning_rate = None
        height, width = image.shape[:2]
        components = self._learned()
        groups = -(-height * width // WIDTH)
        mask = np.empty(groups * WIDTH, np.uint8)
        if known is not None:
            with components.sparing(np.flatnonzero(known)):
                return np.where(known, np.uint8(255), self.apply_raw(image, learning_rate))
        kernel, rule = self._step(learning_rate)
        in_bands(
            kernel,
            groups,
            whole_groups(image),
            (0,) * (components.shapes.shape[2] - 1),
            *components,
            mask,
            np.array(rule, np.float32),
            least=_LEAST_BAND,
        )
        self.frames += 1
        return mask[: height * width].reshape(height, width)

    @abstractmethod
    def _step(self, learning_rate: float | None) -> tuple[Callable[..., None], tuple[float, ...]]:
        """The kernel for the next frame, and the numbers of its rule."""

    @property
    def weights(self) -> Floats:
        """Height × width × components, in rank order. An unused component has weight 0."""
        return self._by_pixel(self._learned().weights[:, :, None])[..., 0]

    @property
    def variances(self) -> Floats:
        """Height × width × components: σ², which a component's channels share."""
        return self._by_pixel(self._learned().shapes[:, :, :1])[..., 0]

    @property
    def means(self) -> Floats:
        """Height × width × components × channels."""
        return self._by_pixel(self._learned().shapes[:, :, 1:])

    @property
    def background(self) -> Image:
        """The empty scene, as a uint8 picture."""
        return np.rint(self.background_mean()).clip(0, 255).astype(np.uint8)

    def background_mean(self) -> Floats:
        """The weighted mean of each pixel's background components, in the frame's shape."""
        weights = self.weights
        weights *= weights.cumsum(axis=-1) - weights <= self._background_share()
        weights /= np.maximum(weights.sum(axis=-1, keepdims=True), 1e-12)
        mean: Floats = np.einsum("yxk,yxkc->yxc", weights, self.means)
        return mean.reshape(self._shape)

    def best_means(self) -> Bytes:
        """Channels × height × width: each pixel's best-ranked mean. Quicker than `background`."""
        shapes = self._learned().shapes
        return fill_planes(round_best_means, shapes, (shapes.shape[2] - 1, *self._shape[:2]))

    def _background_share(self) -> float:
        return 1.0

    def density(self, frame: Image) -> NDArray[np.float64]:
        """P(X) = Σ ω η(X; μ, σ²I) for each pixel of a frame. Nothing is learned."""
        means = self.means
        values = self._convert(frame).reshape(*means.shape[:2], 1, -1).astype(np.float64)
        variances = np.maximum(self.variances, 1e-12, dtype=np.float64)
        bells = np.exp(-((values - means) ** 2).sum(axis=-1) / (2 * variances))
        bells /= (2 * np.pi * variances) ** (means.shape[-1] / 2)
        return np.asarray((self.weights * bells).sum(axis=-1))

    def follow(self, frames: Iterable[Image], x: int, y: int) -> PixelHistory:
        """Learn from frames as `apply` does, and record one pixel's mixture after each.

        Example:
            >>> cv2.imwrite("pixel.png", model.follow(frames, x=160, y=120).plot())
        """
        records = []
        for frame in frames:
            image = self._convert(frame)
            height, width = image.shape[:2]
            require(x in range(width) and y in range(height), "x, y", f"inside {width}×{height}")
            moved = self.apply_raw(image, None)[y, x] == 255
            group, lane = divmod(y * width + x, WIDTH)
            weights, shapes = (array[:, group, ..., lane].copy() for array in self._learned()[:2])
            records.append((image[y, x].flatten(), moved, weights, shapes[:, 1:], shapes[:, 0]))
        if not records:
            raise FrameError("there are no frames to follow the pixel through")
        return PixelHistory(x, y, *map(np.array, zip(*records, strict=True)))

    @property
    def nbytes(self) -> int:
        """The memory that the model takes."""
        return sum(array.nbytes for array in self._components or ())

    def state(self) -> State:
        """What has been learned, for `restore`."""
        learned = self._components._asdict() if self._components else {}
        counters = {"frames": np.array(self.frames), "shape": np.array(self._shape, np.int64)}
        return learned | counters | self._intake.state()

    def restore(self, state: State) -> None:
        self.reset()
        self._intake.restore(state)
        if len(state["shape"]):
            self._start(tuple(state["shape"].tolist()))
            self._learned().fill(state)
        self.frames = int(state["frames"])

    def __getstate__(self) -> tuple[dict[str, Any], State]:
        return vars(self) | {"_components": None}, self.state()

    def __setstate__(self, saved: tuple[dict[str, Any], State]) -> None:
        vars(self).update(saved[0])
        self.restore(saved[1])  # Into aligned memory.

    def _start(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        channels = shape[2] if len(shape) == 3 else 1
        self._components = Components.empty(self._ranks, shape[0] * shape[1], channels)

    def _convert(self, frame: Image) -> Image:
        frame = check_frame(frame)
        if self._shape:
            check_size((frame.shape[1], frame.shape[0]), (self._shape[1], self._shape[0]))
            if frame.ndim != len(self._shape):
                raise FrameError("frames changed between grey and colour: start a new model")
        return self._intake.convert(frame)

    def _learned(self) -> Components:
        if self._components is None:
            raise FrameError("the model has seen no frame yet")
        return self._components

    def _by_pixel(self, fields: Floats) -> Floats:
        """Ranks × groups × fields × 16 as a new array of height × width × ranks × fields."""
        height, width = self._shape[:2]
        pixels = fields.transpose(1, 3, 0, 2).copy().reshape(-1, len(fields), fields.shape[2])
        return pixels[: height * width].reshape(height, width, *pixels.shape[1:])


def fill_planes(kernel: Callable[..., None], source: Image, shape: tuple[int, ...]) -> Bytes:
    """Channels × height × width, as a kernel writes them from `source` in whole groups."""
    channels, height, width = shape
    groups = -(-height * width // WIDTH)
    planes = np.empty((channels, groups * WIDTH), np.uint8)
    in_bands(kernel, groups, source, planes, least=8 * _LEAST_BAND)
    return np.ascontiguousarray(planes[:, : height * width]).reshape(shape)


def require(holds: bool, name: str, what: str) -> None:
    """Refuse a parameter that is out of range."""
    if not holds:
        raise SettingsError(f"{name} must be {what}")
