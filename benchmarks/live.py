"""Live streams: how many one process holds, how soon it tells, and what disconnections cost.

`whatmoved watch` runs as its own process against MediaMTX on loopback. The cameras send packets
that were encoded beforehand, so they take little of the machine.
"""

import argparse
import shutil
import signal
import statistics
import time
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks import timing
from benchmarks.recordings import backdrop
from tests.support.streams import Publisher, Watching, mediamtx, until
from tests.support.videos import write_video
from whatmoved.settings import Settings

BUILD = timing.BUILD / "live"
SIZE, FPS = (1280, 720), 10
ROUND = 2
"""Seconds in a file, and between keyframes."""


class Usage(NamedTuple):
    megabytes: float
    threads: int
    handles: int

    @classmethod
    def of(cls, process):
        handles = process.num_handles() if psutil.WINDOWS else process.num_fds()
        return cls(process.memory_info().rss / 1e6, process.num_threads(), handles)


def footage(*, busy):
    """A street with sensor noise, which a car-sized box crosses from the first frame if `busy`."""
    path = BUILD / ("busy.mp4" if busy else "still.mp4")

    def frames():
        rng = np.random.default_rng(0)
        for index in range(ROUND * FPS):
            grain = rng.standard_normal((SIZE[1], SIZE[0], 1), np.float32) * 2
            frame = np.clip(backdrop(SIZE) + grain, 0, 255).astype(np.uint8)
            if busy:
                frame[400:490, 100 + 40 * index :][:, :160] = (40, 60, 200)
            yield frame

    options = {"bf": "0", "crf": "23", "maxrate": "3M", "bufsize": "3M"}
    if not path.exists():
        write_video(path, frames(), fps=FPS, gop=ROUND * FPS, options=options)
    return path


def verdict(is_met):
    return "met" if is_met else "MISSED"


def many_cameras(server, count, events):
    """Each camera has `events` events, all cameras at once, with clips on."""
    still, busy = footage(busy=False), footage(busy=True)
    urls = {f"cam{number}": f"rtsp://{server}/cam{number}" for number in range(count)}
    tables = (f'[[cameras]]\nname = "{name}"\nurl = "{url}"\n' for name, url in urls.items())
    (BUILD / "cameras.toml").write_text("".join(tables))
    with ExitStack() as stack:
        cameras = {name: stack.enter_context(Publisher(url, still)) for name, url in urls.items()}
        lines = stack.enter_context(Watching(BUILD, "-c", "cameras.toml", "--clips", "-o", "out"))
        until(lambda: len(lines.of("connected")) == count)
        process = psutil.Process(lines.process.pid)
        process.cpu_percent()
        for _ in range(events):
            time.sleep(2 * ROUND)
            for camera in cameras.values():
                camera.play_once(busy)
            time.sleep(2 * ROUND)
        time.sleep(ROUND)
        cores, usage = process.cpu_percent() / 100, Usage.of(process)
        lines.finish(signal.SIGTERM)

    frames, dropped = (
        sum(end[key] for end in lines.of("stopped")) for key in ("frames", "dropped")
    )
    print(f"{count} streams of 720p at {FPS} frames/s: {frames} frames, {dropped} dropped", end="")
    print(f" (target 0: {verdict(frames and not dropped)})")
    print(f"  {cores:.2f} cores, {usage.megabytes:.0f} MB, {len(lines.of('clip'))} clips")
    delays = []
    for name, camera in cameras.items():
        starts = [at for file, at in camera.rounds if file == busy]
        for line, at in zip(lines.of("event_started", camera=name), starts, strict=False):
            delays.append(line["seen"] - at - Settings().min_event)
    found = len(lines.of("event_started"))
    is_met = found == count * events and 0 < max(delays) < 0.5
    print(f"{found} of {count * events} events, announced after their minimum length by", end="")
    print(f" {statistics.median(delays):.2f} s (median), {max(delays):.2f} s at most", end="")
    print(f" (target 0.5 s: {verdict(is_met)})")


def disconnections(server, count):
    url, still, usages = f"rtsp://{server}/cam-flaky", footage(busy=False), []
    with Watching(BUILD, url, "--wait", "inf", "--clips", "-o", "out") as lines:
        lines.first("lost")
        process = psutil.Process(lines.process.pid)
        for number in range(1, count + 2):
            with Publisher(url, still):
                until(lambda wanted=number: len(lines.of("back")) >= wanted)
                time.sleep(1.5)
                usages.append(Usage.of(process))
            until(lambda wanted=number: len(lines.of("lost")) > wanted)
        lines.finish(signal.SIGTERM)

    lost, back = len(lines.of("lost")) - 2, len(lines.of("back")) - 1
    false = len(lines.of("event_started"))
    print(f"{count} disconnections: {lost} lost, {back} back, {false} false events", end="")
    print(f" (target {count}, {count}, 0: {verdict(lost == back == count and not false)})")
    early, last = usages[min(3, count - 1)], usages[-1]
    is_flat = last.megabytes < 1.05 * early.megabytes and all(np.less_equal(last[1:], early[1:]))
    for label, usage in (("early", early), ("last", last)):
        print(f"  {label}: {usage[0]:.0f} MB, {usage.threads} threads, {usage.handles} handles")
    print(f"  (target: memory within 5%, no more threads or handles: {verdict(is_flat)})")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two cameras, three disconnections")
    quick = parser.parse_args(arguments).quick
    if (program := shutil.which("mediamtx")) is None:
        print("skipped: mediamtx is not installed")
        return
    BUILD.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(BUILD / "out", ignore_errors=True)
    with mediamtx(program, BUILD) as server:
        disconnections(server, 3 if quick else 20)  # First, since it also compiles the kernels.
        many_cameras(server, *((2, 1) if quick else (8, 5)))


if __name__ == "__main__":
    main()
