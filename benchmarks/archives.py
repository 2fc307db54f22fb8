"""Long files and many files: memory, overhead a clip, start-up, and `--fast`."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

import psutil

from benchmarks import timing
from benchmarks.recordings import DECODE, STILL_PIECES, Camera, archive, piece

BUILD = timing.BUILD / "archives"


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
        return scan(archive(camera, seconds), "-o", BUILD / "results", "--report").megabytes

    short, long = (peak(Camera(360, 2, 2, 0), each) for each in (minutes * 6, minutes * 60))
    print(f"Peak memory at 360p: {short:.0f} MB for {minutes / 10:g} min, {long:.0f} MB for")
    print(f"  {minutes} min ({long / short - 1:+.1%}; target within 10%)")
    large = peak(Camera(1080, 2, 2, 0), minutes * 6)
    print(f"Peak memory at 1080p: {large:.0f} MB (target under 500)")


def start_up(minutes):
    path = archive(Camera(1080, 2, 2, 0), minutes * 60)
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
        one = scan(archive(camera, count * camera.interval), "-o", BUILD / "results").seconds
        each = (many - one) / count * 1000
        print(f"{count} clips of 2 s at {camera.height}p: {many:.1f} s, as one file {one:.1f} s;")
        print(f"  {each:.0f} ms of overhead each (target under 50)")


def _meets(event, others):
    return any(each["start"] < event["end"] and event["start"] < each["end"] for each in others)


def fast(cameras, minutes):
    """`--fast` alone, and with `--min-event` at the keyframe interval (target: 5× decoding)."""
    print(f"{minutes} min, 3% activity{'':19}decoding   default    --fast  keyframes  events found")
    for camera in cameras:
        path = archive(camera, minutes * 60)
        decoding, default = run("-c", DECODE, path), scan(path)
        known, skims, found = default.results[0]["events"], [], []
        for least in 1, camera.interval:
            skims.append(scan(path, "--fast", "--min-event", least))
            wanted = [each for each in known if each["end"] - each["start"] >= least]
            events = skims[-1].results[0]["events"]
            invented = sum(not _meets(event, known) for event in events)
            hits = sum(_meets(event, events) for event in wanted)
            found.append(f"{hits} of {len(wanted)}, {invented} invented")
        times = "".join(f"{each.seconds:8.1f} s" for each in (decoding, default, *skims))
        print(f"  {camera!s:33}{times}   {'; '.join(found)}", flush=True)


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
