"""The one loop: frames in, moments and happenings out."""

from collections.abc import Generator, Iterable
from math import inf

from whatmoved.activity import Activity
from whatmoved.detector import Detector
from whatmoved.errors import SettingsError
from whatmoved.geometry import check_polygon_within
from whatmoved.labels.labeller import Labeller
from whatmoved.labels.model import load_model
from whatmoved.parameters import DEFAULTS as p
from whatmoved.pipeline.background import read_empty_scene
from whatmoved.pipeline.pacing import Pacer
from whatmoved.pipeline.sink import Sink
from whatmoved.records.activity import Happening
from whatmoved.records.moment import Moment
from whatmoved.records.picture import Frame, Image
from whatmoved.records.spans import Span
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
        background: A picture of the empty scene, in place of the setting of that name.
        paced: Let `auto` skip frames of steady movement, unless masks or labels need them all.

    Attributes:
        sinks: Each is given every step before it is yielded. More may be added before the first.
        frames: How many have been analysed.
        gaps: The times of the frames on either side of each stretch of a recording that is lost.

    Raises:
        SettingsError: The settings do not fit the source, as when a zone lies outside it.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        sinks: Iterable[Sink] = (),
        detector: Detector | None = None,
        *,
        background: Image | None = None,
        paced: bool = False,
    ) -> None:
        self.source, self.settings, self.sinks = source, settings, list(sinks)
        self.frames = 0
        self.gaps: list[Span] = []
        check_shapes(source, settings)
        self.activity = Activity(settings, source.size, settings.is_wanted)
        try:
            empty_scene = read_empty_scene(
                settings.background if background is None else background, source.size
            )
        except SettingsError as error:
            raise SettingsError(f"{source.name}: {error}") from None
        self._looks_ahead = (
            settings.look_ahead
            and settings.method == "auto"
            and detector is None
            and empty_scene is None
        )
        self.detector = detector or Detector(settings, fps=source.fps, background=empty_scene)
        model = load_model(settings)
        self._labeller = None if model is None else Labeller(model, needs_names=bool(settings.only))
        paced = paced and settings.method == "auto" and not settings.masks and model is None
        self._pacer = Pacer(self.detector, p.steady_seconds * paced)

    def __iter__(self) -> Generator[Step]:
        start, end = self.settings.span
        if hasattr(self.source, "on_lost"):
            self.source.on_lost = self._finish_early
        if self._looks_ahead:
            prime_from(self.source, self.detector, start, end)
        previous = inf
        for frame in self._frames(start, end):
            if frame.after_gap:
                yield from map(self._step, self._held())
                self.detector.resume()
                if previous < frame.time and isinstance(self.source, Recording):
                    self.gaps.append((previous, frame.time))
            previous = frame.time
            yield from map(self._step, self._labelled(self._pacer.add(frame)))
        yield from map(self._step, self._held())

    def finish(self) -> list[Happening]:
        """End what is still under way, and tell the sinks."""
        happenings = self.activity.finish()
        for sink in self.sinks:
            sink.finish(happenings)
        return happenings

    def _step(self, moment: Moment) -> Step:
        happenings = self.activity.update(moment)
        self.frames += 1
        for sink in self.sinks:
            sink.add(moment, happenings)
        return moment, happenings

    def _held(self) -> list[Moment]:
        moments = self._labelled(self._pacer.flush())
        return moments + self._labeller.flush() if self._labeller else moments

    def _labelled(self, moments: list[Moment]) -> list[Moment]:
        if self._labeller is None:
            return moments
        is_live = getattr(self.source, "is_paced", False)
        return [each for moment in moments for each in self._labeller.add(moment, live=is_live)]

    def _finish_early(self) -> None:
        for moment in self._held():
            self._step(moment)
        self.finish()

    def _frames(self, start: float, end: float | None) -> Iterable[Frame]:
        if not (self.settings.fast and isinstance(self.source, Recording)):
            return self.source.frames(start, end)
        from whatmoved.video.skim.source import skim

        return skim(self.source, self.settings, start, end)


def check_shapes(source: Source, settings: Settings) -> None:
    """Raise a `SettingsError` for a line, zone or ignored area that lies outside the picture."""
    try:
        settings.check_within(source.size)
        for number, area in enumerate(settings.ignore, 1):
            check_polygon_within(area, source.size, f"ignored area #{number}")
    except SettingsError as error:
        raise SettingsError(f"{source.name}: {error}") from None


def prime_from(
    source: Source, detector: Detector, start: float = 0.0, end: float | None = None
) -> None:
    """Build the first background from further on. A short clip needs fewer pictures."""
    length = min(source.duration or inf, end or inf) - start
    count = min(max(length * _PICTURES_A_SECOND, _FEWEST_PICTURES), LOOK_AHEAD_PICTURES)
    detector.prime(source.sample(int(count), start, end))
