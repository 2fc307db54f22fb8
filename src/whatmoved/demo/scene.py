"""What happens in the street, and the answers that follow from it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from whatmoved.demo import artwork
from whatmoved.demo.artwork import SIZE
from whatmoved.records.picture import Image

FPS = 20
DURATION = 19.0
LINES = {"road": (560, 326, 560, 504), "pavement": (400, 226, 400, 316)}
_CLOUD = (8.0, 12.0)


@dataclass(frozen=True)
class Traveller:
    """One who enters at `start` seconds and crosses the picture; negative speeds go left."""

    line: str
    colour: str
    start: float
    speed: float
    ground: int

    @property
    def end(self) -> float:
        return self.start + (SIZE[0] + len(self.sprite(0)[0])) / abs(self.speed)

    def sprite(self, time: float) -> Image:
        on_road = self.line == "road"
        sprite = artwork.car(self.colour) if on_road else artwork.person(self.colour, time * 9)
        return sprite if self.speed > 0 else sprite[:, ::-1]


TRAVELLERS = (
    Traveller("pavement", "#c2372e", 1.0, 150, 304),
    Traveller("road", "#f2b92c", 1.4, 290, 486),
    Traveller("road", "#2168c9", 2.6, -270, 394),
    Traveller("road", "#d6402f", 3.2, 280, 486),
    Traveller("pavement", "#5b3fa8", 12.0, -165, 304),
    Traveller("road", "#1f9e78", 12.6, -300, 394),
    Traveller("road", "#f0ede4", 13.4, 310, 486),
)


def true_counts() -> dict[str, dict[str, int]]:
    counts = {name: {"forward": 0, "backward": 0} for name in LINES}
    for traveller in TRAVELLERS:
        counts[traveller.line]["forward" if traveller.speed > 0 else "backward"] += 1
    return counts


def true_events() -> list[tuple[float, float]]:
    """The spans, in seconds, during which somebody is in view."""
    spans: list[tuple[float, float]] = []
    for traveller in TRAVELLERS:
        if spans and traveller.start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], traveller.end))
        else:
            spans.append((traveller.start, traveller.end))
    return spans


def frames() -> Iterator[tuple[Image, float]]:
    """Each BGR frame and its time, with shadows, swaying trees, a cloud and sensor noise."""
    random = np.random.default_rng(0)
    empty = artwork.street(random)
    noise = np.rint(random.normal(0, 2, (SIZE[1] + 64, SIZE[0] + 64, 3))).astype(np.int8)
    for index in range(round(DURATION * FPS)):
        time, frame = index / FPS, empty.copy()
        for left in (204, 642):
            _place(frame, artwork.tree(1.5 * math.sin(time * 5 + left)), left, 252)
        for traveller in TRAVELLERS:
            if traveller.start <= time < traveller.end:
                sprite = traveller.sprite(time)
                entrance = -sprite.shape[1] if traveller.speed > 0 else SIZE[0]
                left = round(entrance + traveller.speed * (time - traveller.start))
                _place(frame, sprite, left, traveller.ground)
        cloud = math.sin(math.pi * np.interp(time, _CLOUD, (0, 1))) ** 2
        y, x = random.integers(64, size=2)
        grain = noise[y : y + SIZE[1], x : x + SIZE[0]]
        yield cv2.addWeighted(frame, 1 - 0.2 * cloud, grain, 1, 0, dtype=cv2.CV_8U), time


def _place(frame: Image, sprite: Image, left: int, ground: int) -> None:
    """Stand a sprite on the row `ground`, with its shadow falling to the lower right."""
    height, width = sprite.shape[:2]
    flatten = np.array([[1, -0.3, 0.3 * height], [0, -0.25, 0.25 * height]])
    size = (width + height // 3, height // 4 + 2)
    outline = cv2.warpAffine(np.ascontiguousarray(sprite[..., 3]), flatten, size)
    shadow = np.zeros((*outline.shape, 4), np.uint8)
    shadow[..., 3] = cv2.blur(outline, (3, 3)) * 0.28
    _blend(frame, shadow, left, ground - 4)
    _blend(frame, sprite, left, ground - height)


def _blend(frame: Image, sprite: Image, left: int, top: int) -> None:
    visible = sprite[:, max(-left, 0) : max(SIZE[0] - left, 0)]
    behind = frame[top : top + len(sprite), max(left, 0) :][:, : visible.shape[1]]
    behind[:] = np.minimum(behind * (1 - visible[..., 3:] / 255) + visible[..., :3], 255)
