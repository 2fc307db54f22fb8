"""Small encoded inputs with known content."""

import struct
from datetime import timedelta
from fractions import Fraction

import av
import cv2
import numpy as np

SIZE = (160, 120)
CODEC_OPTIONS = {
    "libx264": {"preset": "veryfast", "crf": "18", "sc_threshold": "0"},
    "libx265": {
        "preset": "ultrafast",
        "x265-params": "log-level=none:pools=none:scenecut=0",
    },
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8", "crf": "20"},
    "libsvtav1": {"preset": "12"},
}


def backdrop(size=SIZE, seed=0):
    """A textured, still scene in BGR."""
    coarse = np.random.default_rng(seed).integers(
        70, 150, (size[1] // 8, size[0] // 8, 3), np.uint8
    )
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def scene(seconds, *, moving=(), fps=25, size=SIZE, noise=0.0, seed=0, side=None):
    """BGR frames in which a bright square crosses left to right during each (start, end)."""
    still, rng = backdrop(size, seed), np.random.default_rng(seed)
    side = side or size[1] // 5
    for index in range(round(seconds * fps)):
        frame, time = still.copy(), index / fps
        for start, end in moving:
            if start <= time < end:
                x = round((time - start) / (end - start) * (size[0] - side))
                frame[size[1] // 2 :, x:][:side, :side] = (40, 230, 250)
        if noise:
            grain = rng.standard_normal((size[1], size[0], 1), np.float32) * noise
            frame = np.clip(frame + grain, 0, 255).astype(np.uint8)
        yield frame


def write_video(
    path,
    frames,
    *,
    fps=25,
    times=None,
    codec="libx264",
    pix_fmt="yuv420p",
    gop=25,
    audio=None,
    rotation=0,
    form=None,
    options=None,
    container_options=None,
    metadata=None,
):
    """Encode BGR frames, at `times` in seconds if given; `audio` names a codec for a tone."""
    frames = list(frames)
    time_base = Fraction(1, fps if times is None else 1000)
    stamps = range(len(frames)) if times is None else [round(time * 1000) for time in times]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", form, container_options=container_options) as container:
        container.metadata.update(metadata or {})
        options = {**CODEC_OPTIONS.get(codec, {}), **(options or {})}
        stream = container.add_stream(codec, rate=fps, options=options, time_base=time_base)
        context = stream.codec_context
        context.height, context.width = frames[0].shape[:2]
        context.pix_fmt, context.gop_size, context.thread_count = pix_fmt, gop, 1
        if codec not in CODEC_OPTIONS:
            context.bit_rate = context.width * context.height * fps * 2
            context.bit_rate_tolerance = context.bit_rate
        if rotation:
            stream.set_display_rotation(rotation)
        if audio:
            _add_tone(container, audio, float(stamps[0] * time_base), float(stamps[-1] * time_base))
        for stamp, pixels in zip(stamps, frames, strict=True):
            frame = av.VideoFrame.from_ndarray(pixels, "bgr24")
            frame.pts, frame.time_base = stamp, time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def _add_tone(container, codec, start, end, rate=8000):
    stream = container.add_stream(codec, rate=rate, layout="mono")
    wave = np.sin(np.arange(round((end - start) * rate)) * (2 * np.pi * 440 / rate)) * 8000
    frame = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
    frame.rate, frame.pts, frame.time_base = rate, round(start * rate), Fraction(1, rate)
    container.mux([*stream.encode(frame), *stream.encode(None)])


def write_images(folder, frames, name="frame{}.png"):
    """One image a frame, numbered from 1."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(frames, 1):
        file = folder / name.format(number)
        file.write_bytes(cv2.imencode(file.suffix, frame)[1].tobytes())
    return folder


def square_x(picture):
    """The left edge of the square of `scene` in a picture, or None if it is not there."""
    columns = np.flatnonzero((picture.array()[..., 2] > 200).sum(axis=0) > 4)
    return int(columns[0]) if len(columns) else None


def video_packets(path):
    """The position, size, time and keyframe flag of each video packet."""
    with av.open(f"file:{path}") as container:
        start = container.streams.video[0].start_time or 0
        return [
            (p.pos, p.size, float(((p.pts or 0) - start) * p.time_base), p.is_keyframe)
            for p in container.demux(video=0)
            if p.size
        ]


def overwrite(path, position, length, seed=None):
    """Spoil a stretch of a file with zeros, or with random bytes if there is a seed."""
    content = bytearray(path.read_bytes())
    junk = bytes(length) if seed is None else np.random.default_rng(seed).bytes(length)
    content[position : position + length] = junk[: len(content) - position]
    path.write_bytes(content)
    return path


def write_dav(path, frames, *, started, fps=25):
    """H.264 in the framing of Dahua's recorders, which FFmpeg reads but cannot write."""
    frames = list(frames)
    raw = write_video(path.with_suffix(".tmp"), frames, fps=fps, form="h264", options={"bf": "0"})
    height, width = frames[0].shape[:2]
    with av.open(str(raw), format="h264") as container, path.open("wb") as file:
        for number, packet in enumerate(p for p in container.demux() if p.size):
            at = started + timedelta(seconds=number / fps)
            date = (at.year - 2000) << 26 | at.month << 22 | at.day << 17
            date |= at.hour << 12 | at.minute << 6 | at.second
            extension = bytes([0x80, 0, width // 8, height // 8, 0x81, 0, 8, fps])
            length = 24 + len(extension) + packet.size + 8
            kind, milliseconds = 0xFD if packet.is_keyframe else 0xFC, number * 1000 // fps
            fields = (kind, number, length, date, milliseconds % 65536, len(extension))
            file.write(b"DHAV" + struct.pack("<B3xIIIHBx", *fields) + extension + bytes(packet))
            file.write(b"dhav" + struct.pack("<I", length))
    raw.unlink()
    return path
