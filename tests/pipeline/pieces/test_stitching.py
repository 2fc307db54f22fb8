"""A scan in pieces finds and writes what a scan in one piece does."""

import csv
import json
from datetime import datetime, timedelta

import numpy as np
import pytest

import whatmoved as wm
from tests.support.nights import (
    FPS,
    SHAPES,
    film,
    findings,
    like,
    pictures,
    porter,
    traffic,
    walker,
)
from tests.support.toys import BLUE, RED, Scripted, block
from tests.support.toys import film as film_blocks
from tests.support.videos import write_video
from whatmoved.batch import scan_batch
from whatmoved.results.files import decode_image
from whatmoved.results.lookup import read_crop


def both(path, length=60, **options):
    options = SHAPES | {"jobs": 1} | options
    return (wm.scan(path, piece_length=each, **options) for each in ("inf", length))


def frame_offsets(result):
    """By how many frames each event's best one lags the clock."""
    return [round(each.best_time * FPS) - each.best_index for each in result.events]


def table(result, name):
    return list(csv.DictReader((result.folder / f"{name}.csv").read_text().splitlines()))


@pytest.mark.parametrize("seed", range(2))
def test_seeded_traffic(tmp_path, seed):
    whole, cut = both(film(tmp_path / "night.mp4", 240, traffic(240, seed)))
    assert len(whole.crossings) > 12
    assert findings(cut) == like(whole)


def test_an_object_that_rests_through_a_warm_up_keeps_its_track(tmp_path):
    whole, cut = both(film(tmp_path / "night.mp4", 120, [walker(0, 15, rest=65)]))
    assert [round(visit.dwell) for visit in cut.visits] == [67]
    assert findings(cut) == like(whole)


def test_an_object_may_rest_where_its_like_rested_through_a_warm_up(tmp_path):
    actors = [walker(0, 18, rest=45), walker(0, 87, rest=20)]
    whole, cut = both(film(tmp_path / "night.mp4", 120, actors))
    assert cut.track_count == 2
    assert findings(cut) == like(whole)


def test_a_piece_may_run_on_past_all_of_the_next(tmp_path):
    actors = [walker(0, 5, rest=80), walker(1, 60), walker(2, 105)]
    whole, cut = both(film(tmp_path / "night.mp4", 120, actors), length=20)
    assert cut.track_count == 3
    assert findings(cut) == like(whole)


@pytest.mark.parametrize("at", [29, 56, 57.5, 62])
def test_a_thing_left_near_a_seam_is_reported_once(tmp_path, at):
    path = film(tmp_path / "night.mp4", 120, [porter(at)])
    cut = wm.scan(path, piece_length=60, jobs=1)
    [change] = cut.changes
    assert (change.kind, change.track) == ("left", cut.tracks[0].id)
    assert change.time == pytest.approx(at, abs=1.5)
    assert change.after.shape == change.before.shape


def test_every_output_is_that_of_one_piece(tmp_path):
    def flicker(frame, time):
        if time % 25 > 24.5:
            frame[2:12, 140:150] = 255

    path = film(tmp_path / "night.mp4", 180, [*traffic(180, 5), flicker])
    whole, cut = (
        wm.scan(path, piece_length=n, output=tmp_path / n, report=True, clips=True, **SHAPES)
        for n in ("inf", "60")
    )
    names = [{file.relative_to(r.folder) for file in r.folder.rglob("*")} for r in (whole, cut)]
    assert names[0] == names[1]
    assert cut.set_aside == whole.set_aside != {}
    for name, columns in {
        "set_aside": ("id", "start", "end", "reason"),
        "tracks": ("id", "colours"),
        "crossings": ("line", "direction", "track"),
    }.items():
        rows = [sorted([row[c] for c in columns] for row in table(r, name)) for r in (whole, cut)]
        assert rows[0] == rows[1], name
    seen = [
        [(row["frame"], row["time"], row["id"]) for row in table(r, "objects")]
        for r in (whole, cut)
    ]
    assert len(set(seen[1])) == len(seen[1])
    assert len(set(seen[0]) ^ set(seen[1])) < len(seen[0]) / 100
    frames = [int(row["frame"]) for row in table(cut, "objects")]
    assert frames == sorted(frames)
    assert len((cut.folder / "mot.txt").read_text().splitlines()) == len(frames)
    assert all(read_crop(cut.folder, track.id) for track in cut.tracks)
    levels = [json.loads((r.folder / "activity.json").read_text()) for r in (whole, cut)]
    assert np.not_equal(*(each.pop("objects") for each in levels)).mean() < 0.02
    assert levels[1] == levels[0] | {"hottest": pytest.approx(levels[0]["hottest"], rel=0.02)}
    for name in "heat", "paths", "background":
        one, other = (decode_image((r.folder / f"{name}.jpg").read_bytes()) for r in (whole, cut))
        assert np.abs(one.astype(int) - other).mean() < 1.5, name
    assert findings(wm.load_result(cut.folder)) == like(wm.load_result(whole.folder))


@pytest.mark.parametrize("name", ["night.mkv", "night.ts"])
def test_frame_numbers_and_gaps_in_files_without_a_full_index(tmp_path, name):
    kept = [index for index in range(180 * FPS) if index % 7 and not 400 < index < 420]
    frames = list(pictures(180, [walker(0, start) for start in range(8, 170, 17)]))
    path = write_video(
        tmp_path / name, [frames[i] for i in kept], fps=FPS, times=[i / FPS for i in kept], gop=10
    )
    whole, cut = both(path)
    assert whole.unscanned
    assert findings(cut) == like(whole)
    assert [e.best_index for e in cut.events] == [e.best_index for e in whole.events]


def test_a_joined_night_with_a_pause_and_a_broken_file(tmp_path):
    actors = [walker(start % 3, start) for start in range(7, 400, 10)]
    for start in 0, 40, 80, 240, 280, 320:
        name = f"{datetime(2025, 3, 31, 22) + timedelta(seconds=start):%Y%m%d_%H%M%S}.mp4"
        film(tmp_path / name, 40, actors, start)
    (tmp_path / "20250331_220300.mp4").write_bytes(b"no video")
    (whole, lost), (cut, also_lost) = (
        scan_batch([tmp_path], wm.Settings.checked(join=True, piece_length=n, jobs=1, **SHAPES))
        for n in ("inf", 60)
    )
    assert whole.frames == 240 * FPS
    assert also_lost == lost
    assert findings(cut) == like(whole)
    assert frame_offsets(cut) == frame_offsets(whole)


def test_a_span_and_a_fast_scan(tmp_path):
    path = film(tmp_path / "night.mp4", 240, [walker(0, start) for start in (5, 50, 78, 170, 220)])
    whole, cut = both(path, start=20, end=200, fast=True)
    assert cut.counts == {"gate": {"forward": 3, "backward": 0}}
    assert findings(cut) == like(whole)


def test_labels_carry_across_a_seam(tmp_path):
    blocks = [block(RED, 1, 4), block(BLUE, 25, 35, size=(60, 34)), block(RED, 45, 48)]
    path = film_blocks(tmp_path / "street.mp4", 60, blocks)
    whole, cut = (wm.scan(path, labels=Scripted(), piece_length=n) for n in ("inf", 30))
    assert [track.label for track in cut.tracks] == [track.label for track in whole.tracks]
    assert len({track.label for track in cut.tracks}) == 2


@pytest.mark.parametrize(("span", "visit"), [((37, 103), (74.5, 87.1)), ((0, 140), (92.1, 120.2))])
def test_who_enters_during_a_warm_up_does_not_hide_the_next_to_stand_there(data, span, visit):
    path = data / "clips/one-by-one-person-detection.mp4"
    result = wm.scan(path, start=span[0], end=span[1], piece_length=33, jobs=1)
    assert pytest.approx(visit, abs=0.5) in [(event.start, event.end) for event in result.events]
