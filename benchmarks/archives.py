"""Long files and many files: memory, overhead a clip, start-up, and `--fast`.

Long inputs are made by laying a few short encoded pieces end to end. There are more still pieces
than `--fast` remembers, so it gains nothing from their repeating.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
import psutil

from whatmoved.video import open_source

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "benchmarks" / "archives"
STREET = ROOT.parent / "shared" / "data" / "clips" / "traffic_camera.mp4"
FPS = 25
STILL_PIECES = 10
DECODE = """import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].codec_context.thread_type = "AUTO"
for frame in container.decode(video=0): pass"""


class Camera(NamedTuple):
    """How footage is encoded: noise in grey levels, and seconds between keyframes."""

    height: int
    noise: float
    interval: int
    b_frames: int

    @property
    def size(self):
        return self.height * 16 // 9, self.height

    def __str__(self):
        return f"{self.height}p-noise{self.noise:g}-key{self.interval}s-b{self.b_frames}"


@cache
def backdrop(size):
    if STREET.exists():
        picture = np.median([each.array() for each in open_source(STREET).sample(15)], axis=0)
    else:
        picture = np.random.default_rng(0).integers(60, 180, (90, 160, 3))
    return cv2.resize(picture.astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)


def pictures(camera, seed, side):
    """One keyframe interval. With a `side`, a square of that size moves for up to 2 seconds."""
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


def piece(camera, seed, side=0):
    path = BUILD / f"{camera}-piece{seed}-{side}.mp4"
    if not path.exists():
        options = {"preset": "veryfast", "bf": str(camera.b_frames), "sc_threshold": "0"}
        with av.open(str(path.with_suffix(".part")), "w", "mp4") as container:
            width, height = camera.size
            stream = container.add_stream("libx264", FPS, options, width=width, height=height)
            for index, frame in enumerate(pictures(camera, seed, side)):
                frame.pts, frame.time_base = index, Fraction(1, FPS)
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        path.with_suffix(".part").rename(path)
    return path


def footage(camera, seconds):
    """About 2% activity: every 80 seconds, in turn a large object and one of 12 pixels at 1080p."""
    path = BUILD / f"{camera}-{seconds}s.mp4"
    if path.exists():
        return path
    with av.open(str(path.with_suffix(".part")), "w", "mp4") as output:
        for number in range(max(seconds // camera.interval, 1)):
            turn, phase = divmod(number * camera.interval, 80)
            side = (camera.height // 10, max(camera.height // 90, 6))[turn % 2] * (phase == 40)
            source = piece(camera, 0 if side else number % STILL_PIECES, side)
            with av.open(str(source)) as given:
                if not output.streams:
                    stream = output.add_stream_from_template(given.streams.video[0])
                for packet in (each for each in given.demux() if each.size):
                    shift = round(number * camera.interval / float(packet.time_base))
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    output.mux(packet)
    return path.with_suffix(".part").rename(path)


class Run(NamedTuple):
    seconds: float
    megabytes: float
    results: list


def run(*arguments):
    """Time a Python process, and sample its memory."""
    with (BUILD / "output.jsonl").open("w+") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, *map(str, arguments)], stdout=output, stderr=subprocess.DEVNULL
        )
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - began
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, arguments)
        output.seek(0)
        return Run(seconds, peak / 1e6, [json.loads(line) for line in output])


def scan(*arguments):
    shutil.rmtree(BUILD / "results", ignore_errors=True)
    return run("-m", "whatmoved", "scan", "--json", *arguments)


def memory(minutes):
    def peak(camera, seconds):
        return scan(footage(camera, seconds), "-o", BUILD / "results", "--report").megabytes

    short, long = (peak(Camera(360, 2, 2, 0), each) for each in (minutes * 6, minutes * 60))
    print(f"Peak memory at 360p: {short:.0f} MB for {minutes / 10:g} min, {long:.0f} MB for")
    print(f"  {minutes} min ({long / short - 1:+.1%}; target within 10%)")
    large = peak(Camera(1080, 2, 2, 0), minutes * 6)
    print(f"Peak memory at 1080p: {large:.0f} MB (target under 500)")


def start_up(minutes):
    path = footage(Camera(1080, 2, 2, 0), minutes * 60)
    code = "import sys, whatmoved as wm; next(iter(wm.watch(sys.argv[1])))"
    seconds = min(run("-c", code, path).seconds for _ in range(3))
    print(f"To the first frame of {minutes} min of 1080p: {seconds:.2f} s (target under 1)")


def overhead(count):
    """Against the same frames in one file."""
    for camera in (Camera(360, 2, 2, 0), Camera(720, 2, 2, 0)):
        folder = BUILD / "clips"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for number in range(count):
            os.link(piece(camera, number % STILL_PIECES), folder / f"{number}.mp4")
        many = scan(folder, "-o", BUILD / "results", "--jobs", "1").seconds
        one = scan(footage(camera, count * camera.interval), "-o", BUILD / "results").seconds
        each = (many - one) / count * 1000
        print(f"{count} clips of 2 s at {camera.height}p: {many:.1f} s, as one file {one:.1f} s;")
        print(f"  {each:.0f} ms of overhead each (target under 50)")


def _meets(event, others):
    return any(each["start"] < event["end"] and event["start"] < each["end"] for each in others)


def fast(cameras, minutes):
    print(f"{minutes} min, 2% activity{'':14}decoding   default    --fast   events of 1 s found")
    for camera in cameras:
        path = footage(camera, minutes * 60)
        decoding, default, skimmed = run("-c", DECODE, path), scan(path), scan(path, "--fast")
        wanted = [each for each in default.results[0]["events"] if each["end"] - each["start"] >= 1]
        events = skimmed.results[0]["events"]
        found = sum(_meets(event, events) for event in wanted)
        invented = sum(not _meets(event, default.results[0]["events"]) for event in events)
        times = "".join(f"{each.seconds:8.1f} s" for each in (decoding, default, skimmed))
        print(f"  {camera!s:28}{times}   {found} of {len(wanted)}, {invented} invented")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="short inputs, to check that it runs")
    parser.add_argument("--only", choices=["memory", "start", "overhead", "fast"])
    options = parser.parse_args()
    minutes, clips, height = (3, 20, 360) if options.quick else (60, 1000, 720)
    cameras = [Camera(height, *each) for each in [(2, 2, 0), (4, 1, 0), (0, 10, 3), (3, 10, 3)]]
    BUILD.mkdir(parents=True, exist_ok=True)
    scan(piece(cameras[0], 0))  # Compiles the kernels if need be.
    parts = {
        "memory": lambda: memory(minutes),
        "start": lambda: start_up(minutes),
        "overhead": lambda: overhead(clips),
        "fast": lambda: fast(cameras, minutes),
    }
    for name, measure in parts.items():
        if options.only in (None, name):
            measure()


if __name__ == "__main__":
    main()
