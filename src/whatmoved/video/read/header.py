"""What a file says about itself, as far as it can be believed."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from av.container import InputContainer
from av.video.stream import VideoStream

from whatmoved.video.read.bursts import Stamping
from whatmoved.video.read.name_times import is_believable
from whatmoved.video.read.start import Start
from whatmoved.video.read.timestamps import MAX_PAUSE, is_raw
from whatmoved.video.source import DEFAULT_FPS

EDITORS = re.compile(r"adobe|mainconcept|handbrake|davinci|blackmagic design|google inc", re.I)
"""Programs that stamp a file with the time of export."""


def states_rate(stream: VideoStream) -> bool:
    """Whether a raw stream has a rate of its own, and not FFmpeg's guess."""
    context = stream.codec_context
    return bool(context.framerate) and context.name not in ("mjpeg", "png", "bmp", "tiff")


def stream_rate(stream: VideoStream) -> float | None:
    """The rate that the encoder wrote into the stream, which no timestamp has a part in."""
    return float(stream.codec_context.framerate or 0) if states_rate(stream) else None


def frame_rate(
    container: InputContainer,
    stream: VideoStream,
    given: float | None,
    stamping: Stamping = "regular",
) -> float:
    rates = [stream.average_rate, stream.guessed_rate]
    if given and (is_raw(container) or stamping == "frozen"):
        return given
    if is_raw(container):
        rates = [stream.codec_context.framerate]
    elif stamping != "regular":
        rates.insert(0, stream.codec_context.framerate)
    elif container.format.name == "avi":  # Its rate also counts empty filler frames.
        rates.reverse()
    return next((float(rate) for rate in rates if rate and float(rate) <= 1000), DEFAULT_FPS)


def promised_length(container: InputContainer, stream: VideoStream) -> float | None:
    """Seconds of video that the header vouches for, which a cut-off file falls short of."""
    tick, name = float(stream.time_base), container.format.name
    if name == "avi":
        return stream.frames * tick or None
    if "mp4" in name and stream.duration:
        return stream.duration * tick
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        end = int(tag[1]) * 3600 + int(tag[2]) * 60 + float(tag[3])
        return end - (stream.start_time or 0) * tick
    return None


def duration(container: InputContainer, stream: VideoStream) -> float | None:
    if is_raw(container) or container.duration_estimation_method == "bitrate":
        return None
    seconds = promised_length(container, stream)
    if seconds is None and stream.duration:
        seconds = stream.duration * float(stream.time_base)
    if seconds is None and container.duration:
        seconds = container.duration / 1e6
        if container.format.name in ("matroska,webm", "flv"):  # They count from 0, not the start.
            seconds -= (container.start_time or 0) / 1e6
    if seconds is not None and stamps_wall_clock(container):
        # It counts whole seconds passed on that clock, leaps included.
        seconds = seconds + 1 if seconds < MAX_PAUSE else None
    return seconds if seconds and seconds > 0 else None


def stated_start(container: InputContainer, first_pts: float) -> Start:
    """When recording began, if the camera says so. `first_pts` is in seconds."""
    tags = {key.lower(): value for key, value in container.metadata.items()}
    makers = [tags.get("encoder", "")]
    makers += [value for stream in container.streams for value in stream.metadata.values()]
    if EDITORS.search(" ".join(makers)):
        return Start()
    found = Start()
    with suppress(ValueError, OverflowError, OSError):
        if stamps_wall_clock(container):
            found = Start(wall_clock(first_pts), "stream")
        elif text := tags.get("com.apple.quicktime.creationdate"):
            found = Start(datetime.fromisoformat(text), "container")
        elif text := tags.get("creation_time"):
            at = datetime.fromisoformat(text)
            # UTC says nothing of where the camera stood; this computer's zone is the best guess.
            found = Start(at.astimezone() if at.tzinfo is UTC else at, "container")
    return found if found.at and is_believable(found.at) else Start()


def stamps_wall_clock(container: InputContainer) -> bool:
    """Whether the timestamps are the recorder's local time."""
    return container.format.name == "dhav"


def wall_clock(seconds: float) -> datetime:
    """Such a timestamp as a naive time."""
    return datetime(1970, 1, 1) + timedelta(milliseconds=round(seconds * 1000))
