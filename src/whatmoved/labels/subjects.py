"""One object, whether it follows a blob or has been parted from one."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from whatmoved.labels.boxes import Corners, in_pixels, shift
from whatmoved.labels.names import Ballot
from whatmoved.labels.parameters import LABELS as p
from whatmoved.records.moment import MovingObject
from whatmoved.records.picture import Image

_STRIPES = 6
_VELOCITY_SECONDS = 0.4
"""The time constant of the velocity's running mean."""


@dataclass(eq=False)
class Subject:
    """What is known of one object.

    Attributes:
        box: Where it is taken to be now.
        anchor: The last box that was surely its own: a finding, or its blob while that was alone.
        blob: The detector's object that it follows, if that is in the present frame.
        hint: The id of the blob that fitted it last, while it is parted.
        parted: The model places it, and no blob does.
        resting: It is parted, and is neither in the mask nor moving.
        lost: It is parted, and the model missed it at the last look.
        hits: How many looks have found it.
        covered_at: When parted objects last accounted for its blob.
        fruitless: Looks in a row that found no crowd where there might have been one.
        usual_area: That of its box, over the last second or so.
        widest: The greatest width over height that its blob had in a look.
    """

    box: Corners
    anchor: Corners
    anchored_at: float
    seen_at: float
    blob: MovingObject | None = None
    hint: int | None = None
    parted: bool = False
    resting: bool = False
    lost: bool = False
    confirmed: bool = False
    hits: int = 0
    ballot: Ballot = field(default_factory=Ballot)
    colours: Image | None = None
    velocity: Corners | None = None
    origin: Corners | None = None
    moved_at: float = -math.inf
    crowded_at: float = -math.inf
    covered_at: float = -math.inf
    asked_at: float = -math.inf
    asked_size: float = 0.0
    fruitless: int = 0
    usual_area: float = 0.0
    widest: float = 0.0
    id: int = 0
    shown_at: float = -math.inf

    @classmethod
    def at(cls, box: Corners, time: float) -> Subject:
        return cls(box, box, time, time)

    def owns_blob(self, time: float) -> bool:
        """Whether its blob is an object, and not what parted subjects have left over."""
        return time - self.covered_at > p.unexplained_seconds

    def expected(self, time: float) -> Corners:
        """Its box if it has kept its velocity."""
        if self.velocity is None or self.resting:
            return self.anchor
        return self.anchor + np.tile(self.velocity, 2) * (time - self.anchored_at)

    def set_anchor(self, box: Corners, time: float) -> None:
        if (elapsed := time - self.anchored_at) > 0:
            velocity = (box - self.anchor).reshape(2, 2).mean(axis=0) / elapsed
            if self.velocity is not None:
                kept = math.exp(-elapsed / _VELOCITY_SECONDS)
                velocity += kept * (self.velocity - velocity)
            self.velocity = velocity
        self.box = self.anchor = box
        self.anchored_at = self.seen_at = time

    def weigh_travel(self, time: float) -> None:
        """What has a name and travels is an object, even in a place where things keep moving."""
        if self.origin is None:
            self.origin = self.anchor
        side = min(self.anchor[2:] - self.anchor[:2])
        if math.hypot(*shift(self.origin, self.anchor)) > p.travel * side:
            self.origin, self.moved_at, self.confirmed = self.anchor, time, True

    def learn_colours(self, colours: Image) -> None:
        self.colours = colours if self.colours is None else 0.7 * self.colours + 0.3 * colours

    def unlikeness(self, colours: Image) -> float:
        """From 0 for its own colours to 1."""
        if self.colours is None:
            return 0.3
        return min(float(np.abs(self.colours - colours).mean()) / p.unlike_colour, 1)


def colours_in(image: Image, box: Corners) -> Image:
    """The mean colours of a few stripes down the middle of a box."""
    quarter = (box[2] - box[0]) / 4
    x1, y1, x2, y2 = in_pixels(box + np.array([quarter, 0, -quarter, 0]), image.shape[1::-1])
    part = image[max(y1 - 1, 0) : y2 + 1, max(x1 - 1, 0) : x2 + 1]
    return cv2.resize(part, (1, _STRIPES), interpolation=cv2.INTER_AREA).astype(np.float32)
