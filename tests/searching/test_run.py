import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pytest import approx

import whatmoved as wm
from tests.support.scans import COUNTS, GATE, contents, run_command
from whatmoved.errors import InputError, SettingsError
from whatmoved.pipeline.relabelling import write_labels
from whatmoved.results.files import decode_image
from whatmoved.searching import listing

LINE = {"lines": "gate=160,0,160,240"}
LOW = {"zones": "low=100,140,220,240"}
SCALE = {"metres_per_pixel": 0.1}
EVENING, NIGHT = Path("out/cam_20250331_220000"), Path("out/cam_20250331_230000")
OLD = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.mark.parametrize(
    "question, expected",
    [
        ({}, "red blue white"),
        (LINE, "red blue white"),
        ({"lines": "top=160,0,160,100"}, "red"),
        (
            {"lines": "a=160,0,160,240@*230000.mp4", "directions": "a=x,y", "direction": "x"},
            "white",
        ),
        (LOW, "blue white"),
        ({"zones": "round=circle:160,50,30"}, "red"),
        (LINE | {"direction": "backward"}, "blue"),
        (LINE | {"directions": "gate=In,Out", "direction": "in"}, "red white"),
        ({"start": "2025-03-31 22:00:05.8", "end": "2025-03-31 22:30"}, "blue"),
        (LINE | {"start": "2025-03-31 22:00:04"}, "blue white"),
        ({"start": 5.8}, "blue"),
        ({"daily": "22:30-06:00"}, "white"),
        ({"daily": "23:30-22:30"}, "red blue"),
        ({"min_size": 50}, "blue"),
        (SCALE | {"max_size": "5m"}, "red white"),
        (LINE | {"min_speed": 100, "max_speed": "140 px/s"}, "white"),
        (LINE | SCALE | {"min_speed": "50km/h"}, "blue"),
        (SCALE | {"max_speed": "20 mph"}, "red"),
        (LOW | {"min_dwell": 0.9}, "white"),
        ({"min_dwell": "3.5s"}, "red"),
        ({"color": ["Blue", "white"]}, "blue white"),
        ({"colour": "green"}, ""),
        ({"change": "any"}, ""),
    ],
)
def test_each_question_finds_its_objects_in_the_order_of_time(scanned, question, expected):
    found = wm.search(scanned / "out", **question)
    assert [match.colours[0] for match in found] == expected.split()


def test_a_match_has_its_time_speed_and_whole_crop(scanned):
    (match,) = wm.search(scanned / "out", **LINE, direction="backward")
    assert (match.start, match.speed) == (approx(7.19, abs=0.05), approx(160, rel=0.03))
    assert f"{match.start_clock:%d %H:%M:%S}" == "31 22:00:07"
    blue = decode_image(match.crop)[..., 0] > 180
    assert blue.sum() == approx(60 * 50, rel=0.1)
    assert not (blue[[0, -1]].any() or blue[:, [0, -1]].any())


@pytest.mark.parametrize(
    "question, error, cause",
    [
        ({"direction": "forward"}, SettingsError, "needs a line"),
        (LINE | {"direction": "north"}, SettingsError, "none of forward, backward"),
        ({"lines": "far=900,0,900,9"}, SettingsError, "outside the 320×240"),
        ({"zones": "a=circle:1,2"}, SettingsError, "centre and a radius"),
        ({"min_speed": "50km/h"}, SettingsError, "needs a scale"),
        (SCALE | {"min_speed": "50"}, SettingsError, "needs its unit"),
        ({"min_size": 9, "max_size": 3}, SettingsError, "nothing could match"),
        ({"colour": "mauve"}, SettingsError, "'red'"),
        ({"daily": "late"}, SettingsError, "22:00-06:00"),
        ({"sensitivity": 0.9}, SettingsError, "takes a new scan"),
        ({"colur": "red"}, SettingsError, "did you mean"),
        ({"label": "person"}, InputError, "no labels"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(scanned, question, error, cause):
    with pytest.raises(error, match=cause):
        wm.search(scanned / "out", **question)


def test_spans_without_a_scan_are_named(archive):
    wm.scan("videos/cam_20250331_230000.mp4", output="out", start=2)
    found = wm.search("out", start="2025-03-31 21:00", end="2025-04-01 00:00")
    spans = [f"{gap.start_clock:%X} {gap.end_clock:%X}" for gap in found.unscanned]
    assert spans == [
        *("21:00:00 22:00:00", "22:00:09 23:00:00"),
        *("23:00:00 23:00:02", "23:00:05 00:00:00"),
    ]
    assert wm.search("out", daily="22:00:01-22:00:08").unscanned == []


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"start": "22:00", "end": "23:20"}, "a time of day needs its date"),
        ({"start": "2026-03-31 22:00"}, "no recording covers it"),
        ({"daily": "03:00-04:00"}, "no recording covers it"),
        ({"end": "2024-03-31 22:00"}, "no recording covers it"),
    ],
)
def test_a_question_beyond_every_recording_says_so(scanned, question, cause):
    found = wm.search(scanned / "out", **question)
    assert found == [] and any(cause in gap.cause for gap in found.unscanned)


@pytest.mark.parametrize("length", [0, 20_000, None])
def test_a_damaged_store_is_named_and_the_rest_is_searched(archive, capsys, length):
    store = EVENING / "tracks.sqlite"
    content = store.read_bytes()
    store.write_bytes(bytes(len(content)) if length is None else content[:length])
    ran = run_command(capsys, "search", "out")
    assert ran.status == 1 and "1 object in" in ran.out
    assert "tracks.sqlite" in ran.err and "scan its input again" in ran.err


def test_json_has_a_line_an_input_with_the_fields_of_a_scan(archive, capsys):
    before, zone = contents(Path("out")), ("--zone", "top=100,0,220,100", "--json")
    searched = list(map(json.loads, run_command(capsys, "search", "out", *zone).out.splitlines()))
    fresh = run_command(capsys, "scan", "videos", "-j1", *zone).out.splitlines()
    assert [len(each["matches"]) for each in searched] == [1, 0]
    for found, scan in zip(searched, map(json.loads, fresh), strict=True):
        del scan["source"], scan["folder"]
        assert {name: found[name] for name in scan} == scan
    assert contents(Path("out")) == before


@pytest.mark.parametrize("form", ["--json", "--metres-per-pixel=0.1", "--directions=gate=in,out"])
def test_processes_that_share_an_archive_print_the_same(scanned, capsys, monkeypatch, form):
    arguments = "search", scanned / "out", "--line", LINE["lines"], form
    alone = run_command(capsys, *arguments)
    monkeypatch.setattr(listing, "BYTES_A_PROCESS", 1)
    assert run_command(capsys, *arguments) == alone
    assert form == "--json" or re.search(r"gate +(in|forward) +2\b", alone.out)


def test_a_search_loads_no_decoder_or_compiler(scanned):
    code = (
        "import sys; from whatmoved.cli.app import run; status = run(sys.argv[1:]);"
        "sys.exit(status or ' '.join({'av', 'cv2', 'numba'} & set(sys.modules)) or 0)"
    )
    command = [
        sys.executable,
        "-c",
        code,
        "search",
        os.fspath(scanned / "out"),
        "--line",
        LINE["lines"],
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "3 objects in 0:00:14.0 of 2 inputs" in done.stdout


def test_results_of_the_first_release_are_searched(tmp_path):
    old = shutil.copytree(OLD, tmp_path / "old")
    stored = wm.load_result(old / "results" / "street")
    found = wm.search(old / "results", lines=GATE, videos=old, output=tmp_path / "answer")
    assert found.counts == COUNTS
    assert [each.start for each in found] == approx([c.time for c in stored.crossings], abs=0.002)
    assert len(list(tmp_path.glob("answer/crops/*.jpg"))) == 2
    with pytest.raises(InputError, match="no colours"):
        wm.search(old, colour="yellow")


def test_labels_that_are_written_afterwards_reach_tables_and_searches(archive, capsys):
    wm.scan("videos/cam_20250331_220000.mp4", output="out", **LINE, clips=True, report=True)
    names = contents(EVENING).keys()
    red, blue = (match.track for match in wm.search(EVENING))
    write_labels(EVENING, {red: "person", blue: "car"})
    result = wm.load_result(EVENING)
    assert [each.label for each in (*result.tracks, *result.crossings)] == ["person", "car"] * 2
    assert [(n.label, n.forward, n.backward) for n in result.label_counts] == [
        ("car", 0, 1),
        ("person", 1, 0),
    ]
    assert contents(EVENING).keys() == names | {"label_counts.csv", "label_counts.jsonl"}
    ran = run_command(capsys, "search", EVENING, "--label", "Car")
    assert "1 object in" in ran.out and "car, blue, crossed gate backward" in ran.out


def test_an_answer_does_not_read_from_newer_results(archive):
    (match,) = wm.search(NIGHT)
    wm.scan("videos/cam_20250331_230000.mp4", output="out", sensitivity=0.6)
    with pytest.raises(InputError, match="search them again"):
        _ = match.crop
