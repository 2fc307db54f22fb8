"""What `auto` knows of the empty model, and how that follows the frames."""

import math

import cv2
import numpy as np

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.distance import COLOUR_VARIANCE, FEATURES, GRADIENT_VARIANCE, TRAITS
from whatmoved.background.auto.evidence import choose, compare
from whatmoved.background.auto.filters import blur, extend
from whatmoved.background.auto.learning import absorb, learn
from whatmoved.background.auto.levels import Levels
from whatmoved.background.mixture import Components
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.picture import Size, State
from whatmoved.saving import refill
from whatmoved.simd.bands import in_bands
from whatmoved.simd.memory import WIDTH, Bytes, Floats, aligned_zeros

Offset = tuple[int, int]
"""How far right and down the frame shows the model, in analysed pixels."""

_RANKS = 3


NOISE_GAIN = 1.1
"""A normal variance over the squared median step between two of its values."""

_PHASES = 16
"""Rows learn in turn: every 16th at 25 frames/s; more at lower rates, or if much is new."""
_PHASE_SECONDS, _MUCH = 0.0401, 0.001
_BAND_PIXELS = 250_000


class BackgroundModel:
    """A Gaussian mixture for each analysed pixel, with the maps that its kernels share.

    Attributes:
        age: Seconds of video learned since the last start.
        differing: The share of the picture that `choose` last found to be candidates.
    """

    def __init__(self, size: Size) -> None:
        self.width, self.height = size
        self.maps = m.new_maps(*size)
        self.inner = self.maps[:, m.TOP : -m.TOP, m.LEFT : m.LEFT + self.width]
        self.columns = (self.maps.shape[2] - m.LEFT) // WIDTH
        groups = self.height * self.columns
        self._components = Components.empty(_RANKS, groups * WIDTH, len(FEATURES))
        self._traits = aligned_zeros((TRAITS, groups, WIDTH))
        self._learned_at = np.zeros(_PHASES)
        self.differing = 0.0
        self.age = 0.0

    def start(self, planes: Bytes) -> None:
        """Forget everything, and take these planes as the model."""
        weights, _, counts = self._components
        if counts[0]:  # New memory is zeros already, and costs nothing until it is touched.
            for array in (weights, counts, self._traits, self.maps, self._learned_at):
                array[...] = 0
        self._traits[COLOUR_VARIANCE], self._traits[GRADIENT_VARIANCE] = 1, 4
        self.age = 0.0
        self.show(planes, (0, 0))
        self.maps[m.ABSORB] = 255
        self.absorb()

    def show(self, planes: Bytes, offset: Offset) -> None:
        """Lay a frame over the model. Where it does not reach, the scene stands in for it."""
        if offset != (0, 0):
            self.maps[m.FRAME : m.FRAME + 3] = self.maps[m.BACKGROUND : m.BACKGROUND + 3]
        here, there = self.overlap(offset)
        self.inner[m.FRAME : m.FRAME + 3, *here] = planes[:, *there]
        extend(self.maps, m.FRAME, 4, self.width)  # The scene's luma comes next.

    def overlap(self, offset: Offset) -> tuple[tuple[slice, slice], tuple[slice, slice]]:
        """The part that the scene and a frame share, in the coordinates of each."""
        dx, dy = offset
        x1, x2 = max(-dx, 0), self.width - max(dx, 0)
        y1, y2 = max(-dy, 0), self.height - max(dy, 0)
        return np.s_[y1:y2, x1:x2], np.s_[y1 + dy : y2 + dy, x1 + dx : x2 + dx]

    def extend(self, which: int) -> None:
        extend(self.maps, which, 1, self.width)

    def gauge_noise(self) -> None:
        """Raise every variance to the typical difference between the frame and the model."""
        frame, known = (self.inner[first : first + 3, ::8] for first in (m.FRAME, m.BACKGROUND))
        steps = np.diff(frame[..., ::2].astype(np.float32) - known[..., ::2]).reshape(3, -1)
        luma, blue, red = np.median(np.abs(steps), axis=1) ** 2 * NOISE_GAIN
        for variances, least in (
            (self._components.shapes[0, :, 0], luma),
            (self._traits[COLOUR_VARIANCE], blue + red),
            (self._traits[GRADIENT_VARIANCE], luma),
        ):
            np.maximum(variances, least, out=variances)

    def weigh(self, gains: Floats, *, has_colour: bool) -> None:
        """Write the evidence against the frame on show."""
        caps = (p.shadow_cap, p.glare_cap) if has_colour else (p.grey_cap, p.grey_cap)
        model = self.maps, *self._components, self._traits
        in_bands(
            compare,
            self.height,
            *model,
            gains,
            caps,
            p.packed,
            least=1 + _BAND_PIXELS // self.width,
        )
        self.extend(m.EVIDENCE)
        blur(self.maps, m.EVIDENCE, m.POOLED)

    def choose(self, threshold: float, elapsed: float, hold: float) -> bool:
        """Write the candidates, and say whether there are any."""
        choose(
            self.maps, self._traits, self.width, threshold, float(elapsed), float(hold), p.packed
        )
        self.differing = cv2.countNonZero(self.maps[m.CANDIDATE]) / (self.width * self.height)
        return self.differing > 0

    def learn(self, gains: Floats, elapsed: float) -> None:
        """Learn from the frame on show. A young model takes the mean of all that it has seen."""
        self.age += min(elapsed, p.longest_step)
        due = math.ceil(elapsed / _PHASE_SECONDS)
        if (eager := int(_PHASES / max(self.age, 1) ** 1.5)) > due and self.differing > _MUCH:
            due = eager
        for phase in self._learned_at.argsort(kind="stable")[:due].tolist():
            step = self.age - float(self._learned_at[phase])
            if step > 0:
                self._learned_at[phase] = self.age
                young = step / (self.age + step + p.head_start)
                rates = tuple(
                    max(-math.expm1(-step / seconds), young)
                    for seconds in (
                        p.weight_seconds,
                        p.mean_seconds,
                        p.variance_seconds,
                        p.variance_seconds,
                    )
                )
                learn(
                    phase,
                    _PHASES,
                    self.maps,
                    *self._components,
                    self._traits,
                    gains,
                    rates,
                    p.packed,
                )

    def absorb(self, *, remember: bool = True) -> None:
        """Make the frame on show the model, under `ABSORB`."""
        absorb(self.maps, *self._components, p.remembered_weight if remember else 0.0, p.packed)

    def move(self, planes: Bytes, offset: Offset) -> None:
        """Shift what is known to where this frame shows it, and take in what came into view."""
        here, there = self.overlap(offset)
        weights, shapes, counts = self._components
        for array in (weights, shapes, self._traits):
            used = array[:, : self.height * self.columns]
            grid = used.reshape(len(array), self.height, self.columns, -1, WIDTH)
            grid = np.moveaxis(grid, 3, 1)
            pixels = grid.copy().reshape(*grid.shape[:3], -1)
            pixels[..., *there] = pixels[..., *here]
            grid[...] = pixels.reshape(grid.shape)
        counts[:] = _RANKS
        self.inner[m.KEPT, *there] = self.inner[m.KEPT, *here]
        self.show(planes, (0, 0))
        self.maps[m.ABSORB] = 255
        self.inner[m.ABSORB, *there] = 0
        self.absorb(remember=False)

    def convert(self, levels: Levels) -> None:
        """Stretch what is known, as the frames will be from now on."""
        black, gain = levels
        shapes = self._components.shapes
        shapes[:, :, 1] -= black
        shapes[:, :, 1:] *= gain
        for variances in shapes[:, :, 0], self._traits[COLOUR_VARIANCE : GRADIENT_VARIANCE + 1]:
            variances *= gain * gain
        means = shapes[0, : self.height * self.columns, 1:4].transpose(1, 0, 2)
        means = means.reshape(3, self.height, -1) + np.reshape([0.5, 128.5, 128.5], (3, 1, 1))
        self.maps[m.BACKGROUND : m.BACKGROUND + 3, m.TOP : -m.TOP, m.LEFT :] = means.clip(0, 255)

    def state(self) -> State:
        return self._components._asdict() | self._arrays() | {"age": np.array(self.age)}

    def restore(self, state: State) -> None:
        self._components.fill(state)
        refill(self._arrays(), state)
        self.age = float(state["age"])

    def _arrays(self) -> State:
        return {"traits": self._traits, "maps": self.maps[m.KEPT], "learned": self._learned_at}
