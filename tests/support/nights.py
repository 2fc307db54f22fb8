"""Long, small recordings in which things happen at and across the seams between pieces."""

import numpy as np
import pytest

from tests.support.videos import backdrop, write_video

FPS, SIZE, SIDE = 5, (160, 120), 20
SHAPES = {"lines": "gate=80,0,80,120", "zones": "middle=50,0,110,120"}
COLOURS = [(40, 230, 250), (230, 60, 30), (30, 30, 220)]


def walker(lane, start, seconds=5, rest=0):
    """Crosses the picture, and stands for `rest` seconds just past the gate. Lane 1 goes left."""

    def draw(frame, time):
        age = time - start
        share = min(age / seconds, 0.6) + max((age - rest) / seconds - 0.6, 0)
        if 0 <= share < 1:
            x = round((1 - share if lane == 1 else share) * (SIZE[0] + SIDE)) - SIDE
            frame[8 + 40 * lane :][:SIDE, max(x, 0) : x + SIDE] = COLOURS[lane]

    return draw


def porter(at):
    """Walks along the lowest lane, and leaves a parcel behind at this time."""

    def draw(frame, time):
        if time >= at:
            frame[100:112, 60:72] = 235
        if -SIDE < (x := round(56 + 30 * (time - at))) < SIZE[0]:
            frame[80:116, max(x, 0) : x + SIDE] = COLOURS[2]

    return draw


def traffic(seconds, seed):
    """Walkers in three lanes, at seeded times and speeds. Some stop for a while."""
    random, actors = np.random.default_rng(seed), []
    for lane in range(3):
        time = random.uniform(3, 20)
        while time < seconds:
            takes, rest = random.uniform(3, 8), random.choice([0, 0, 0, 8, 45])
            actors.append(walker(lane, time, takes, rest))
            time += takes + rest + random.uniform(4, 25)
    return actors


def pictures(seconds, actors, start=0):
    still = backdrop(SIZE)
    for index in range(start * FPS, (start + seconds) * FPS):
        frame = still.copy()
        for draw in actors:
            draw(frame, index / FPS)
        yield frame


def film(path, seconds, actors, start=0, **options):
    return write_video(path, pictures(seconds, actors, start), fps=FPS, gop=2 * FPS, **options)


def findings(result, when=tuple):
    """What must not depend on the pieces. `when` is applied to each row that holds times."""
    return {
        "span": (result.frames, result.start, round(result.end, 3), result.unscanned),
        "counts": (result.counts, result.track_count),
        "events": [when((e.start, e.end, e.object_count)) for e in result.events],
        "tracks": [when((each.id, each.start, each.end)) for each in result.tracks],
        "crossings": [when((each.time, each.direction)) for each in result.crossings],
        "visits": [when((each.start, each.end)) for each in result.visits],
        "changes": [(each.kind, round(each.time)) for each in result.changes],
        "warnings": sorted(result.warnings),
    }


def within_a_frame(row):
    """Two pieces do not pass over the same still frames, so one may notice a frame sooner."""
    return pytest.approx(row, abs=1.1 / FPS)


def like(result):
    return findings(result, within_a_frame)
