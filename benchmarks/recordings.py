"""Recordings as cameras encode them, made once and kept.

Long ones are a few short encoded pieces laid end to end. There are more still pieces than `--fast`
remembers, so it gains nothing from their repeating.
"""

from fractions import Fraction
from functools import cache
from itertools import islice
from typing import NamedTuple

import av
import cv2
import numpy as np

from benchmarks.timing import BUILD, DATA, footage
from whatmoved.video import open_source

STREET = DATA / "clips" / "traffic_camera.mp4"
FPS = 25
STILL_PIECES = 10
DECODE = """import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].codec_context.thread_type = "AUTO"
for frame in container.decode(video=0): pass"""
"""The program against which scans are measured: decoding alone, on every core."""


class Camera(NamedTuple):
    """How footage is encoded: noise in grey levels, and seconds between keyframes."""

    height: int
    noise: float = 2
    interval: int = 2
    b_frames: int = 0
    codec: str = "h264"

    @property
    def size(self):
        return self.height * 16 // 9, self.height

    def __str__(self):
        return (
            f"{self.height}p-{self.codec}-noise{self.noise:g}-key{self.interval}s-b{self.b_frames}"
        )

    def encode(self, name, frames):
        """At most 4 Mbit/s at 1080p, and half that in HEVC."""
        path = BUILD / "recordings" / f"{self}-{name}.mp4"
        if path.exists():
            return path
        path.parent.mkdir(parents=True, exist_ok=True)
        kilobits = round((4000 if self.codec == "h264" else 2000) * (self.height / 1080) ** 1.5)
        shared = f"keyint={self.interval * FPS}:scenecut=0:bframes={self.b_frames}:crf=18"
        shared += f":vbv-maxrate={kilobits}:vbv-bufsize={2 * kilobits}"
        encoder, options = {
            "h264": ("libx264", {"preset": "veryfast", "x264-params": shared}),
            "hevc": (
                "libx265",
                {"preset": "superfast", "x265-params": f"{shared}:open-gop=0:log-level=none"},
            ),
        }[self.codec]
        with av.open(str(path.with_suffix(".part")), "w", "mp4") as container:
            width, height = self.size
            stream = container.add_stream(encoder, FPS, options, width=width, height=height)
            for index, frame in enumerate(frames):
                frame.pts, frame.time_base = index, Fraction(1, FPS)
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return path.with_suffix(".part").rename(path)


@cache
def backdrop(size):
    if STREET.exists():
        picture = np.median([each.array() for each in open_source(STREET).sample(15)], axis=0)
    else:
        picture = np.random.default_rng(0).integers(60, 180, (90, 160, 3))
    return cv2.resize(picture.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)


def piece(camera, seed, side=0):
    """One keyframe interval. With a `side`, a square of that size moves for up to 2 seconds."""

    def pictures():
        (width, height), rng = camera.size, np.random.default_rng(seed)
        still = cv2.cvtColor(backdrop(camera.size), cv2.COLOR_BGR2YUV_I420)
        grain = (rng.standard_normal(2 * width * height) * camera.noise).round().astype(np.int16)
        count = camera.interval * FPS
        first = int(rng.integers(0, max(count - 2 * FPS, 1)))
        for index in range(count):
            planes = still.copy()
            if side and first <= index < first + (2 * FPS if side > height / 20 else FPS + 5):
                x = width // 4 + (index - first) * max(side // 8, 1)
                planes[height * 3 // 4 :, x:][:side, :side] = 20
            noise = grain[rng.integers(width * height) :][: width * height].reshape(height, width)
            planes[:height] = cv2.add(planes[:height], noise, dtype=cv2.CV_8U)
            yield av.VideoFrame.from_ndarray(planes, "yuv420p")

    return camera.encode(f"piece{seed}-{side}", pictures())


def end_to_end(pieces, length, name):
    """Pieces of `length` seconds each as one file, by copying their packets."""
    path = BUILD / "recordings" / f"{name}.mp4"
    if path.exists():
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path.with_suffix(".part")), "w", "mp4") as output:
        for number, source in enumerate(pieces):
            with av.open(str(source)) as given:
                if not output.streams:
                    stream = output.add_stream_from_template(given.streams.video[0])
                for packet in (each for each in given.demux() if each.size):
                    shift = round(number * length / float(packet.time_base))
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    output.mux(packet)
    return path.with_suffix(".part").rename(path)


def still(camera, seconds):
    pieces = (piece(camera, n % STILL_PIECES) for n in range(seconds // camera.interval))
    return end_to_end(pieces, camera.interval, f"{camera}-still{seconds}s")


def archive(camera, seconds):
    """About 3% activity: every 80 seconds, in turn a large object and one of 12 pixels at 1080p.

    The large one comes in two keyframe intervals in a row.
    """

    def pieces():
        for number in range(max(seconds // camera.interval, 1)):
            turn, phase = divmod(number * camera.interval, 80)
            side = (camera.height // 10, max(camera.height // 90, 6))[turn % 2]
            side *= phase == 40 or (phase == 40 + camera.interval and not turn % 2)
            yield piece(camera, 0 if side else number % STILL_PIECES, side)

    return end_to_end(pieces(), camera.interval, f"{camera}-activity{seconds}s")


def traffic(camera, seconds):
    """The same 20 seconds of a motorway over and over, or the demo where that clip is missing."""
    pictures = islice(footage(STREET if STREET.exists() else None, camera.size), 20 * FPS)
    once = camera.encode(
        "traffic", (av.VideoFrame.from_ndarray(each, "bgr24") for each in pictures)
    )
    with open_source(once) as source:
        length = source.measure()[0]
    return end_to_end([once] * round(seconds / length), length, f"{camera}-traffic{seconds}s")
