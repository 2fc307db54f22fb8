"""Floors a little below today's accuracy, on the quickest of the real footage."""

import pytest

import whatmoved as wm

FLOORS = {"Board": 0.9, "CAVIAR2": 0.84, "HighwayI": 0.83, "illumination": 0.68, "traffic": 0.84}


@pytest.mark.parametrize("name", FLOORS)
def test_f_measure(data, name):
    (row,) = wm.evaluate(data / "masks" / name).rows
    assert row.f > FLOORS[name]


@pytest.mark.parametrize("name", ["traffic_camera.mp4", "traffic_camera_vfr.mp4"])
def test_vehicles_are_counted(data, name):
    counts = wm.scan(data / "clips" / name, lines=["a=410,503,545,503", "b=725,503,850,503"]).counts
    assert counts == {"a": {"forward": 11, "backward": 0}, "b": {"forward": 0, "backward": 8}}


def test_people_are_counted(data):
    video = data / "tracks" / "PETS09-S2L1" / "input.avi"
    counts = wm.scan(video, lines=["gate=384,0,384,576"]).counts["gate"]
    assert counts == pytest.approx({"forward": 14, "backward": 18}, abs=1)


def test_cars_that_swing_the_exposure_are_one_object_each(data):
    result = wm.scan(data / "clips" / "car-detection.mp4")
    assert [event.object_count for event in result.events] == [1, 2, 1]
    assert result.warnings == []
