import gc
import pickle
import threading
from dataclasses import replace

import cv2
import pytest

import whatmoved as wm
from tests.support.scans import COUNTS, GATE, SPANS
from tests.support.videos import backdrop, scene, write_images, write_video
from whatmoved.errors import InputError, SettingsError
from whatmoved.pipeline.job import scan_path
from whatmoved.pipeline.loop import Analysis
from whatmoved.video import open_source


def spans(result):
    return [pytest.approx((event.start, event.end), abs=0.2) for event in result.events]


def test_scan_finds_events_tracks_and_counts(street, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = wm.scan(street, lines=GATE)
    assert spans(result) == SPANS
    assert result.counts == COUNTS
    assert (result.frames, result.duration) == (150, pytest.approx(6))
    assert [event.objects for event in result.events] == [(track.id,) for track in result.tracks]
    assert [each.time for each in result.crossings] == pytest.approx([1.5, 4.5], abs=0.08)
    assert result.warnings == []
    assert pickle.loads(pickle.dumps(result)).events == result.events
    assert list(tmp_path.iterdir()) == []


def test_a_stretch_keeps_the_times_of_the_whole(street):
    steps = []
    result = wm.scan(street, start="0:03", end=5.6, progress=lambda *step: steps.append(step))
    assert spans(result) == SPANS[1:]
    assert (result.start, result.duration, result.frames) == pytest.approx((3, 2.6, 65))
    assert steps == sorted(steps)
    assert steps[-1] == pytest.approx((2.6, 2.6))


def test_a_stretch_past_the_end_is_an_error_and_no_empty_result(street):
    with pytest.raises(InputError, match=r"no frames from 0:01:00\.0, in a video of 0:00:06"):
        wm.scan(street, start=60)


def test_times_follow_a_variable_rate(tmp_path):
    times = [i / 25 if i < 50 else 2 + (i - 50) / 10 for i in range(100)]
    video = write_video(tmp_path / "slowing.mp4", scene(4, moving=[(2.4, 3.4)]), times=times)
    result = wm.scan(video)
    assert spans(result) == [(3.0, 5.5)]
    assert result.duration == pytest.approx(7)


def test_a_fast_scan_covers_the_same_frames_and_events(tmp_path):
    video = write_video(tmp_path / "still.mp4", scene(24, moving=[(14, 16)]))
    result = wm.scan(video, fast=True)
    assert spans(result) == [(14, 16)]
    assert (result.frames, result.duration) == (600, pytest.approx(24))
    assert sum(1 for _ in wm.watch(video, fast=True)) < 500


def test_looking_ahead_or_an_empty_scene_finds_what_is_there_from_the_start(tmp_path):
    frames = write_images(tmp_path / "frames", scene(2, moving=[(0, 2)], fps=10))
    cv2.imwrite(str(tmp_path / "empty.png"), backdrop())

    def first_boxes(**options):
        return [found.box for found in next(wm.watch(frames, fps=10, **options)).objects]

    square = [pytest.approx((0, 60, 24, 84), abs=2)]
    assert first_boxes() == square
    assert first_boxes(look_ahead=False) == []
    assert first_boxes(look_ahead=False, background=tmp_path / "empty.png") == square


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"zones": "door=200,0,300,50"}, "zone 'door' lies outside the 160×120 picture"),
        ({"lines": "gate=200,0,200,50"}, "line 'gate' lies outside"),
        ({"ignore": "0,500,9,600"}, "ignored area #1 lies outside"),
        ({"background": "missing.png"}, "cannot read the background"),
        ({"background": __file__}, "is not an image"),
        ({"join": True}, "use whatmoved.batch.scan_batch"),
        ({"zone": "door=0,0,9,9"}, "did you mean 'zones'"),
    ],
)
def test_settings_that_do_not_fit_are_refused_before_any_work(street, tmp_path, options, message):
    with pytest.raises(SettingsError, match=message):
        wm.scan(street, output=tmp_path / "out", progress=pytest.fail, **options)
    assert list(tmp_path.iterdir()) == []


def test_a_stream_is_sent_to_watch_without_its_password():
    with pytest.raises(SettingsError, match="use watch") as raised:
        wm.scan("rtsp://me:secret@127.0.0.1/live")
    assert "secret" not in str(raised.value)


def test_the_detector_is_told_of_gaps(street):
    calls = []
    with open_source(street) as source:
        frames = [replace(each, after_gap=each.index == 3) for each in source.frames(0, 0.3)]
        source.frames = lambda start, end: iter(frames)
        analysis = Analysis(source, wm.Settings())
        analysis.detector.resume = lambda: calls.append(analysis.frames)
        list(analysis)
    assert calls == [3]


def test_without_keep_finished_tracks_and_frames_are_let_go(street, tmp_path):
    def alive(kind):
        return sum(type(each) is kind for each in gc.get_objects())

    gc.collect()
    before, late = (alive(wm.Track), alive(wm.Moment)), []

    def look(done, total):
        if done > 5.9 and not late:
            late.extend((alive(wm.Track) - before[0], alive(wm.Moment) - before[1]))

    settings = wm.Settings(lines=GATE, report=True)
    result = scan_path(street, settings, tmp_path / "street", keep=False, progress=look)
    assert late[0] == 0
    assert late[1] <= 3
    assert (result.tracks, result.crossings, result.track_count) == ([], [], 2)


def test_watch_yields_moments_and_tells_what_happens(street):
    told = []
    moments = list(wm.watch(street, lines=GATE, end=2.4, on_happening=told.append))
    assert [moment.index for moment in moments] == list(range(60))
    middle = moments[37]
    assert middle.frame.shape == (120, 160, 3)
    assert middle.mask[70, 78]
    assert len(middle.objects) == 1
    assert sorted(each.kind for each in told) == ["crossing", "event", "event_started", "track"]


def test_leaving_watch_stops_the_decoder(street):
    before = set(threading.enumerate())
    for _ in wm.watch(street):
        break
    assert not [each for each in set(threading.enumerate()) - before if "decod" in each.name]


def test_watch_refuses_wrong_keywords_at_the_call(street):
    with pytest.raises(SettingsError, match="did you mean 'method'"):
        wm.watch(street, metod="gmm")
    with pytest.raises(SettingsError, match="takes no 'clips'"):
        wm.watch(street, clips=True)


def test_a_moved_camera_is_a_warning_and_no_event(tmp_path):
    video = write_video(tmp_path / "moved.mp4", [*scene(4), *scene(3, seed=1)])
    result = wm.scan(video, look_ahead=False)
    assert result.events == []
    assert [warning[:34] for warning in result.warnings] == ["the whole scene changed at 0:00:04"]


def test_a_list_or_a_folder_of_videos_points_to_the_batch(street):
    for source in [street, street], street.parent:
        with pytest.raises(wm.WhatmovedError, match="scan_batch"):
            wm.scan(source)
