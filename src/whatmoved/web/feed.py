"""A live stream, analysed for as long as the server runs."""

from collections import deque
from dataclasses import asdict, replace
from threading import Condition, Thread
from time import monotonic
from time import time as now

from whatmoved.errors import InputError
from whatmoved.pipeline.loop import Analysis
from whatmoved.pipeline.sink import Relay
from whatmoved.records.activity import Crossing, Event, EventStarted, Happening
from whatmoved.records.moment import Moment
from whatmoved.records.picture import Image, Picture
from whatmoved.results.rows import to_row
from whatmoved.settings import Settings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.video.stream import LiveStream, Notice
from whatmoved.web.failures import explain
from whatmoved.web.previews import Json, preview

LOG_LENGTH = 50


class Feed:
    """Keeps the newest moment and the running counts. Pictures are encoded only when asked for."""

    def __init__(self, stream: LiveStream, settings: Settings) -> None:
        self.stream = stream
        self._news = Condition()
        self._serial, self._problem = 0, ""
        self._moment: Moment | None = None
        self._background: Image | None = None
        self._background_wanted, self._background_due = False, 0.0
        self._log: deque[Json] = deque(maxlen=LOG_LENGTH)
        self._since, self._totals = now(), {"counts": [], "zones": [], "moving": False}
        self._sinks = [Relay(self._note)]
        self._running = self._wanted = Analysis(stream, _endless(settings), self._sinks)
        stream.on_notice = self._notice
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def apply(self, settings: Settings) -> None:
        """Carry on with other settings. What has been learned stays, if only shapes changed."""
        before, settings = self._wanted, _endless(settings)
        if settings.model_dump() != before.settings.model_dump():
            same = settings.part(DetectionSettings) == before.settings.part(DetectionSettings)
            detector = before.detector if same else None
            self._wanted = Analysis(self.stream, settings, self._sinks, detector)

    def close(self) -> None:
        self.stream.close()
        self._thread.join(10)

    def picture(self) -> Picture:
        with self._news:
            self._news.wait_for(lambda: self._moment or self._problem, 60)
        if self._moment is None:
            raise InputError(self._problem or "no picture has come yet")
        return self._moment.picture

    def state(self, after: int, *, inside: bool) -> Json:
        """What is newer than serial `after`, waiting up to a second for it.

        Args:
            inside: Add the mask and the learned background.
        """
        self._background_wanted |= inside
        with self._news:
            is_new = self._news.wait_for(lambda: self._serial != after, 1)
            moment, log = self._moment, list(self._log)
            facts = {"serial": self._serial, "problem": self._problem, **self._totals}
        if is_new and moment:
            background = self._background if inside else None
            facts["preview"] = preview(moment, mask=inside, background=background)
        return facts | {"since": self._since, "log": log}

    def _work(self) -> None:
        try:
            while self._follow():
                self._running, self._since = self._wanted, now()
            self._running.finish()
            self._publish("The stream has ended.")
        except Exception as error:
            self._publish(explain(error))

    def _follow(self) -> bool:
        """Run until the settings change, or return False at the stream's end."""
        for moment, _ in self._running:
            if self._background_wanted and monotonic() >= self._background_due:
                self._background = self._running.detector.background
                self._background_wanted, self._background_due = False, monotonic() + 1
            self._moment = replace(moment, analysis_mask=moment.analysis_mask.copy())
            self._publish()
            if self._wanted is not self._running:
                self._running.finish()
                return True
        return False

    def _notice(self, notice: Notice) -> None:
        if notice.kind in ("lost", "failed"):
            cause = f" ({notice.detail})" if notice.detail else ""
            self._publish(f"The stream was lost{cause}. Trying again…")

    def _note(self, happening: Happening) -> None:
        if isinstance(happening, EventStarted | Event | Crossing):
            with self._news:
                self._log.append(to_row(happening) | {"kind": happening.kind, "clock": now()})

    def _publish(self, problem: str = "") -> None:
        activity = self._running.activity
        with self._news:
            self._totals = {
                "counts": list(activity.counts.items()),
                "zones": [(name, asdict(each)) for name, each in activity.zone_totals.items()],
                "moving": bool(activity.open_events),
            }
            self._serial, self._problem = self._serial + 1, problem
            self._news.notify_all()


def _endless(settings: Settings) -> Settings:
    return settings.changed(start=0, end=None)
