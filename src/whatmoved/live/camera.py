"""One camera, from its first picture until it is stopped, as a series of messages."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime

from whatmoved.labels.model import load_model
from whatmoved.live.cameras import CameraSetup
from whatmoved.live.clips import ClipRecorder, pre_roll
from whatmoved.notify.names import escape_name
from whatmoved.pipeline.loop import Analysis
from whatmoved.pipeline.sink import Relay
from whatmoved.records.activity import Event, EventStarted, Happening, Track
from whatmoved.records.clock import WallClock
from whatmoved.results.rows import Row, to_row
from whatmoved.settings.times import clock_time
from whatmoved.video.stream import LiveStream, Notice

FORMAT = 1


class CameraWatch:
    """Runs the analysis on a stream, and turns its findings into messages.

    Attributes:
        clip_folder: Where its clips go, if it records any.
    """

    def __init__(self, setup: CameraSetup, publish: Callable[[Row], None]) -> None:
        self.name, settings = setup.name, setup.settings
        load_model(settings)  # It takes seconds, in which the stream would run ahead.
        keep = pre_roll(settings) if settings.wants_clips else 0.0
        self.stream = LiveStream(setup.source, settings, name=setup.label, keep=keep)
        self.stream.on_notice = self._on_notice
        self._settings, self._publish = settings, publish
        self._start_clocks: dict[int, tuple[float, str]] = {}
        output = settings.output_folder if settings.wants_clips else None
        self.clip_folder = output and output / escape_name(self.name)
        self._clips: ClipRecorder | None = None

    @property
    def lost_clips(self) -> int:
        return self._clips.lost if self._clips else 0

    def run(self) -> None:
        """Watch until the input ends or `stream.stop` is called."""
        stream, settings = self.stream, self._settings
        with ExitStack() as ending:
            ending.enter_context(stream.open())
            analysis = Analysis(stream, settings, [Relay(self._on_happening)])
            ending.callback(self._sum_up, analysis)
            if self.clip_folder:
                clips = self._clips = ClipRecorder(stream, settings, self.clip_folder, self._tell)
                analysis.sinks.append(clips)
                ending.callback(clips.close)
            ending.callback(stream.stop)
            ending.callback(analysis.finish)
            width, height = stream.size
            zones = [zone.name for zone in settings.zones]
            self._tell_now("connected", width=width, height=height, zones=zones)
            for _ in analysis:
                pass

    def _on_happening(self, happening: Happening) -> None:
        if isinstance(happening, Track):
            return
        if not self._settings.is_wanted(getattr(happening, "label", None)):
            return
        started_at = self._settings.started_at or self.stream.started_at
        row = to_row(happening, WallClock(started_at) if started_at else None)
        # `started_at` drifts a little, and an event's two messages must agree.
        if isinstance(happening, EventStarted):
            self._start_clocks[happening.id] = happening.start, row["start_clock"]
        elif isinstance(happening, Event):
            start, clock = self._start_clocks.pop(happening.id)
            if start == happening.start:  # An object that was confirmed late may have moved it.
                row["start_clock"] = clock
        self._tell("event_ended" if isinstance(happening, Event) else happening.kind, row)

    def _on_notice(self, notice: Notice) -> None:
        if notice.kind == "lost":
            self._tell_now("lost", cause=notice.detail)
        elif notice.kind == "dropped":
            self._tell_now("dropped", dropped=self.stream.dropped)
        elif notice.kind == "back":
            self._tell_now("back")

    def _sum_up(self, analysis: Analysis) -> None:
        counts = analysis.activity.counts
        self._tell_now(
            "stopped", frames=analysis.frames, dropped=self.stream.dropped, counts=counts
        )

    def _tell_now(self, kind: str, **row: object) -> None:
        self._tell(kind, {"clock": clock_time(datetime.now().astimezone(), 0), **row})

    def _tell(self, kind: str, row: Row) -> None:
        self._publish({"format": FORMAT, "kind": kind, "camera": self.name, **row})
