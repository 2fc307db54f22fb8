"""A quick test that a frame is like the last one analysed, so that its answer can be used again."""

import cv2
import numpy as np

from whatmoved.background.auto.planes import PlaneReader
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.moment import Segmentation
from whatmoved.records.picture import Picture, Size, State
from whatmoved.saving import refill
from whatmoved.simd.memory import WIDTH


class StillnessGate:
    """Compares one source row for every two analysed ones, which the smallest object still spans.

    What is too faint for this test is only found later: frames are analysed a few times a
    second whatever it says.

    Attributes:
        skipped: Seconds of frames passed over since one was analysed. While that is negative, none
            may be, and it counts up to the next try.
    """

    def __init__(self, analysed: Size) -> None:
        width, height = analysed
        size = max(width // 2, WIDTH), max(height // 2, 1)
        self._reader = PlaneReader(size, one_row=True)
        self._reference = np.zeros((3, size[1], size[0]), np.uint8)
        self._mask = np.zeros((height, width), np.uint8)
        self._planes = np.zeros((3, height, width), np.uint8)
        self.skipped = -1e-9

    def repeat(self, picture: Picture, elapsed: float, level: float) -> Segmentation | None:
        """The last answer, if the picture differs from that one's by less than `level`."""
        longest = p.stir_seconds if cv2.hasNonZero(self._mask) else p.gate_seconds
        if self.skipped < 0 or self.skipped + elapsed > longest - 1e-3:
            return None
        now, before = self._reader.read(picture).ravel(), self._reference.ravel()
        noise = min(cv2.norm(now, before, cv2.NORM_L1) / now.size, p.luma_noise)
        if cv2.norm(now, before, cv2.NORM_INF) > level + p.gate_noise * noise:
            return None
        self.skipped += elapsed
        return Segmentation(self._mask.copy(), self._planes)

    def keep(self, picture: Picture, answer: Segmentation, elapsed: float) -> None:
        """Take a frame that was analysed as the one to compare with, unless it is too soon."""
        self.skipped = min(self.skipped + elapsed, 0.0)
        if self.skipped == 0:
            self._reference[:] = self._reader.read(picture)
            self._mask[:], self._planes[:] = answer.mask, answer.planes

    def take_skipped(self) -> float:
        """The seconds passed over. No more are until the next `keep`."""
        if self.skipped < 0:
            return 0.0
        # Where not even one frame was like the last, the next few will hardly be.
        skipped, self.skipped = self.skipped, -1e-9 if self.skipped else -p.stir_seconds
        return skipped

    def state(self) -> State:
        return {"skipped": np.array(self.skipped)} | (self._arrays() if self.skipped >= 0 else {})

    def restore(self, state: State) -> None:
        self.skipped = float(state["skipped"])
        if self.skipped >= 0:
            refill(self._arrays(), state)

    def _arrays(self) -> State:
        return {"reference": self._reference, "mask": self._mask, "planes": self._planes}
