"""A live stream, analysed for as long as the server runs."""

from collections import deque
from contextlib import suppress
from dataclasses import asdict, replace
from threading import Condition, Thread
from threading import Event as Flag
from time import monotonic
from time import time as now

from whatmoved.errors import InputError, SettingsError, WhatmovedError
from whatmoved.pipeline.loop import Analysis
from whatmoved.pipeline.sink import Relay
from whatmoved.records.activity import Crossing, Event, EventStarted, Happening
from whatmoved.records.moment import Moment
from whatmoved.records.picture import Image, Picture
from whatmoved.results.rows import to_row
from whatmoved.settings import Settings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.shapes import split_directions
from whatmoved.video.stream import LiveStream, Notice
from whatmoved.web.failures import explain
from whatmoved.web.previews import Json, preview
from whatmoved.web.rewriting import Version
from whatmoved.web.shapes import named_directions, with_shapes

LOG_LENGTH = 50


class Feed:
    """Keeps the newest moment and the running counts. Pictures are encoded only when asked for.

    It connects on its own thread, so that the page can show why no picture comes.
    """

    def __init__(self, stream: LiveStream, version: Version) -> None:
        self.stream, self._wanted = stream, version
        self._applied: Version | None = None
        self._running: Analysis | None = None
        self._news, self._closed = Condition(), Flag()
        self._serial, self._problem = 0, ""
        self._moment: Moment | None = None
        self._background: Image | None = None
        self._background_wanted, self._background_due = False, 0.0
        self._log: deque[Json] = deque(maxlen=LOG_LENGTH)
        self._since = self._seen = now()
        self._totals: Json = {"counts": [], "zones": [], "moving": False}
        self._outages, self._unseen = 0, 0.0
        self._outside: list[str] = []
        stream.on_notice = self._notice
        self._thread = Thread(target=self._work, daemon=True)
        self._thread.start()

    def apply(self, version: Version) -> None:
        """Carry on with other settings. What has been learned stays, if only shapes changed."""
        self._wanted = version

    def close(self) -> None:
        self._closed.set()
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
            is_out = bool(moment and self._problem)
            facts["outages"] = self._outages + is_out
            facts["unseen"] = self._unseen + is_out * (now() - self._seen)
        if is_new and moment:
            background = self._background if inside else None
            facts["preview"] = preview(moment, mask=inside, background=background)
        return facts | {"since": self._since, "log": log, "outside": self._outside}

    def _work(self) -> None:
        try:
            self.stream.open()
            while (analysis := self._start_when_fit()) and self._follow(analysis):
                pass
            self._publish("The stream has ended.")
        except Exception as error:
            self._publish(explain(error))

    def _start_when_fit(self) -> Analysis | None:
        """If the settings cannot be used, as with a model that does not load, await others."""
        while not self._closed.is_set():
            try:
                return self._start()
            except WhatmovedError as error:
                self._publish(explain(error))
                while self._wanted is self._applied and not self._closed.wait(0.1):
                    pass
        return None

    def _start(self) -> Analysis:
        before, settings = self._running, self._fitted()
        same = before and settings.part(DetectionSettings) == before.settings.part(
            DetectionSettings
        )
        detector = before.detector if before and same else None
        self._running = Analysis(self.stream, settings, [Relay(self._note)], detector)
        self._since = self._seen = now()
        self._outages, self._unseen = 0, 0.0
        return self._running

    def _fitted(self) -> Settings:
        """The wanted settings, less the shapes outside the picture, which the page names."""
        settings, shapes = self._applied = self._wanted
        shapes, inside = [shape for shape in shapes if not shape.owner], []
        for shape in shapes:
            with suppress(SettingsError):
                shape.check_within(self.stream.size)
                inside.append(shape)
        self._outside = [shape.name for shape in shapes if shape not in inside]
        lines = {shape.name for shape in inside if shape.kind == "line"}
        named = [each for each in settings.directions if split_directions(each)[0] in lines]
        return with_shapes(settings, inside).changed(start=0, end=None, directions=named)

    def _follow(self, analysis: Analysis) -> bool:
        """Run until the settings change, or return False at the stream's end."""
        has_changed = False
        for moment, _ in analysis:
            if self._background_wanted and monotonic() >= self._background_due:
                self._background = analysis.detector.background
                self._background_wanted, self._background_due = False, monotonic() + 1
            self._note_frame(moment)
            if self._wanted is not self._applied and (
                has_changed := self._fitted().model_dump() != analysis.settings.model_dump()
            ):
                break
        analysis.finish()
        return has_changed

    def _note_frame(self, moment: Moment) -> None:
        with self._news:
            if self._moment and self._problem:
                gap = now() - self._seen
                self._outages, self._unseen = self._outages + 1, self._unseen + gap
                self._log.append({"kind": "outage", "clock": self._seen, "duration": gap})
            self._seen = now()
            self._moment = replace(moment, analysis_mask=moment.analysis_mask.copy())
            self._publish()

    def _notice(self, notice: Notice) -> None:
        if notice.kind in ("lost", "failed"):
            what = "The stream was lost" if self._moment else "Cannot connect"
            cause = f" ({notice.detail})" if notice.detail else ""
            self._publish(f"{what}{cause}. Trying again…")

    def _note(self, happening: Happening) -> None:
        if isinstance(happening, EventStarted | Event | Crossing):
            with self._news:
                self._log.append(to_row(happening) | {"kind": happening.kind, "clock": now()})

    def _publish(self, problem: str = "") -> None:
        with self._news:
            if self._running:
                activity = self._running.activity
                self._totals = {
                    "counts": list(activity.counts.items()),
                    "zones": [(name, asdict(each)) for name, each in activity.zone_totals.items()],
                    "directions": list(named_directions(self._running.settings).items()),
                    "moving": bool(activity.open_events),
                }
            self._serial, self._problem = self._serial + 1, problem
            self._news.notify_all()
