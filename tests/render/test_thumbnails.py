import random

import cv2
import numpy as np
import pytest

import whatmoved as wm
from whatmoved.activity import Activity
from whatmoved.records.picture import ArrayPicture
from whatmoved.render.report.thumbnails import Thumbnails, thumbnail_path


@pytest.mark.parametrize("seed", range(10))
def test_each_event_gets_the_frame_that_it_names_as_its_best(tmp_path, seed):
    """Objects come and go at random, and each frame's brightness tells its number."""
    chance = random.Random(seed)
    zones = {"left": (0, 0, 32, 64), "right": (32, 0, 64, 64)}
    activity = Activity(wm.Settings(zones=zones, merge_gap=0.3), (64, 64))
    sink, happened, is_there = Thumbnails(tmp_path, activity), [], False
    for index in range(250):
        is_there ^= chance.random() < 0.25
        x, side = chance.randrange(20, 40), chance.randrange(4, 20)
        corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (side - 1) + (x, 30)
        found = wm.MovingObject(1, (x, 30, x + side, 30 + side), side**2, (x, 30), corners)
        frame = np.full((64, 64), index, np.uint8)
        changed = chance.random() < 0.02
        moment = wm.Moment(
            index / 10, index, [found] * is_there, ArrayPicture(frame), frame, changed
        )
        sink.add(moment, happenings := activity.update(moment))
        happened += happenings
    sink.finish(happenings := activity.finish())
    events = [each for each in happened + happenings if isinstance(each, wm.Event)]
    assert len(events) > 5
    for event in events:
        corner = cv2.imread(str(thumbnail_path(tmp_path, event.id)))[0, 0, 0]
        assert int(corner) == pytest.approx(event.best_index, abs=0.5)
