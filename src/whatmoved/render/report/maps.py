"""Where and when things moved, summed up in bounded memory."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from whatmoved.detector import Detector
from whatmoved.intake import Intake
from whatmoved.records.activity import Happening, Track
from whatmoved.records.moment import Moment
from whatmoved.records.picture import ArrayPicture, Image, Size, display_size
from whatmoved.render.drawing import Pen, drawable
from whatmoved.render.frames import PauseCutter
from whatmoved.results.files import open_text, write_image

WIDTH = 960
MAX_BINS = 1024

_HEADINGS = ((60, 200, 255), (120, 230, 80), (255, 190, 70), (200, 110, 255))
"""The colours of paths that go right, down, left and up; the page's legend repeats them."""


class Maps:
    """The sink that writes the background, the heat map, the paths, and the objects over time."""

    def __init__(self, folder: Path, detector: Detector) -> None:
        self._folder, self._heat = folder, Heat(detector)
        self._chart: Chart | None = None

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self._chart = self._chart or Chart(moment.picture.size, moment.picture.pixel_aspect)
        self._heat.add(moment)
        self._chart.add_frame(moment.time, len(moment.confirmed))
        self._chart.add_paths(happenings)

    def finish(self, happenings: Sequence[Happening]) -> None:
        if self._chart:
            self._chart.add_paths(happenings)
            self._chart.write(self._folder, self._heat.seconds, self._heat.scene())


class Heat:
    """What the maps need of the pictures.

    Attributes:
        seconds: For how long each analysed pixel has moved.
    """

    seconds: Image

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._last: Moment | None = None

    def add(self, moment: Moment, *, counts: bool = True) -> None:
        if self._last is None:
            self.seconds = np.zeros(moment.analysis_mask.shape, np.float32)
        elif counts and moment.confirmed:
            elapsed = min(moment.time - self._last.time, 1.0)
            cv2.add(self.seconds, np.array([elapsed]), self.seconds, moment.analysis_mask)
        self._last = moment

    def scene(self) -> Image:
        """The empty scene in stored pixels, so that the `background` setting can take it."""
        return drawable(ArrayPicture(self._detector.background), Intake())


class Chart:
    """Draws the maps, without lines or zones: `write_maps` adds those."""

    def __init__(self, size: Size, pixel_aspect: float) -> None:
        shown = display_size(size, pixel_aspect)
        width, height = (max(round(side * WIDTH / max(shown)), 1) for side in shown)
        self._paths = Pen(np.zeros((height, width, 3), np.uint8), size)
        self._levels: list[int] = []
        self._start, self._step = math.inf, 0.25
        self._pauses = PauseCutter()

    def add_frame(self, time: float, objects: int) -> None:
        self._start = min(self._start, time)
        self._pauses.advance(time)
        self._note_level(time - self._start, objects)

    def write(self, folder: Path, heat: Image, scene: Image) -> None:
        write_image(folder / "background.jpg", scene)
        grey = cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY)
        grey = cv2.resize(grey, self._paths.image.shape[1::-1], interpolation=cv2.INTER_AREA)
        dimmed = grey[..., None] * np.array([0.56, 0.52, 0.5])
        layers = {"heat": self._heat_layer(heat), "paths": self._path_layer()}
        for name, (colours, opacity) in layers.items():
            blend = dimmed * (1 - opacity[..., None]) + colours
            write_image(folder / f"{name}.jpg", cv2.convertScaleAbs(blend))
        with open_text(folder / "activity.json") as file:
            hottest = round(float(heat.max()), 3)
            levels = {"step": self._step, "objects": self._levels}
            json.dump(levels | {"hottest": hottest, "cuts": self._pauses.cuts}, file)

    def _note_level(self, time: float, objects: int) -> None:
        while time >= self._step * MAX_BINS:
            self._levels = [max(self._levels[i : i + 2]) for i in range(0, len(self._levels), 2)]
            self._step *= 2
        index = int(time / self._step)
        if (skipped := index - len(self._levels)) >= 0:
            # At a low frame rate the earlier frame still shows; a longer pause is a gap.
            held = self._levels[-1] if 0 < skipped * self._step < 2 else 0
            self._levels += [held] * skipped + [0]
        self._levels[index] = max(self._levels[index], objects)

    def add_paths(self, happenings: Sequence[Happening]) -> None:
        for track in happenings:
            if isinstance(track, Track):
                path = track.path
                if np.ptp(path, axis=0).max() < 8 * self._paths.unit:
                    continue  # What never left its spot has no path to show.
                across, down = path[-1] - path[0]
                colour = _HEADINGS[round(math.atan2(down, across) / (math.pi / 2)) % 4]
                self._paths.stroke(path, colour, 1.5)
                self._paths.stroke(path[[-1, -1]], colour, 7)

    def _path_layer(self) -> tuple[Image, Image]:
        return self._paths.image, self._paths.image.max(axis=2) / 255

    def _heat_layer(self, seconds: Image) -> tuple[Image, Image]:
        heat = cv2.GaussianBlur(cv2.resize(seconds, self._paths.image.shape[1::-1]), (0, 0), 2)
        # The square root keeps a route used once visible beside a spot where something stood.
        level = np.sqrt(np.maximum(heat, 0) / max(float(seconds.max()), 1e-6))
        colours = cv2.applyColorMap(cv2.convertScaleAbs(level, None, 205, 50), cv2.COLORMAP_INFERNO)
        opacity = np.minimum(level * 4, 0.85)
        return colours * opacity[..., None], opacity
