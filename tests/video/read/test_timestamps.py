"""Timestamps that are bunched, frozen or reset, and files that start between keyframes."""

from datetime import datetime, timedelta
from fractions import Fraction

import av
import numpy as np
import pytest

from tests.support.videos import scene, square_x, write_dav, write_video
from whatmoved.records.clock import WallClock
from whatmoved.video import open_source
from whatmoved.video.clips import cut_clip

FRAMES = list(scene(8, moving=[(0, 8)]))
TRUE_X = [round(index / 200 * 136) for index in range(200)]


def restamped(path, stamp, *, skip=0, b_frames=0):
    """A copy of a clean video in which packet `i` has the time `stamp(i)`, in milliseconds."""
    clean = write_video(path.with_name("clean.mp4"), FRAMES, gop=30, options={"bf": str(b_frames)})
    with av.open(str(clean)) as source, av.open(str(path), "w") as copy:
        stream = copy.add_stream_from_template(source.streams.video[0])
        for number, packet in list(enumerate(p for p in source.demux() if p.size))[skip:]:
            packet.time_base, packet.duration, packet.stream = Fraction(1, 1000), 1, stream
            packet.pts = packet.dts = stamp(number)
            copy.mux(packet)
    return path


def assert_steady(source, folder):
    frames = list(source.frames())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(200) / 25, abs=0.002)
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X, abs=1)
    assert not any(frame.after_gap for frame in frames)
    assert source.duration == pytest.approx(8, abs=0.01)
    assert square_x(source.frame_at(6.59).picture) == pytest.approx(TRUE_X[165], abs=1)
    clip = cut_clip(source, 6.5, 7.5, folder / "clip.mp4")
    shown = open_source(clip.path).frame_at(6.99 - clip.start).picture
    assert square_x(shown) == pytest.approx(TRUE_X[175], abs=1)


@pytest.mark.parametrize(
    ("name", "apart", "b_frames"),
    [("a.mp4", 1, 0), ("a.mkv", 0, 0), ("a.ts", 1, 0), ("b.mp4", 1, 2)],
)
def test_frames_stamped_in_bursts_are_spread(tmp_path, name, apart, b_frames):
    path = restamped(tmp_path / name, lambda i: i // 25 * 1000 + i % 25 * apart, b_frames=b_frames)
    assert_steady(source := open_source(path), tmp_path)
    assert source.warnings == []


@pytest.mark.parametrize("b_frames", [0, 2])
def test_frozen_timestamps_give_way_to_the_frame_rate(tmp_path, b_frames):
    source = open_source(restamped(tmp_path / "a.mkv", lambda i: 0, b_frames=b_frames))
    assert_steady(source, tmp_path)
    assert source.warnings == ["the file has no usable timestamps; times assume 25 frames/s"]
    assert open_source(source.path, fps=10).duration == pytest.approx(20)


def test_timestamps_that_stick_for_a_while_lose_no_time(tmp_path):
    path = restamped(tmp_path / "a.mkv", lambda i: 2000 if 50 <= i < 120 else i * 40)
    times = [frame.time for frame in open_source(path).frames()]
    assert times == pytest.approx(np.arange(200) / 25, abs=0.002)


def test_a_high_speed_camera_is_believed(tmp_path):
    source = open_source(write_video(tmp_path / "a.mp4", FRAMES, fps=2000))
    assert list(source.frames())[-1].time == pytest.approx(199 / 2000) and source.warnings == []


@pytest.mark.parametrize(("name", "skip"), [("a.mp4", 20), ("a.mp4", 5), ("a.mkv", 20)])
def test_a_start_between_keyframes_is_named(tmp_path, name, skip):
    source = open_source(restamped(tmp_path / name, lambda i: (i - skip) * 40, skip=skip))
    frames, lost = list(source.frames()), (30 - skip) / 25
    assert (len(frames), frames[0].time) == (170, pytest.approx(lost))
    assert source.warnings == [f"the first {lost:.1f} s cannot be decoded: there is no keyframe"]


@pytest.mark.parametrize("hours", [1, -1, 5])
def test_clock_times_follow_a_recorder_s_clock_when_it_is_set(tmp_path, hours):
    started, path = datetime(2025, 3, 30, 1, 59, 58), tmp_path / "a.dav"
    then = started + timedelta(hours=hours, seconds=2)
    parts = (FRAMES[:50], started), (FRAMES[50:], then)
    path.write_bytes(b"".join(write_dav(path, f, started=at).read_bytes() for f, at in parts))
    source = open_source(path)
    assert source.duration == pytest.approx(8, abs=0.1)
    source.follow_clock(3)
    clock = WallClock(source.started_at, source.clock_changes)
    for _ in range(2):
        assert abs(clock.at(3) - then - timedelta(seconds=1)) < timedelta(seconds=0.1)
        assert clock.at(1) == started + timedelta(seconds=1) and len(clock.changes) == 1
        assert list(source.frames())[-1].time == pytest.approx(7.96, abs=0.1)
