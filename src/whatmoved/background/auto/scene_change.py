"""Telling when the whole view changes: its light, its camera's aim, or all of it."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.camera_motion import movement
from whatmoved.background.auto.lighting import Light
from whatmoved.background.auto.model import BackgroundModel, Offset
from whatmoved.parameters import DEFAULTS as p
from whatmoved.simd.memory import Bytes


class View(Enum):
    """What a frame shows."""

    KNOWN = auto()
    RELIT = auto()  # The same surfaces in another light.
    STRANGE = auto()  # Something else, which may be a glitch: it is neither reported nor learned.
    MOVING = auto()  # The camera pans or zooms.
    NEW = auto()  # Something else that has lasted, and is to be learned anew.


@dataclass
class SceneChange:
    """Watches for light that is switched, and a camera that is moved, covered or goes infrared.

    Attributes:
        usual: The share of the picture that usually shows the background's texture.
        differing: The share that differed from the background of late.
        swing: The mean |log| of the gain of late.
        since_flash: Seconds since the light was last switched.
        since_check: Seconds since the camera's aim was last checked.
        rest_x, rest_y: The offset at which a nudged camera has been for `displaced_for`.
        moved_for: Seconds for which the camera has seemed to move. A jolt passes sooner.
        across, down, outwards: The direction of its last movement.
        still_for: Seconds that a camera which has moved has been still; negative if it has not.
    """

    usual: float = 0.0
    differing: float = 0.0
    swing: float = 0.0
    strange_for: float = 0.0
    displaced_for: float = 0.0
    since_flash: float = math.inf
    since_check: float = 0.0
    still_for: float = -1.0
    rest_x: float = 0.0
    rest_y: float = 0.0
    moved_for: float = 0.0
    across: float = 0.0
    down: float = 0.0
    outwards: float = 0.0

    def observe(
        self, model: BackgroundModel, light: Light, offset: Offset, covered: float, elapsed: float
    ) -> View:
        """Take in a frame whose candidates are chosen.

        Args:
            offset: The shift that stabilisation has undone.
            covered: The share of the picture that confirmed objects had in the last frame.
        """
        moved = self._displacement(model, light, elapsed)
        self.moved_for = self.moved_for + elapsed if moved > p.camera_shift else 0.0
        is_far = self.moved_for and moved + math.hypot(*offset) > p.jolt_shift
        if is_far or self.moved_for > p.stir_seconds - 1e-3:
            self.still_for = 0.0
            return View.MOVING
        if self.moved_for:
            return View.STRANGE
        if self._is_relit(model, light, elapsed):
            return View.RELIT
        if covered < p.close_up_share and self._is_strange(model, light):
            self.strange_for += min(max(elapsed, 1e-3), p.glitch_seconds / 2)
            return View.NEW if self.strange_for > p.glitch_seconds else View.STRANGE
        rate = elapsed / (min(model.age, p.variance_seconds) + elapsed + 1e-9)
        self.usual += rate * (light.familiar - self.usual)
        self.strange_for = 0.0
        return View.KNOWN

    def follow(self, anchor: Bytes, luma: Bytes, elapsed: float) -> View:
        """Take in a frame of a camera that has moved. `anchor` is where it last paused."""
        self.since_check += elapsed
        self.still_for += elapsed
        if self.since_check < p.stir_seconds - 1e-3:
            return View.MOVING
        self.since_check, moved = 0.0, movement(anchor, luma)
        if moved is None:
            if np.median(cv2.absdiff(anchor, luma)) > p.stir_level:
                anchor[:], self.still_for = luma, 0.0
        elif moved.distance > p.camera_shift / 2:
            if np.dot(moved.direction, (self.across, self.down, self.outwards)) >= 0:
                self.still_for = 0.0  # A pan goes on one way, where shaking turns back.
            anchor[:], (self.across, self.down, self.outwards) = luma, moved.direction
        return View.NEW if self.still_for > p.settle_seconds - 1e-3 else View.MOVING

    def has_settled(self, offset: Offset, elapsed: float) -> bool:
        """Whether a camera that was nudged has come to rest. One that pans slowly has not."""
        self.displaced_for += elapsed
        if offset == (0, 0) or math.dist(offset, (self.rest_x, self.rest_y)) >= 2:
            self.displaced_for, (self.rest_x, self.rest_y) = 0.0, offset
        return self.displaced_for > p.long_rest_seconds / 2

    def _displacement(self, model: BackgroundModel, light: Light, elapsed: float) -> float:
        """How far the camera is off its mark after stabilisation, if it is time to ask."""
        self.since_check += elapsed
        is_due = self.moved_for or self.since_check > p.stir_seconds - 1e-3
        if not is_due or light.familiar >= p.camera_texture * self.usual:
            return 0.0
        self.since_check = 0.0
        moved = movement(model.inner[m.BACKGROUND], model.inner[m.FRAME])
        return moved.distance if moved else 2 * p.camera_shift * (self.moved_for > 0)

    def _is_relit(self, model: BackgroundModel, light: Light, elapsed: float) -> bool:
        """Much differs at once, and keeps its edges or came with a step in the light elsewhere."""
        swings = np.abs(np.log(light.gains))
        jump, swing = model.differing - self.differing, float(swings.sum()) / swings.size
        is_switched = swing - self.swing > p.flash_gain and elapsed < p.glitch_seconds
        rate = min(elapsed / p.glitch_seconds, 1)
        self.differing += jump * (rate if jump > 0 else 1)
        self.swing += (swing - self.swing) * rate
        self.since_flash += elapsed
        # A lamp warms up, and the exposure follows it.
        least = p.flash_share if self.since_flash > p.flash_seconds else p.light_area
        if jump < least or swings.max() < p.flash_gain:
            return False
        is_blank = cv2.meanStdDev(model.inner[m.FRAME])[1][0, 0] < p.stir_level
        is_glitch = is_blank or model.differing > p.nearly_all
        if not ((is_switched and not is_glitch) or _keeps_its_edges(model)):
            return False
        if jump > p.flash_share:
            self.since_flash = 0.0
        self.differing = self.swing = 0.0
        return True

    def _is_strange(self, model: BackgroundModel, light: Light) -> bool:
        """Nearly all differs; or some differs all over, and texture or colour came or went."""
        paler, richer = sorted((light.colour, light.scene_colour))
        is_unfamiliar = model.age > p.longest_step and light.familiar < p.texture_left * self.usual
        is_unfamiliar = is_unfamiliar and not _keeps_its_layout(model)
        is_recoloured = richer > 1.5 * p.least_colour and paler < p.texture_left * richer
        if model.differing > p.nearly_all:
            return True
        if not (is_unfamiliar or is_recoloured):
            return False
        tiles = cv2.resize(model.inner[m.CANDIDATE], (5, 4), interpolation=cv2.INTER_AREA)
        return bool((tiles > 255 * p.tile_share).mean() >= p.widespread)


def _keeps_its_layout(model: BackgroundModel) -> bool:
    """Whether the frame is coarsely like the background, as when the camera only wobbles."""
    frame, background = (
        cv2.resize(model.inner[which], (16, 12), interpolation=cv2.INTER_AREA)
        for which in (m.FRAME, m.BACKGROUND)
    )
    return bool(cv2.matchTemplate(frame, background, cv2.TM_CCOEFF_NORMED)[0, 0] > p.nearly_all)


def _keeps_its_edges(model: BackgroundModel) -> bool:
    """Whether the candidates' gradients point as the background's do, which no object's would."""
    half = [cv2.pyrDown(model.inner[which]) for which in (m.FRAME, m.BACKGROUND, m.CANDIDATE)]
    planes, chosen = np.array(half[:2], np.float32), half[2][1:, 1:] == 255
    across = (planes[:, 1:, 1:] - planes[:, :-1, :-1])[:, chosen]
    down = (planes[:, 1:, :-1] - planes[:, :-1, 1:])[:, chosen]
    strength = np.hypot(across, down).prod(axis=0)
    agreement = across.prod(axis=0) + down.prod(axis=0)
    weights = 1 / (strength + p.flat_energy)
    return bool(agreement @ weights > p.flash_texture * (strength @ weights + p.flat_energy))
