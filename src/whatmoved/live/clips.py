"""A clip of each event, recorded as it happens."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

from whatmoved.labels.parameters import LABELS
from whatmoved.notify.names import escape_name
from whatmoved.records.activity import Event, EventStarted, Happening
from whatmoved.records.moment import Moment
from whatmoved.results.rows import Row, rounded
from whatmoved.settings import Settings
from whatmoved.settings.times import clock_time
from whatmoved.video.clips import WrittenClip
from whatmoved.video.stream import LiveStream
from whatmoved.video.stream.clip import LiveClip


def pre_roll(settings: Settings) -> float:
    """Seconds to keep behind the analysis. An event is known only some time after it began."""
    naming = LABELS.only_patience if settings.label_model else 0
    return settings.before + settings.min_event + settings.merge_gap + 3 + naming


class ClipRecorder:
    """A `Sink` that leaves the writing to other threads, and calls `tell` for each file.

    Attributes:
        lost: How many clips could not be written whole.
    """

    def __init__(
        self, stream: LiveStream, settings: Settings, folder: Path, tell: Callable[[str, Row], None]
    ) -> None:
        self._stream, self._settings, self._folder, self._tell = stream, settings, folder, tell
        self._open: dict[int, LiveClip] = {}
        self._clips: list[LiveClip] = []
        self.lost = 0

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self.finish(happenings)
        for clip in self._open.values():  # An open event cannot have ended before this.
            clip.extend(moment.time - self._settings.merge_gap + self._settings.after)

    def finish(self, happenings: Sequence[Happening]) -> None:
        for happening in happenings:
            if isinstance(happening, EventStarted):
                self._open[happening.id] = clip = self._begin(happening)
                self._clips = [*(each for each in self._clips if each.thread.is_alive()), clip]
            elif isinstance(happening, Event):
                end = happening.end + self._settings.after
                self._open.pop(happening.id).extend(end, final=True)

    def close(self) -> None:
        """Wait for every file to be whole. The stream must have been stopped."""
        for clip in self._open.values():
            clip.extend(float("inf"), final=True)
        for clip in self._clips:
            clip.thread.join()

    def _begin(self, event: EventStarted) -> LiveClip:
        started_at = self._stream.started_at
        assert started_at is not None

        def on_done(clip: WrittenClip) -> None:
            row = {"event": event.id, "zone": event.zone, "path": str(clip.path.absolute())}
            clocks = {
                "start_clock": clock_time(started_at, clip.start),
                "end_clock": clock_time(started_at, clip.end),
            }
            self._tell("clip", row | rounded({"start": clip.start, "end": clip.end}) | clocks)

        def on_lost(cause: str) -> None:
            self.lost += 1
            self._stream.warn(f"a clip is lost: {cause}")
            row = {"event": event.id, "zone": event.zone, "cause": cause}
            self._tell("clip_lost", {"clock": clock_time(datetime.now().astimezone(), 0)} | row)

        return LiveClip(
            self._stream.buffer,
            event.start - self._settings.before,
            path_at=lambda time: self._free_path(started_at + timedelta(seconds=time), event),
            on_done=on_done,
            on_lost=on_lost,
        )

    def _free_path(self, start: datetime, event: EventStarted) -> Path:
        """Ids start again with each run, and clocks go back, so a name may be taken."""
        zone = "" if event.zone is None else f"_{escape_name(event.zone)}"
        stem = f"{start:%Y-%m-%d_%H-%M-%S}_event-{event.id}{zone}"
        names = (stem if number == 1 else f"{stem}~{number}" for number in count(1))
        return next(
            self._folder / f"{name}.mp4"
            for name in names
            if not any((self._folder / f"{name}{ending}").exists() for ending in (".mp4", ".mkv"))
        )
