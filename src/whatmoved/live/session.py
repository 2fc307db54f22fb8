"""Several cameras in one process, and the recipients of their messages."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from threading import Lock, Thread
from time import monotonic, sleep

from whatmoved.errors import OutputError
from whatmoved.live.camera import CameraWatch
from whatmoved.live.cameras import CameraSetup
from whatmoved.live.retention import Retention
from whatmoved.notify.journal import Journal
from whatmoved.notify.outbox import Outbox, Recipient
from whatmoved.results.rows import Row
from whatmoved.settings import Settings

log = logging.getLogger("whatmoved")

JOURNAL = "watch.jsonl"
POLL = 0.1
RETENTION_INTERVAL = 60.0
"""Seconds between searches for old clips, beside one for each new clip."""

FLUSH_TIME = 4.0
"""Seconds that recipients get, at the end, for the messages that still wait."""

SCAN_ONLY = ("video", "masks", "overlay", "digest", "report", "fast")


class Session:
    """Watches each camera on a thread of its own. If one fails, the others go on.

    Args:
        recipients: Told of every message, beside those that the settings name.

    Attributes:
        failures: The errors that ended cameras, and one for any clips or lines that were lost.
    """

    def __init__(
        self,
        setups: Sequence[CameraSetup],
        settings: Settings,
        recipients: Sequence[Recipient] = (),
    ) -> None:
        self.cameras = [CameraWatch(setup, self._publish) for setup in setups]
        self.failures: list[Exception] = []
        self._settings, self._recipients = settings, recipients
        self._outboxes: list[Outbox] = []
        self._publishing = Lock()
        self._is_stopping = False
        folders = (each.output_folder for each in (settings, *(setup.settings for setup in setups)))
        self._folder = next(filter(None, folders), None)
        ages = {
            camera.clip_folder: setup.settings.clips_max_age
            for camera, setup in zip(self.cameras, setups, strict=True)
            if camera.clip_folder
        }
        self._retention, self._retention_due = Retention(ages, settings.clips_max_size), 0.0
        for name in SCAN_ONLY:
            if any(getattr(setup.settings, name) for setup in setups):
                log.warning("the setting %r has no effect on live streams", name)

    def run(self, should_stop: Callable[[], bool]) -> None:
        """Return when every camera has ended or `should_stop`, with events and clips closed."""
        with ExitStack() as ending:
            for recipient in self._all_recipients():
                self._outboxes.append(outbox := Outbox(recipient))
                ending.callback(outbox.close)
            ending.callback(self._flush, should_stop)
            ending.callback(self._delete_old_clips)
            threads = [
                Thread(target=self._watch, args=[camera], name="whatmoved-watch", daemon=True)
                for camera in self.cameras
            ]
            for thread in threads:
                thread.start()
                ending.callback(thread.join)
            ending.callback(self._stop)
            while any(thread.is_alive() for thread in threads) and not should_stop():
                self._delete_old_clips()
                sleep(POLL)
        self._note_losses()

    def _delete_old_clips(self) -> None:
        if monotonic() >= self._retention_due:
            self._retention_due = monotonic() + RETENTION_INTERVAL
            self._retention.enforce()

    def _note_losses(self) -> None:
        """What should be on disk and is not makes the run a failure."""
        journals = (box for box in self._outboxes if isinstance(box.recipient, Journal))
        lost = {
            "clips": sum(camera.lost_clips for camera in self.cameras),
            "lines": max((box.lost for box in journals), default=0),
        }
        if told := " and ".join(f"{count} of the {what}" for what, count in lost.items() if count):
            self.failures.append(OutputError(f"{told} could not be written"))

    def _all_recipients(self) -> Iterator[Recipient]:
        settings = self._settings
        if settings.mqtt:
            from whatmoved.notify.mqtt import MqttPublisher

            yield MqttPublisher(settings.mqtt, settings.topic, settings.trust)
        if settings.webhook:
            from whatmoved.notify.webhook import Webhook

            yield Webhook(settings.webhook, settings.trust)
        if self._folder:
            yield Journal.appending_to(self._folder / JOURNAL)
        yield from self._recipients

    def _watch(self, camera: CameraWatch) -> None:
        try:
            camera.run()
        except Exception as error:
            if self._is_stopping and camera.stream.started_at is None:
                return  # It was still waiting for its first picture.
            self.failures.append(error)
            if len(self.cameras) > 1:
                cause = str(error).removeprefix(f"{camera.stream.name}: ")
                log.error("%s: no longer watched: %s", camera.stream.name, cause)

    def _publish(self, message: Row) -> None:
        if message["kind"] == "clip":
            self._retention_due = 0.0
        with self._publishing:  # So that all recipients see one order.
            for outbox in self._outboxes:
                outbox.put(message)

    def _stop(self) -> None:
        self._is_stopping = True
        for camera in self.cameras:
            camera.stream.stop()

    def _flush(self, should_stop: Callable[[], bool]) -> None:
        """Unless told to stop, wait while messages get through or the caller has some to take."""
        deadline, delivered = monotonic() + FLUSH_TIME, 0
        own = self._outboxes[len(self._outboxes) - len(self._recipients) :]
        while monotonic() < deadline and sum(not box.flush(POLL) for box in self._outboxes):
            before, delivered = delivered, sum(box.delivered for box in self._outboxes)
            is_awaited = not all(box.flush(0) for box in own)
            if (delivered > before or is_awaited) and not should_stop():
                deadline = monotonic() + FLUSH_TIME
