"""Clock times, from the input to the tables."""

import csv
import os
import time
from datetime import datetime, timedelta

import pytest

import whatmoved as wm
from tests.support.videos import scene, write_dav, write_video
from whatmoved.batch import scan_batch
from whatmoved.cli.results import print_result
from whatmoved.errors import InputError
from whatmoved.results.loading import read_activity
from whatmoved.video import VideoWriter, open_source

FRAMES = list(scene(6, moving=[(3, 5)]))
IN_UTC = {"creation_time": "2025-06-01T20:00:00Z"}


@pytest.fixture
def named(tmp_path):
    return write_video(tmp_path / "cam_2025-06-01_10-14-58.mp4", FRAMES)


def rows(result, name):
    with (result.folder / name).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_the_table_names_the_date_the_zone_and_their_source(tmp_path, named, capsys):
    print_result(wm.scan(named))
    assert "10:14:58 camera time, according to the file name" in capsys.readouterr().out
    path = write_video(tmp_path / "a.mp4", FRAMES, metadata=IN_UTC)
    print_result(wm.scan(path, timezone="America/New_York"))
    assert "2025-06-01 16:00:03 UTC-04:00" in capsys.readouterr().out


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot change a running process's zone")
def test_utc_is_shown_in_this_computer_s_zone(tmp_path):
    path = write_video(tmp_path / "a.mp4", FRAMES, metadata=IN_UTC)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "America/New_York")
            time.tzset()
            result = wm.scan(path, start="2025-06-01 16:00:02")
    finally:
        time.tzset()
    assert (result.started_at.isoformat(), result.start) == ("2025-06-01T16:00:00-04:00", 2)


def test_start_end_and_intervals_go_by_the_clock(tmp_path, named):
    span = {"start": "2025-06-01 10:14:59", "end": datetime(2025, 6, 1, 10, 15, 3)}
    result = wm.scan(named, lines="g=80,0,80,120", interval="15m", output=tmp_path / "out", **span)
    assert (result.start, result.end) == (1, pytest.approx(5))
    assert [row["start_clock"][11:19] for row in rows(result, "counts.csv")] == [
        "10:14:59",
        "10:15:00",
    ]
    assert next(wm.watch(named, **span)).time == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": "2025-06-01 11:00"}, "it ends at 2025-06-01 10:15:04 camera time"),
        ({"end": "2025-06-01"}, "it begins at 2025-06-01 10:14:58 camera time"),
        ({"start": "10:15:00"}, "a clock time needs its date"),
    ],
)
def test_a_span_that_misses_the_recording_is_explained(named, options, message):
    with pytest.raises(InputError, match=message):
        wm.scan(named, **options)


def test_a_clock_time_needs_a_clock(tmp_path):
    path = write_video(tmp_path / "01-04-2025_10-00-00.mp4", FRAMES)
    with pytest.raises(InputError, match="could be 2025-01-04 or 2025-04-01"):
        wm.scan(path, start="2025-04-01 10:00:02")
    assert "could be" in wm.scan(path).warnings[0]
    result = wm.scan(path, start="2025-04-01 10:00:02", started_at="2025-04-01 10:00")
    assert (result.start, result.clock_source, result.warnings) == (2, "setting", [])


@pytest.mark.parametrize("join", [False, True])
def test_a_batch_skips_what_lies_outside_the_span(tmp_path, join):
    for hour in 10, 11, 12:
        write_video(tmp_path / f"20250601_{hour}0000.mp4", FRAMES)
    settings = wm.Settings(start="2025-06-01 10:30", end="2025-06-01 11:30", join=join)
    (result,) = scan_batch([tmp_path], settings)
    assert [f"{result.clock.at(each.start + 0.3):%X}" for each in result.events] == ["11:00:03"]
    with pytest.raises(InputError, match="none of the 3 inputs"):
        list(scan_batch([tmp_path], wm.Settings(start="2025-06-02")))


@pytest.mark.parametrize("hours", [1, -1])
def test_a_change_of_clock_reaches_tables_spans_and_stored_results(tmp_path, hours):
    started, path = datetime(2025, 3, 30, 1, 59, 58), tmp_path / "a.dav"
    then = started + timedelta(hours=hours, seconds=2)
    parts = (FRAMES[:50], started), (FRAMES[50:], then)
    path.write_bytes(b"".join(write_dav(path, f, started=at).read_bytes() for f, at in parts))
    result = wm.scan(path, output=tmp_path / "out")
    began = datetime.fromisoformat(rows(result, "events.csv")[0]["start_clock"])
    assert (began - then).total_seconds() == pytest.approx(1, abs=0.3)
    stored = wm.load_result(result.folder)
    assert (stored.clock.at(stored.events[0].start), stored.clock_source) == (began, "stream")
    if hours > 0:
        assert wm.scan(path, start=then + timedelta(seconds=1)).start == pytest.approx(3, abs=0.05)


def test_a_pause_of_days_is_short_in_the_annotated_video(tmp_path):
    for day in 1, 3:
        write_video(tmp_path / f"in/2025060{day}_100000.mp4", FRAMES)
    settings = wm.Settings(join=True, video=True, report=True, output=tmp_path / "out")
    (result,) = scan_batch([tmp_path / "in"], settings)
    times = [frame.time for frame in open_source(result.folder / "annotated.mp4").frames()]
    assert times[149:152] == pytest.approx([5.96, 6.96, 7])
    ((at, cut),) = read_activity(result.folder)["cuts"]
    assert at - cut == pytest.approx(6.96)


def test_frames_that_are_weeks_apart_can_be_written(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", (160, 120), fps=1e-6) as writer:
        for number in range(4):
            writer.write(FRAMES[0], number * 1e6)
    times = [frame.time for frame in open_source(tmp_path / "a.mp4").frames()]
    assert times == pytest.approx([0, 21600, 43200, 64800], abs=0.01)
