"""Drawn masks and made-up moments, for testing what comes after the background model."""

import numpy as np

from whatmoved.activity import Activity
from whatmoved.pipeline.concluding import conclude
from whatmoved.pipeline.recorder import Recorder
from whatmoved.records.moment import Moment, MovingObject, Segmentation
from whatmoved.records.picture import ArrayPicture
from whatmoved.records.result import ScanResult
from whatmoved.results.store import new_store
from whatmoved.settings import Settings
from whatmoved.settings.activity import ActivitySettings
from whatmoved.tracking.tracker import Tracker

SIZE = (320, 240)
_EMPTY = np.zeros(SIZE[::-1], np.uint8)


def segmentation(bodies, hidden=(), size=SIZE):
    """Bodies are (x, y, width, height, shade), later ones in front; `hidden` boxes cover them."""
    mask, plane = np.zeros((2, size[1], size[0]), np.uint8)
    for x, y, width, height, shade in bodies:
        x, y = round(x), round(y)
        where = np.s_[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)]
        mask[where], plane[where] = 255, shade
    for x1, y1, x2, y2 in hidden:
        mask[y1:y2, x1:x2] = 0
    return Segmentation(mask, plane[None])


def follow(bodies_at, seconds, fps=25, hidden=(), source=SIZE):
    """(time, objects) for each frame of a scene."""
    tracker = Tracker(source, 4)
    times = np.arange(round(seconds * fps)) / fps
    return [(t, tracker.update(segmentation(bodies_at(t), hidden), t)) for t in times]


def thing(identity, x, y=100, side=20, **state):
    """A square object centred on (x, y)."""
    x1, y1 = round(x - side / 2), round(y - side / 2)
    x2, y2 = x1 + side, y1 + side
    outline = np.array([(x1, y1), (x1, y2 - 1), (x2 - 1, y2 - 1), (x2 - 1, y1)], np.int32)
    return MovingObject(identity, (x1, y1, x2, y2), side**2, (x, y), outline, **state)


def moment(time, objects, index=0, scene_changed=False):
    return Moment(time, index, objects, ArrayPicture(_EMPTY), _EMPTY, scene_changed)


def play(objects_at, seconds, fps=25, **settings):
    """The `Activity` after a scene, and its happenings as {kind: [...]}."""
    activity = Activity(ActivitySettings(**settings), SIZE)
    happenings = []
    for index in range(round(seconds * fps)):
        happenings += activity.update(moment(index / fps, objects_at(index / fps), index))
    happenings += activity.finish()
    kinds = "event_started", "event", "track", "crossing", "visit"
    return activity, {kind: [each for each in happenings if each.kind == kind] for kind in kinds}


def answered(objects_at, seconds, fps=25, **settings):
    """The result that a scan of the scene would give."""
    result = ScanResult("stage", SIZE, fps, Settings.checked(**settings), end=seconds)
    with new_store() as store:
        activity = Activity(result.settings, SIZE)
        recorder = Recorder(store, activity, crops=False)
        for index in range(round(seconds * fps)):
            now = moment(index / fps, objects_at(index / fps), index)
            recorder.add(now, activity.update(now))
        recorder.finish(activity.finish())
        conclude(store, result, None, keep=True)
    return result
