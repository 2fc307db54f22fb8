"""Cutting stretches of a recording into files of their own."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from whatmoved.errors import InputError, OutputError
from whatmoved.records.picture import Frame, Image
from whatmoved.records.spans import Span, merge_spans
from whatmoved.video.audio import AUDIO_LAG, Audio, audio_stream
from whatmoved.video.read.file import VideoFile
from whatmoved.video.read.gaps import clock
from whatmoved.video.source import Recording
from whatmoved.video.write.i420 import I420
from whatmoved.video.write.remux import MKV_VIDEO, MP4_VIDEO, Remuxer
from whatmoved.video.write.writer import VideoWriter

Draw = Callable[[Frame], Image | I420]


class WrittenClip(NamedTuple):
    """A written clip, and the source times in seconds at which it really starts and ends."""

    path: Path
    start: float
    end: float


def cut_clip(source: Recording, start: float, end: float, path: Path) -> WrittenClip:
    """Copy a span with its audio, from the keyframe before `start` to the frame at `end`.

    What cannot be copied is encoded: images, a span across two files, a codec such as GIF's, and
    reordered frames without timestamps. The path ends in `.mkv` if MP4 cannot hold the codec.
    """
    _check_target(source, path)
    file, offset = source.locate(start, end)
    if isinstance(file, VideoFile) and file.can_copy and file.codec in MP4_VIDEO | MKV_VIDEO:
        _check_target(source, path.with_suffix(".mkv"))
        try:
            clip = _copy(file, start - offset, end - offset, path)
        except OutputError:  # Muxers refuse some damaged streams. A full disk fails again below.
            pass
        else:
            return WrittenClip(clip.path, clip.start + offset, clip.end + offset)
    return encode_clip(source, [(start, end)], path)


def playable_clip(source: Recording, start: float, end: float, path: Path) -> WrittenClip:
    """A span as an MP4 that every browser plays: copied if it is such H.264, otherwise encoded."""
    if is_browser_h264(source.locate(start, end)[0]):
        return cut_clip(source, start, end, path)
    return encode_clip(source, [(start, end)], path)


def plays_in_browser(source: Recording) -> bool:
    """Whether a browser plays the file as it is, with the same times."""
    return (
        isinstance(source, VideoFile)
        and is_browser_h264(source)
        and "mp4" in source.format
        and abs(source.origin * source.tick) < 0.5 / source.fps
    )


def encode_clip(
    source: Recording, spans: Iterable[Span], path: Path, draw: Draw | None = None
) -> WrittenClip:
    """Encode spans one after another, with audio, as H.264. Overlapping spans are shown once.

    Args:
        draw: Gives the uint8 picture to show for a frame.
    """
    _check_target(source, path)
    aspect, matrix = source.pictures.pixel_aspect, source.pictures.matrix
    draw = draw or (_plain if matrix is None else lambda frame: I420(frame.picture))
    with VideoWriter(
        path,
        source.size,
        fps=source.fps,
        pixel_aspect=aspect,
        audio=source.has_audio,
        matrix=matrix,
    ) as writer:
        if not (shown := append_spans(source, spans, writer, 0.0, draw)):
            raise InputError(f"{source.name}: no frames in the span for {path.name}")
    return WrittenClip(path, shown[0][0], shown[-1][1])


def append_spans(
    source: Recording, spans: Iterable[Span], writer: VideoWriter, at: float, draw: Draw
) -> list[Span]:
    """Write spans in a row from `at` seconds into a video, and say what they really covered."""
    step, shown = 1 / source.fps, []
    # The frame that is on screen at a span's start belongs to it.
    for wanted in merge_spans(
        (max(start - 0.99 * step, 0), end + step / 2) for start, end in spans
    ):
        if span := _encode_span(source, wanted, writer, at, draw):
            shown.append(span)
            at += span[1] - span[0]
    return shown


def _encode_span(
    source: Recording, span: Span, writer: VideoWriter, at: float, draw: Draw
) -> Span | None:
    """Write a span so that it starts `at` seconds into the clip, and say what it really covered."""
    first = last = None
    with closing(source.audio(*span)) as pieces:
        audio: Audio | None = next(pieces, None)
        with closing(source.in_background(source.decode(*span))) as frames:
            for frame in frames:
                first, last = frame.time if first is None else first, frame.time + 1 / source.fps
                writer.write(draw(frame), at + frame.time - first)
                while audio is not None and audio.time < last:
                    writer.write_audio(audio.between(first, span[1]).later(at - first))
                    audio = next(pieces, None)
    return None if first is None or last is None else (first, last)


def _copy(file: VideoFile, start: float, end: float, path: Path) -> WrittenClip:
    with file.reader() as reader:
        audio = audio_stream(reader.container)
        with Remuxer(path, reader.stream, audio) as remuxer:
            complete = False
            for packet in reader.read(file.pts_of(start), audio=audio):
                if packet.stream_index != reader.stream.index:
                    if (packet.pts or 0) * float(packet.time_base) <= end + file.origin * file.tick:
                        remuxer.write(packet)
                    continue
                # No packet decoded after `end` can be needed by a frame shown before it.
                time = file.time_of(packet.pts if packet.dts is None else packet.dts)
                complete = complete or (time > end and packet.dts is not None)
                if not complete:
                    remuxer.write(packet)
                elif audio is None or time > end + AUDIO_LAG:
                    break
            zero = file.origin * file.tick
            latest = zero + max(start, file.decodable_from) + 1 / file.fps
            if remuxer.start is not None and remuxer.start > latest:
                raise OutputError(f"no keyframe before {clock(start)}")
    return WrittenClip(
        remuxer.path, round((remuxer.start or 0) - zero, 6), round(remuxer.end - zero, 6)
    )


def is_browser_h264(file: Recording | None) -> bool:
    return (
        isinstance(file, VideoFile)
        and file.codec == "h264"
        and file.layout[2] in ("yuv420p", "yuvj420p")
    )


def _check_target(source: Recording, path: Path) -> None:
    if path.exists() and any(path.samefile(each) for each in source.paths):
        raise OutputError(f"cannot write {path}: it is the input")


def _plain(frame: Frame) -> Image:
    pixels = frame.picture.array()
    if pixels.dtype == np.uint8:
        return pixels
    low, high = int(pixels.min()), int(pixels.max())  # Deep data may fill only a narrow band.
    return np.asarray((pixels - low) * np.float32(255 / max(high - low, 1)), np.uint8)
