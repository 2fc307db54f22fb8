"""One long recording in pieces against one piece: the findings, the cost, and how it scales."""

import argparse
import resource
import time
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import cv2

import whatmoved as wm
from benchmarks.recordings import Camera, archive, piece, traffic
from whatmoved.pipeline.pieces.plan import plan_pieces
from whatmoved.pipeline.pieces.task import PieceTask
from whatmoved.video import open_source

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


def compare(name, path, camera, length, **options):
    with open_source(path) as source:
        count = len(plan_pieces(source, wm.Settings.checked(piece_length=length, **options)))
    if not count:
        raise SystemExit(f"{path.name} is too short to be cut")
    inside, scan_piece = [], PieceTask.scan

    def timed(*arguments):
        used = time.process_time()
        file = scan_piece(*arguments)
        inside.append(time.process_time() - used)
        return file

    whole, used = scan(path, camera, piece_length="inf", **options), time.process_time()
    with patch.object(PieceTask, "scan", timed):
        cut = scan(path, camera, piece_length=length, **options)
    # All that this process does outside pieces: planning, stitching and writing the tables.
    serial = (time.process_time() - used - sum(inside)) / cut.processor
    cost = cut.processor / whole.processor
    print(f"{name}\n  one piece {whole}\n  {count:2} pieces {cut}")
    print(f"  {cost - 1:+.1%} processor time (target +10%), {whole.wall / cut.wall:.2f}× as fast")
    gains = (f"{1 / cost / (serial + (1 - serial) / n):.1f}× on {n}" for n in CORES)
    print(f"  {serial:.1%} is serial. By Amdahl's law, against one core, with a piece for each:")
    print(f"  {', '.join(gains)}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="two pieces of traffic at 360p")
    parser.add_argument("--only", choices=["archive", "fast", "traffic"])
    parser.add_argument("--height", type=int, help="of the pictures; default: 1080")
    parser.add_argument("--minutes", type=int, help="default: 60")
    parser.add_argument("--piece-length", help="default: as a scan chooses")
    options = parser.parse_args()
    minutes, height, only = (26, 360, "traffic") if options.quick else (60, 1080, None)
    minutes, camera = options.minutes or minutes, Camera(options.height or height)
    print(f"{minutes} min of {camera}, on {cv2.getNumberOfCPUs()} cores")
    scan(piece(camera, 0, camera.height // 10), camera)  # Compiles the kernels if need be.
    parts = {
        "archive": ("2% activity", archive, {}),
        "fast": ("2% activity, keyframes alone", archive, {"fast": True, "min_event": 2}),
        "traffic": ("Traffic", traffic, {}),
    }
    for part, (name, make, settings) in parts.items():
        if (options.only or only) in (None, part):
            compare(name, make(camera, minutes * 60), camera, options.piece_length, **settings)


if __name__ == "__main__":
    main()
