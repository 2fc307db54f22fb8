"""Sinks that write something for every frame."""

from collections.abc import Sequence
from math import inf
from pathlib import Path

import numpy as np

from whatmoved.activity import Activity
from whatmoved.records.activity import Happening
from whatmoved.records.moment import Moment
from whatmoved.render.overlay import Overlay
from whatmoved.results.files import write_image
from whatmoved.video.write.writer import VideoWriter

MAX_PAUSE = 10.0
"""Seconds between two frames. In the annotated video, a longer pause lasts one second."""


class PauseCutter:
    """Turns a source's times, given in order, into those of its annotated video.

    Attributes:
        cuts: The source time at which each cut ends, and the seconds cut in all by then.
    """

    def __init__(self) -> None:
        self.cuts: list[tuple[float, float]] = []
        self._previous, self._cut = inf, 0.0

    def advance(self, time: float) -> float:
        if time - self._previous > MAX_PAUSE:
            self._cut += time - self._previous - 1
            self.cuts.append((round(time, 3), round(self._cut, 3)))
        self._previous = time
        return time - self._cut


class AnnotatedVideo:
    """Writes each frame with its objects and the running counts drawn on it."""

    def __init__(self, writer: VideoWriter, overlay: Overlay, activity: Activity) -> None:
        self._writer, self._overlay, self._activity = writer, overlay, activity
        self._pauses = PauseCutter()

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        image = self._overlay.draw(moment, self._activity.counts)
        self._writer.write(image, self._pauses.advance(moment.time))

    def finish(self, happenings: Sequence[Happening]) -> None:
        pass


class Masks:
    """Writes each mask as CDnet names it: `bin000001.png` for the first frame."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        path = self._folder / f"bin{moment.index + 1:06}.png"
        write_image(path, moment.mask.view(np.uint8) * np.uint8(255))

    def finish(self, happenings: Sequence[Happening]) -> None:
        pass
