"""Opening a file so that FFmpeg can read that file and nothing else."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from whatmoved.errors import InputError
from whatmoved.records.picture import MAX_PIXELS

# Python hands over the bytes and no protocol is allowed, so a playlist has nothing to follow.
OPTIONS = {
    "protocol_whitelist": "none",
    "max_pixels": str(MAX_PIXELS),
    "merge_pmt_versions": "1",  # Follow a transport stream whose video moves to another PID.
}
BUFFER = 1 << 17
TEXT_ART = {"tty", "bin", "adf", "idf", "xbin"}  # FFmpeg would play a text file as a video.
PLAYLIST_STARTS = (b"#EXTM3U", b"ffconcat", b"<?xml", b"<MPD", b"v=0", b"[playlist]")
STILLS = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file's container and its main video stream, or an `InputError`."""
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path}: not a regular file")
        file = path.open("rb", buffering=0)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else "cannot be read"  # Alike everywhere.
        raise InputError(f"{path}: {cause.lower()}") from None
    with file:
        try:
            container = av.open(file, "r", options=OPTIONS, buffer_size=BUFFER)
            if _has_whole_avi_index(container):
                # Otherwise FFmpeg counts frames as they come, and damage shifts all later times.
                container.close()
                file.seek(0)
                by_index = {**OPTIONS, "fflags": "+sortdts"}
                container = av.open(file, "r", options=by_index, buffer_size=BUFFER)
        except av.FFmpegError, OSError, ValueError:
            raise InputError(f"{path}: {_why_unreadable(path)}") from None
        with container:
            yield container, main_stream(container, path)


def check_size(width: int, height: int, name: object) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(
            f"{name}: frames of {width}×{height} are past the limit of {MAX_PIXELS:,} pixels"
        )


def _has_whole_avi_index(container: InputContainer) -> bool:
    if container.format.name != "avi" or not container.streams.video:
        return False
    stream = container.streams.video[0]
    entries = stream.index_entries
    return len(entries) > 0 and entries[len(entries) - 1].timestamp >= stream.frames - 3 > 0


def main_stream(container: InputContainer, path: object) -> VideoStream:
    """The largest stream of moving pictures, or an `InputError` that names `path`."""
    if container.format.name in TEXT_ART:
        raise InputError(f"{path}: not a video")
    streams = [each for each in container.streams.video if not each.disposition & STILLS]
    if not streams:
        raise InputError(f"{path}: holds no video stream")
    streams = [each for each in streams if each.codec_context is not None]
    if not streams:
        raise InputError(f"{path}: its video codec is unknown to FFmpeg")
    stream = max(streams, key=lambda each: (each.frames != 1, _pixels(each)))
    check_size(stream.codec_context.width, stream.codec_context.height, path)
    return stream


def _pixels(stream: VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _why_unreadable(path: Path) -> str:
    try:
        with path.open("rb") as file:
            head = file.read(32)
    except OSError as error:
        return (error.strerror or "cannot be read").lower()
    if not head:
        return "the file is empty"
    if head.startswith(PLAYLIST_STARTS):
        return "a playlist or other text, not a video; name the video files themselves"
    if head[4:8] == b"ftyp":
        return "its MP4 index is missing or damaged, as when a recording or a copy is cut off"
    return "not a video, or too damaged to open"
