"""Searches of generated camera-days, and what the store adds to a scan."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from unittest.mock import patch

import numpy as np
import psutil

import whatmoved as wm
from benchmarks.timing import BUILD, DATA
from whatmoved.activity.sightings import MOVING, as_sightings
from whatmoved.pipeline import job
from whatmoved.pipeline.concluding import conclude, sum_up
from whatmoved.pipeline.recorder import Recorder
from whatmoved.results.folder import assign
from whatmoved.results.importing import add_whole
from whatmoved.results.layout import STORE
from whatmoved.results.store import Store, new_store

TRACKS, SIZE, FPS, DAY = 5000, (1920, 1080), 25, 86_400
QUESTIONS = {
    "line": {"line": "gate=960,200,960,700"},
    "zone": {"zone": "door=800,300,1100,600"},
    "line that all cross": {"line": "gate=960,0,960,1080"},
}
CLIPS = "tracks/PETS09-S2L1/input.avi", "clips/traffic_camera.mp4", "clips/car-detection.mp4"


def busy_days(output, days):
    """Results in which each day has 5,000 tracks of 4 to 16 s that cross the picture."""
    shutil.rmtree(output, ignore_errors=True)
    result, rng = (
        wm.ScanResult("", SIZE, FPS, wm.Settings(), DAY * FPS, 0, DAY),
        np.random.default_rng(0),
    )
    first = output / "day-0"
    with new_store(first / STORE) as store:
        for identity, start in enumerate(np.sort(rng.integers((DAY - 16) * FPS, size=TRACKS)), 1):
            frames = start + np.arange(rng.integers(4 * FPS, 16 * FPS))
            ends = np.column_stack([rng.permutation([60, 1860]), rng.uniform(100, 980, 2)])
            centres = np.linspace(*ends, len(frames)) + rng.normal(0, 1, (len(frames), 2))
            boxes, ones = np.add(np.tile(centres, 2), (-30, -70, 30, 70)), np.ones(len(frames))
            columns = frames / FPS, frames, ones / FPS, boxes, centres, 5000 * ones, MOVING * ones
            add_whole(store, identity, as_sightings(np.column_stack(columns)), ["red", "black"])
        conclude(store, result, None, keep=False)
    for day in range(days):
        result.started_at = datetime(2025, 3, 1) + timedelta(day)
        result.source, folder = f"cam_{result.started_at:%Y%m%d}.mp4", output / f"day-{day}"
        assign(folder, output / result.source)
        if day:
            os.link(first / STORE, folder / STORE)
        sum_up(result, folder)
    return first


def whole_process(*arguments, repeats):
    """The command's least seconds, and in one more run what all its processes use."""
    command, runs = [sys.executable, "-m", "whatmoved", "search", *arguments], []
    for _ in range(repeats):
        began = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        runs.append(time.perf_counter() - began)
    process, peak, busy = psutil.Popen(command, stdout=subprocess.DEVNULL), 0, {}
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]  # A fork server has the workers.
            peak = max(peak, sum(each.memory_info().rss for each in family))
            busy |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
        time.sleep(0.02)
    return f"{min(runs):.2f} s ({sum(busy.values()):.2f} s of processor), {peak / 1e6:.0f} MB"


def in_library(day, shapes):
    runs = []
    for _ in range(5):
        began = time.perf_counter(), time.process_time()
        found = wm.search(day, **{f"{kind}s": shape for kind, shape in shapes.items()})
        runs.append(np.subtract((time.perf_counter(), time.process_time()), began))
    return "{:.3f} s ({:.3f} s of processor), {:,} matches".format(*np.min(runs, 0), len(found))


def store_share(clip):
    """The share of a scan's own thread that goes to crops, the store, and answering from it."""
    spent, output = [], BUILD / "search-scan"
    shutil.rmtree(output, ignore_errors=True)

    def timed(function):
        def run(*arguments, **options):
            began, before = time.thread_time(), len(spent)
            value = function(*arguments, **options)
            spent[before:] = [time.thread_time() - began]
            return value

        return run

    parts = (Recorder, "add"), (Recorder, "finish"), (Store, "add_piece"), (job, "conclude")
    with ExitStack() as stack:
        for owner, name in parts:
            stack.enter_context(patch.object(owner, name, timed(getattr(owner, name))))
        began = time.thread_time(), time.process_time()
        wm.scan(clip, output=output)
    own, whole = np.subtract((time.thread_time(), time.process_time()), began)
    return (
        f"{sum(spent) / own:.1%} of the analysing thread, {sum(spent) / whole:.1%} of all threads"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    repeats = 1 if parser.parse_args().quick else 3
    day = busy_days(BUILD / "search", 30)
    for name, shapes in QUESTIONS.items():
        options = [word for kind, shape in shapes.items() for word in (f"--{kind}", shape)]
        print(f"A new {name}:")
        print(f"  a day, library (target 0.2 s): {in_library(day, shapes)}")
        for form in [], ["--json"]:
            label, words = " ".join(["command", *form]), [*options, *form]
            print(f"  a day, {label} (1 s): {whole_process(day, *words, repeats=repeats)}")
            month = whole_process(day.parent, *words, repeats=repeats)
            print(f"  30 days, {label} (5 s, 500 MB): {month}", flush=True)
    if clips := [DATA / clip for clip in CLIPS if (DATA / clip).exists()]:
        wm.scan(clips[0], end=5)  # Compiles, if need be.
        print("The store in a scan (target 5%):")
    for clip in clips:
        print(f"  {clip.relative_to(DATA)}: {store_share(clip)}")


if __name__ == "__main__":
    main()
