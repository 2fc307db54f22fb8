"""Floors within 0.01 of today's accuracy, on real footage."""

import runpy
import tomllib

import pytest

import whatmoved as wm

FLOORS = {
    "masks/Board": 0.945,
    "masks/busStation": 0.937,
    "masks/CAVIAR2": 0.872,
    "masks/CaVignal": 0.492,
    "masks/fall": 0.946,
    "masks/highway": 0.932,
    "masks/HighwayI": 0.859,
    "masks/illumination": 0.744,
    "masks/office": 0.942,
    "masks/traffic": 0.861,
    "hard/tunnelExit": 0.794,
}
EVENTS = {
    "long_gop.mp4": [(3, 5)],
    "interlaced.mts": [(3, 5)],
    "five_frames.mp4": [(2.4, 2.6)],
    "one_frame_a_minute.mp4": [(600, 660), (1200, 1260)],
    "photos": [(3, 6), (9, 12)],
    "clock_big.mp4": [],
    "clock_ms.mp4": [],
    "dimming.mp4": [],
    "light_on.mp4": [(6, 20)],
    "close_up.mp4": [(6.5, 19), (23.5, 44)],
}


@pytest.mark.parametrize("name", FLOORS)
def test_f_measure(data, name):
    (row,) = wm.evaluate(data / name).rows
    assert row.f > FLOORS[name]


@pytest.mark.parametrize(
    ("look_ahead", "floors"), [(True, (0.879, 0.765, 0.805)), (False, (0.868, 0.74, 0.805))]
)
def test_tracks(data, look_ahead, floors):
    (row,) = wm.evaluate(data / "tracks" / "PETS09-S2L1", look_ahead=look_ahead).rows
    for figure, floor in zip((row.box_f1, row.mota, row.idf1), floors, strict=True):
        assert figure > floor


def test_answers_are_those_of_a_person_watching(data):
    judge = runpy.run_path(str(data.parent / "tools" / "answers.py"))["judge"]
    clips = tomllib.loads((data / "answers.toml").read_text())
    answers = [(name, *each) for name in clips for each in judge(clips[name], data, "original")]
    wrong = [(name, kind, found) for name, kind, is_right, found in answers if not is_right]
    assert len(wrong) <= 0.04 * len(answers), wrong
    assert not {kind for _, kind, _ in wrong} & {"busy", "quiet", "changes"}


@pytest.mark.parametrize("name", EVENTS)
def test_faults_of_cameras_and_codecs(data, name):
    result = wm.scan(next((data / "faults").rglob(name)))
    found = [time for event in result.events for time in (event.start, event.end)]
    assert found == pytest.approx([time for span in EVENTS[name] for time in span], abs=0.3)
    assert (len(result.tracks), result.changes) == (len(EVENTS[name]), [])


def test_a_distant_train_that_creeps_in_is_not_learned(data):
    result = wm.scan(data / "clips" / "level_crossing.avi", end=16, look_ahead=False)
    assert any(track.boxes[-1][2] < 190 and track.duration > 8 for track in result.tracks)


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
