"""What release 0.1.0 stored opens whole. Its files in `fixtures/format1` are never written anew."""

from pathlib import Path

import numpy as np
import pytest

import whatmoved as wm
from tests.support.scans import COUNTS
from tests.support.scenes import film, with_box, yard
from whatmoved.settings.file import read_settings

FORMAT_1 = Path(__file__).parent / "fixtures" / "format1"


def assert_has_the_stored_settings(settings):
    assert (settings.sensitivity, settings.hold, settings.metres_per_pixel) == (0.6, 30, 0.05)
    assert settings.lines == (wm.Line("gate", (80, 0), (80, 120)),)
    assert settings.zones == (wm.Zone("door", (60, 0, 120, 120)),)
    assert settings.ignore == (((0, 0), (10, 0), (10, 10), (0, 10)),)
    assert settings.started_at.isoformat() == "2025-03-31T14:05:00+02:00"


def test_a_settings_file():
    settings = read_settings(FORMAT_1 / "settings.toml")
    assert_has_the_stored_settings(settings)
    (camera,) = settings.cameras
    assert (camera.name, camera.sensitivity, settings.topic) == ("yard", 0.7, "house")


def test_a_results_folder():
    result = wm.load_result(FORMAT_1 / "results" / "street")
    assert_has_the_stored_settings(result.settings)
    assert (result.frames, result.size, result.counts) == (150, (160, 120), COUNTS)
    events = [(event.start, event.end, event.zone, event.objects) for event in result.events]
    assert events == [(1.28, 1.92, "door", (1,)), (4.28, 4.92, "door", (2,))]
    assert [(track.id, track.unit) for track in result.tracks] == [(1, "m"), (2, "m")]
    assert all(len(track.times) == len(track.boxes) > 20 for track in result.tracks)
    assert [each.track for each in (*result.crossings, *result.visits)] == [1, 2, 1, 2]
    assert result.zones["door"].dwell == 0.92


@pytest.mark.parametrize("method", ["auto", "gmm"])
def test_a_saved_detector_carries_on_with_its_track(method):
    ground = yard((96, 48))
    frames = list(film(lambda t: with_box(ground, 20 * t - 32, 12, (12, 20)), 3.6))
    detector = wm.Detector.load(FORMAT_1 / f"{method}.npz")  # Saved after 65 of these frames.
    settings = detector.settings
    assert (settings.method, settings.hold, settings.sensitivity) == (method, 30, 0.6)
    assert np.abs(detector.background - ground).mean() < 3
    moments = [detector.update(frame) for frame in frames[65:]]
    assert (moments[-1].time, moments[-1].index) == (pytest.approx(3.56), 89)
    assert all([found.id for found in moment.objects] == [1] for moment in moments)
    assert moments[-1].objects[0].box == pytest.approx((39, 12, 51, 32), abs=1)
