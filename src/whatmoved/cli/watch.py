"""`whatmoved watch`."""

import select
import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from io import FileIO
from typing import TYPE_CHECKING, Annotated

import typer

from whatmoved.cli.options import (
    ACTIVITY,
    DETECTION,
    LABELS,
    OUTPUTS,
    READING,
    Options,
    only,
    takes_settings,
    value,
    values,
)

if TYPE_CHECKING:
    from whatmoved.settings import Settings

LIVE: Options = {
    "end": value("--end", "TIME", "Stop this long after the first picture."),
    "fps": value("--fps", "RATE", "Frames a second of a raw stream on standard input."),
    "output": value("-o --output", "DIR", "Write clips, and a copy of the lines, here."),
    "mqtt": value("--mqtt", "URL", "Publish to this broker: mqtt://USER:PASSWORD@HOST:PORT."),
    "topic": value("--topic", "TEXT", "What MQTT topics start with. Default: whatmoved."),
    "webhook": value("--webhook", "URL", "Post each line to this URL."),
    "timeout": value("--timeout", "TIME", "No video for this long is a loss. Default: 5."),
    "wait": value("--wait", "TIME", "Try this long for the first picture, or inf. Default: 10."),
    "trust": values(
        "--trust", "FILE", "A TLS certificate to accept, or its sha256:FINGERPRINT. Repeatable."
    ),
    "clips_max_age": value("--clips-max-age", "AGE", "Delete older clips: 12h or 30d."),
    "clips_max_size": value("--clips-max-size", "SIZE", "Delete the oldest clips past this: 50GB."),
}
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")


@takes_settings(
    DETECTION,
    ACTIVITY,
    LABELS,
    only(READING, "background"),
    only(OUTPUTS, "clips", "before", "after"),
    LIVE,
)
def watch(
    settings: Settings,
    options: Collection[str],
    streams: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[URL]...",
            help="rtsp:// or http:// URLs, a webcam's number, - for standard input, or names of"
            " cameras in --config. Default: all its cameras.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Watch live cameras, and print what happens as JSON Lines."""
    with _noting_signals() as signals:
        from whatmoved.live import Session, plan_cameras
        from whatmoved.notify.journal import Journal

        setups = plan_cameras(streams or [], settings.shared_by_cameras(options))
        lines = Journal(FileIO(sys.stdout.fileno(), "w", closefd=False), "standard output")
        session = Session(setups, settings, [lines])
        session.run(lambda: bool(signals) or lines.is_abandoned or _has_lost_its_reader())
    if session.failures:
        raise session.failures[0] if len(setups) == 1 else typer.Exit(1)


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """A signal to stop is only noted, so that work ends in order. A second Ctrl-C ends it now."""
    noted: list[int] = []

    def note(number: int, frame: object) -> None:
        noted.append(number)
        if number == signal.SIGINT:
            signal.signal(number, signal.SIG_DFL)

    numbers = [getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)]
    # Under nohup, a hang-up must stay ignored.
    wanted = [n for n in numbers if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, note) for number in wanted}
    try:
        yield noted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _has_lost_its_reader() -> bool:
    """Whether standard output is a closed pipe, which a quiet camera would be slow to find out."""
    if sys.platform == "win32":
        return False
    poller = select.poll()
    poller.register(sys.stdout, 0)
    return any(flags & (select.POLLERR | select.POLLHUP) for _, flags in poller.poll(0))
