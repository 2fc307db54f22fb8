from datetime import UTC, datetime

import numpy as np
import pytest

from tests.support.videos import scene, square_x, write_video
from whatmoved.records.clock import WallClock
from whatmoved.settings import Settings
from whatmoved.video import open_source
from whatmoved.video.clips import cut_clip
from whatmoved.video.read.joined import JoinedRecording
from whatmoved.video.skim.source import skim

FRAMES = list(scene(6, moving=[(0, 6)]))
TRUE_X = [round(index / 150 * 136) for index in range(150)]


def joined(folder, names, **options):
    paths = [
        write_video(folder / name, FRAMES[50 * i :][:50], **options) for i, name in enumerate(names)
    ]
    return JoinedRecording(folder, paths, open_source)


@pytest.mark.parametrize("fast", [False, True])
def test_times_and_numbers_run_on_across_any_formats(tmp_path, fast):
    source = joined(tmp_path, ["1.mkv", "2.h264", "3.ts"])
    frames = list(skim(source, Settings()) if fast else source.frames())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(150) / 25)
    assert [frame.index for frame in frames] == list(range(150))
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X, abs=1)
    assert not any(frame.after_gap for frame in frames) and source.warnings == []
    assert (source.duration, source.frame_at(4.4).index) == (pytest.approx(6), 110)
    assert max(square_x(picture) for picture in source.sample(15)) > 120


def test_start_times_reveal_a_pause(tmp_path):
    stamps = ["07:00:00", "07:00:03", "07:01:00"]
    paths = [
        write_video(
            tmp_path / f"{i}.mp4", FRAMES[:50], metadata={"creation_time": f"2024-05-06T{at}Z"}
        )
        for i, at in enumerate(stamps)
    ]
    source = JoinedRecording(tmp_path, paths, open_source)
    frames = list(source.frames())
    assert (frames[50].time, frames[100].time, frames[100].after_gap) == (2, 60, True)
    assert source.warnings == ["no frames from 4.00 s to 60.00 s (0:01:00), between files"]


def test_a_bad_file_is_left_out_and_another_size_is_fitted(tmp_path):
    source = joined(tmp_path, ["1.mp4", "2.mp4", "3.mp4"])
    (tmp_path / "2.mp4").write_bytes(b"")
    write_video(tmp_path / "3.mp4", list(scene(6, moving=[(0, 6)], size=(320, 240)))[100:])
    frames = list(source.frames())
    assert [square_x(each.picture) for each in frames] == pytest.approx(
        TRUE_X[:50] + TRUE_X[100:], abs=2
    )
    assert frames[50].after_gap and source.warnings[0].endswith("2.mp4: the file is empty")


@pytest.mark.parametrize("span", [(1.2, 2.8), (3.2, 3.8)])
def test_clips_are_cut_within_and_across_files(tmp_path, span):
    clip = cut_clip(joined(tmp_path, ["1.mp4", "2.mp4"], audio="aac"), *span, tmp_path / "clip.mp4")
    written = open_source(clip.path)
    assert written.has_audio and clip.start <= span[0] and clip.end >= span[1]
    for time in span:
        shown = written.frame_at(time - clip.start).picture
        assert square_x(shown) == pytest.approx(TRUE_X[round(time * 25)], abs=1)


def stamped(path, frames, at, **options):
    return write_video(path, frames, metadata={"creation_time": f"2025-06-01T{at}Z"}, **options)


def clock_of(source, seconds):
    return WallClock(source.started_at, source.clock_changes).at(seconds)


def test_files_are_ordered_by_their_start_times(tmp_path):
    starts = {"GX010001": "10:00:00", "GX010002": "10:10:00", "GX020001": "10:00:02"}
    parts = FRAMES[:50], FRAMES[100:], FRAMES[50:100]
    paths = [
        stamped(tmp_path / f"{name}.mp4", frames, at)
        for (name, at), frames in zip(starts.items(), parts, strict=True)
    ]
    frames = list(JoinedRecording(tmp_path, paths, open_source).frames())
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X, abs=1)
    assert (frames[50].time, frames[100].time) == (2, 600)


@pytest.mark.parametrize(("time", "second"), [("_23-59-00", 86400), ("", 2)])
def test_one_clear_date_shows_how_to_read_the_others(tmp_path, time, second):
    names = [f"01-04-2025{time}.mp4", f"31-03-2025{time}.mp4"]
    source = joined(tmp_path, names)
    assert [path.name for path in source.paths] == names[::-1]
    assert list(source.frames())[50].time == second
    assert source.started_at == (datetime(2025, 3, 31, 23, 59) if time else None)


def test_names_that_stay_ambiguous_get_a_message(tmp_path):
    source = joined(tmp_path, ["01-04-2025_100000.mp4", "02-04-2025_100000.mp4"])
    assert source.started_at is None and "could be 2025-01-04 or 2025-04-01" in source.warnings[0]


@pytest.mark.parametrize("fast", [False, True])
@pytest.mark.parametrize(("cut", "repeat", "at"), [(75, 25, 2), (90, 18, 2), (125, 100, 1)])
def test_repeated_frames_are_read_once(tmp_path, cut, repeat, at, fast):
    paths = [
        stamped(tmp_path / "1.mp4", FRAMES[:cut], "10:00:00"),
        stamped(tmp_path / "2.mp4", FRAMES[cut - repeat :], f"10:00:0{at}"),
    ]
    source = JoinedRecording(tmp_path, paths, open_source)
    frames = list(skim(source, Settings()) if fast else source.frames())
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X, abs=1)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(150) / 25)
    assert [frame.index for frame in frames] == list(range(150)) and source.warnings == []
    clip = cut_clip(source, 5.2, 5.8, tmp_path / "clip.mp4")
    shown = open_source(clip.path).frame_at(5.6 - clip.start).picture
    assert square_x(shown) == pytest.approx(TRUE_X[140], abs=1)


@pytest.mark.parametrize("noise", [0, 3])
@pytest.mark.parametrize("moving", [[(0, 6)], []], ids=["moving", "still"])
def test_an_overlap_that_is_only_rounding_loses_no_frames(tmp_path, moving, noise):
    frames = list(scene(6, moving=moving, noise=noise))
    paths = [
        stamped(tmp_path / "1.mp4", frames[:75], "10:00:00"),
        stamped(tmp_path / "2.mp4", frames[75:], "10:00:02"),
    ]
    source = JoinedRecording(tmp_path, paths, open_source)
    assert len(list(source.frames())) == 150 and source.warnings == []


def test_a_copy_is_skipped_but_chapters_with_one_start_time_are_not(tmp_path):
    frames = list(scene(8, moving=[(0, 8)]))
    parts = frames[:100], frames[:100], frames[100:]
    paths = [stamped(tmp_path / f"{i}.mp4", part, "10:00:00") for i, part in enumerate(parts)]
    source = JoinedRecording(tmp_path, paths, open_source)
    assert len(list(source.frames())) == 200
    assert source.warnings == ["1.mp4 only repeats 0.mp4; skipped"]
    assert clock_of(source, 7) == datetime(2025, 6, 1, 10, 0, 7, tzinfo=UTC)


def test_rounding_and_drift_do_not_add_up_on_the_clock(tmp_path):
    names = [f"20250601_1000{4 * number:02}.mp4" for number in range(6)]
    paths = [write_video(tmp_path / name, FRAMES[:50]) for name in names]
    source = JoinedRecording(tmp_path, paths, open_source)
    last = list(source.frames())[250]
    assert abs(clock_of(source, last.time) - datetime(2025, 6, 1, 10, 0, 20)).total_seconds() <= 2
