"""Sinks that write something for every frame."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whatmoved.activity import Activity
from whatmoved.records.activity import Happening
from whatmoved.records.moment import Moment
from whatmoved.render.overlay import Overlay
from whatmoved.results.files import write_image
from whatmoved.video.write.writer import VideoWriter


class AnnotatedVideo:
    """Writes each frame with its objects and the running counts drawn on it."""

    def __init__(self, writer: VideoWriter, overlay: Overlay, activity: Activity) -> None:
        self._writer, self._overlay, self._activity = writer, overlay, activity

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self._writer.write(self._overlay.draw(moment, self._activity.counts), moment.time)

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
