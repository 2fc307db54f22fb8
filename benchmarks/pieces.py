"""One long recording in pieces against one piece: the findings, the cost, and how it scales."""

import argparse
import resource
import time
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import cv2

import whatmoved as wm
from benchmarks.recordings import Camera, archive, traffic
from whatmoved.pipeline.pieces.task import PieceTask

CORES = 2, 4, 8, 16, 64


class Run(NamedTuple):
    wall: float
    processor: float
    result: wm.ScanResult

    def __str__(self):
        result = self.result
        crossings = sum(result.counts["gate"].values())
        found = f"{len(result.events)} events, {result.track_count} tracks, {crossings} crossings"
        return f"{self.wall:6.1f} s, {self.processor:6.1f} s of processor time: {found}"


def processor_time():
    """This process's, and that of the workers that have ended."""
    usage = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(each.ru_utime + each.ru_stime for each in usage)


def scan(path, camera, **options):
    (width, height), began, used = camera.size, time.perf_counter(), processor_time()
    gate = wm.Line("gate", (width * 0.3, height * 0.7), (width * 0.7, height * 0.7))
    with TemporaryDirectory() as output:
        result = wm.scan(path, lines=[gate], output=output, **options)
    return Run(time.perf_counter() - began, processor_time() - used, result)


def serial_share(path, camera, **options):
    """With one thread and one piece at a time: the share spent outside pieces, and their number."""
    inside, scan_piece, threads = [], PieceTask.scan, cv2.getNumThreads()

    def timed(*arguments):
        used = processor_time()
        file = scan_piece(*arguments)
        inside.append(processor_time() - used)
        return file

    cv2.setNumThreads(1)
    with patch.object(PieceTask, "scan", timed):
        total = scan(path, camera, jobs=1, **options).processor
    cv2.setNumThreads(threads)
    return 1 - sum(inside) / total, len(inside)


def compare(name, path, camera, **options):
    whole, cut = scan(path, camera, piece_length="inf", **options), scan(path, camera, **options)
    print(f"{name}\n  one piece {whole}\n  in pieces {cut}")
    cost, gain = cut.processor / whole.processor - 1, whole.wall / cut.wall
    print(f"  {cost:+.1%} processor time (target +10% at most), {gain:.2f}× as fast", flush=True)


def scaling(name, path, camera):
    share, count = serial_share(path, camera)
    print(f"{name}: {count} pieces, and {share:.1%} of the work is serial (planning, stitching).")
    gains = (f"{1 / (share + (1 - share) / cores):.1f}× on {cores}" for cores in CORES)
    print(f"  By Amdahl's law, with a piece for each core: {', '.join(gains)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small pictures and two pieces")
    parser.add_argument("--only", choices=["archive", "fast", "traffic", "scaling"])
    parser.add_argument("--height", type=int, help="of the pictures; default: 1080")
    parser.add_argument("--minutes", type=int, help="default: 60")
    options = parser.parse_args()
    minutes, height = (14, 180) if options.quick else (60, 1080)
    minutes, camera = options.minutes or minutes, Camera(options.height or height)
    still, busy = (lambda make=make: make(camera, minutes * 60) for make in (archive, traffic))
    print(f"{minutes} min of {camera}, on {cv2.getNumberOfCPUs()} cores")
    scan(still(), camera, start=38, end=44)  # Compiles the kernels if need be.
    parts = {
        "archive": lambda: compare("2% activity", still(), camera),
        "fast": lambda: compare("Keyframes alone", still(), camera, fast=True, min_event=2),
        "traffic": lambda: compare("Traffic", busy(), camera),
        "scaling": lambda: scaling("Traffic", busy(), camera),
    }
    for name, measure in parts.items():
        if options.only in (None, name):
            measure()


if __name__ == "__main__":
    main()
