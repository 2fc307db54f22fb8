"""Stored tracks give what the rules announce frame by frame."""

import numpy as np
import pytest

from tests.support.stage import answered, play, thing
from whatmoved.activity import paths
from whatmoved.results import store
from whatmoved.results.rows import to_row

SHAPES = {
    "lines": ["a=160,20,150,220", "b=40,130,280,110"],
    "zones": ["c=100,80,220,90,200,170,150,120", "d=circle:140,110,35"],
    "merge_gap": 0.3,
}


def rows(records):
    """Without what depends on the order of arrival, or on frames that were yet to come."""
    plain = (to_row(each) | {"id": 0, "crossing_speed": 0} for each in records)
    return sorted(map(str, plain))


@pytest.mark.parametrize("seed", range(4))
def test_random_walks_in_any_pieces_and_batches(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(paths, "MAX_SAMPLES", 16 << 2 * seed)
    monkeypatch.setattr(store, "BATCH_ROWS", 50)
    walks = (160, 120) + 90 * np.sin(rng.normal(0, 0.06, (300, 5, 2)).cumsum(axis=0))
    states = rng.choice(3, (30, 5), p=[0.3, 0.2, 0.5])  # Hidden, at rest or moving.

    def objects(time):
        frame = round(time * 25)
        own = enumerate(zip(walks[frame].tolist(), states[frame // 10], strict=True), 1)
        return [thing(n, *at, 10 + 4 * n, moving=state == 2) for n, (at, state) in own if state]

    result, (_, live) = answered(objects, 12, **SHAPES), play(objects, 12, **SHAPES)
    assert result.events and result.crossings and result.visits
    assert rows(result.crossings) == rows(live["crossing"])
    assert rows(result.visits) == rows(live["visit"])
    assert rows(result.events) == rows(live["event"])
