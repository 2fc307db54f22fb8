"""The one loop: frames in, moments and happenings out."""

from collections.abc import Generator, Iterable
from math import inf
from pathlib import Path

import cv2
import numpy as np

from whatmoved.activity import Activity
from whatmoved.detector import Detector
from whatmoved.errors import SettingsError
from whatmoved.geometry import check_polygon_within
from whatmoved.pipeline.sink import Sink
from whatmoved.records.activity import Happening
from whatmoved.records.moment import Moment
from whatmoved.records.picture import Frame, Image, Size
from whatmoved.settings import Settings
from whatmoved.video.source import Recording, Source

LOOK_AHEAD_PICTURES = 15
_PICTURES_A_SECOND, _FEWEST_PICTURES = 2, 4

Step = tuple[Moment, list[Happening]]


class Analysis:
    """Runs a source through a detector. Iterate over it, then call `finish`.

    When a stream is lost, what was under way is finished at once, and only the sinks are told.

    Args:
        detector: One that has already learned this scene.

    Attributes:
        sinks: Each is given every step before it is yielded. More may be added before the first.
        frames: How many have been analysed.

    Raises:
        SettingsError: The settings do not fit the source, as when a zone lies outside it.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        sinks: Iterable[Sink] = (),
        detector: Detector | None = None,
    ) -> None:
        self.source, self.settings, self.sinks = source, settings, list(sinks)
        self.frames = 0
        try:
            self.activity = Activity(settings, source.size)
            for number, area in enumerate(settings.ignore, 1):
                check_polygon_within(area, source.size, f"ignored area #{number}")
            empty_scene = read_empty_scene(settings.background, source.size)
        except SettingsError as error:
            raise SettingsError(f"{source.name}: {error}") from None
        self._looks_ahead = (
            settings.look_ahead
            and settings.method == "auto"
            and detector is None
            and empty_scene is None
        )
        self.detector = detector or Detector(settings, fps=source.fps, background=empty_scene)

    def __iter__(self) -> Generator[Step, None, None]:
        start, end = self.settings.span
        if hasattr(self.source, "on_lost"):
            self.source.on_lost = self.finish
        if self._looks_ahead:
            prime_from(self.source, self.detector, start, end)
        for frame in self._frames(start, end):
            if frame.after_gap:
                self.detector.resume()
            moment = self.detector.update(frame.picture, frame.time, index=frame.index)
            happenings = self.activity.update(moment)
            self.frames += 1
            for sink in self.sinks:
                sink.add(moment, happenings)
            yield moment, happenings

    def finish(self) -> list[Happening]:
        """End what is still under way, and tell the sinks."""
        happenings = self.activity.finish()
        for sink in self.sinks:
            sink.finish(happenings)
        return happenings

    def _frames(self, start: float, end: float | None) -> Iterable[Frame]:
        if not (self.settings.fast and isinstance(self.source, Recording)):
            return self.source.frames(start, end)
        from whatmoved.video.skim.source import skim

        return skim(self.source, self.settings, start, end)


def prime_from(
    source: Source, detector: Detector, start: float = 0.0, end: float | None = None
) -> None:
    """Build the first background from further on. A short clip needs fewer pictures."""
    length = min(source.duration or inf, end or inf) - start
    count = min(max(length * _PICTURES_A_SECOND, _FEWEST_PICTURES), LOOK_AHEAD_PICTURES)
    detector.prime(source.sample(int(count), start, end))


def read_empty_scene(path: Path | None, size: Size) -> Image | None:
    """The picture that the `background` setting names, which must be of this size."""
    if path is None:
        return None
    try:
        content = np.frombuffer(path.expanduser().read_bytes(), np.uint8)
    except OSError as error:
        raise SettingsError(f"cannot read the background {path}: {error.strerror}") from None
    image = (
        cv2.imdecode(content, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH) if len(content) else None
    )
    if image is None:
        raise SettingsError(f"the background {path} is not an image")
    if (found := image.shape[1::-1]) != size:
        raise SettingsError("the background is {}×{}, and the video {}×{}".format(*found, *size))
    return image
