"""Things that are left or removed, from the frames to the report."""

import json

import numpy as np
import pytest

import whatmoved as wm
from tests.support.scans import run_command
from tests.support.scenes import film, with_box, yard
from tests.support.videos import write_video

YARD = yard()
BAG = (150, 130, 172, 150)


def errand(t, *, leaves):
    """A figure crosses from 3 to 9 s, and at 6 s puts a bag down or picks it up."""
    x = 160 + 60 * (t - 6)
    bag_x = x - 10 if (t < 6) == leaves else BAG[0]
    picture = with_box(YARD, bag_x, BAG[1], (22, 20), (20, 20, 20))
    return with_box(picture, x, 85, (24, 60))


@pytest.fixture(scope="module", params=["left", "removed"])
def case(request, tmp_path_factory):
    frames = film(lambda t: errand(t, leaves=request.param == "left"), 20, fps=10)
    path = tmp_path_factory.mktemp("errand") / "errand.mp4"
    return request.param, write_video(path, frames, fps=10, gop=10)


@pytest.mark.parametrize("look_ahead", [True, False])
def test_the_change_has_its_kind_time_place_and_carrier(case, look_ahead):
    kind, video = case
    result = wm.scan(video, look_ahead=look_ahead)
    (change,) = result.changes
    assert (change.kind, change.time) == (kind, pytest.approx(6.3, abs=0.8))
    assert change.box == pytest.approx(BAG, abs=5)
    assert change.track in [track.id for track in result.tracks if track.distance > 100]
    bare, filled = (change.before, change.after)[:: 1 if kind == "left" else -1]
    assert filled[135:145, 155:167].mean() < 40 and bare[135:145, 155:167].mean() > 80
    # Neither state of the place is an event by itself.
    (event,) = result.events
    assert (event.start, event.end) == pytest.approx((2.9, 8.7), abs=0.5)


def test_changes_are_printed_stored_and_reported(case, tmp_path, capsys):
    kind, video = case
    assert kind in run_command(capsys, "scan", video, "-o", tmp_path, "--report").out
    folder = tmp_path / "errand"
    (change,) = wm.load_result(folder).changes
    assert change.kind == kind and change.before.shape == change.after.shape == (240, 320, 3)
    assert json.loads((folder / "changes.jsonl").read_text())["track"] == change.track
    assert '"before":"data:image/jpeg' in (folder / "report.html").read_text("utf-8")


def test_a_vehicle_that_parks_and_drives_off_is_a_track_and_no_change(tmp_path):
    def picture(t):
        return with_box(YARD, np.interp(t, (1, 4, 14, 18), (-50, 120, 120, 330)), size=(50, 30))

    result = wm.scan(write_video(tmp_path / "a.mp4", film(picture, 23, fps=10), fps=10))
    assert (result.changes, len(result.tracks), len(result.events)) == ([], 1, 2)
