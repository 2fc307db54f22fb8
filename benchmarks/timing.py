"""Footage for the benchmarks, and timing rivals on it side by side."""

import time
from itertools import islice
from pathlib import Path

import av
import cv2

from whatmoved.demo import scene

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
BUILD = Path(__file__).resolve().parents[1] / "build" / "benchmarks"
SIZES = (320, 240), (1280, 720), (1920, 1080)
TURN = 10
"""Frames that each runner takes in a row. Taking turns shares the machine's noise among them."""


def clips():
    """The real clips, or None for the generated scene where those are missing."""
    found = sorted((DATA / "clips").glob("*.mp4"))
    return [clip for clip in found if "vfr" not in clip.name] or [None]  # That repeats another.


def sequences():
    """The input of each sequence with pixel truth, by name."""
    found = sorted((DATA / "masks").glob("*/input*"), key=lambda path: str(path).lower())
    return {path.parent.name: path for path in found}


def footage(path, size=None, *, grey=False):
    def pictures():
        """Decoded on this thread, so that nothing runs beside what is timed."""
        if path is None:
            yield from (frame for frame, _ in scene.frames())
        elif path.is_dir():
            yield from (cv2.imread(str(file)) for file in sorted(path.iterdir()))
        else:
            with av.open(str(path)) as container:
                container.streams.video[0].codec_context.thread_count = 1
                yield from (frame.to_ndarray(format="bgr24") for frame in container.decode(video=0))

    for picture in pictures():
        picture = cv2.resize(picture, size) if size else picture
        yield cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if grey else picture


def race(runners, frames, count, check=None):
    """Each runner's milliseconds a frame, after a first third in which the models settle.

    `check` is given what the runners made of each frame.
    """
    spent, timed = dict.fromkeys(runners, 0.0), 0
    for first in range(0, count, TURN):
        batch, counts, results = list(islice(frames, TURN)), first >= count // 3, []
        timed += counts * len(batch)
        for label, run in runners.items():
            results.append([])
            for frame in batch:
                began = time.perf_counter()
                result = run(frame)
                spent[label] += counts * (time.perf_counter() - began)
                results[-1].append(check and result.copy())
        for made in zip(*results, strict=True) if check else ():
            check(*made)
    return {label: 1000 * seconds / timed for label, seconds in spent.items()}
