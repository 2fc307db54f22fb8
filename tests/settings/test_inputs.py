import json
import re
import shutil

import pytest

import whatmoved as wm
from tests.support.videos import scene, write_video
from whatmoved.cli.app import run
from whatmoved.errors import SettingsError
from whatmoved.settings.inputs import matches

FILE = """\
lines = ["all=9,0,9,99", "gate=1,0,1,99"]

[[inputs]]
match = "porch"

[[inputs.lines]]
name = "gate"
start = [80, 0]
end = [80, 120]

[[inputs]]
match = "wide*.mp4"
zones = ["far=900,0,999,99"]
"""


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        *[(each, True) for each in ("cam [1].mp4", "porch", "porch/", "./day/*.mp4", r"porch\d?y")],
        *[(each, False) for each in ("cam 1.mp4", "orch", "porch/*.mp4", "cam", "day/porch")],
    ],
)
def test_a_pattern_names_a_file_or_a_folder_above_it(pattern, expected):
    assert matches(pattern, "/videos/porch/day/cam [1].mp4") == expected


@pytest.mark.parametrize(
    "options",
    [
        ["-c", "yard.toml"],
        ["--line", "all=9,0,9,99", "--line", "gate=80,0,80,120@porch", "--zone=900,0,999,99@wide"],
    ],
)
def test_an_input_has_its_own_shapes_and_the_shared_ones(options, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "porch").mkdir()
    (tmp_path / "yard.toml").write_text(FILE)
    video = write_video(tmp_path / "porch" / "a.mp4", scene(3, moving=[(1, 2)], fps=15), fps=15)
    assert run(["scan", "porch", "--json", *options]) == 0
    printed = capsys.readouterr()
    counts = json.loads(printed.out)["counts"]
    assert (list(counts), counts["gate"]["forward"]) == (["all", "gate"], 1)
    assert "no input matches the shapes for 'wide" in printed.err
    assert wm.scan(video, "yard.toml").counts == counts


def test_a_batch_prints_lines_that_only_some_inputs_have(street, tmp_path, capsys):
    videos = [str(shutil.copy(street, tmp_path / name)) for name in ("a.mp4", "b.mp4")]
    assert run(["scan", *videos, "--line", "gate=80,0,80,120@b.mp4", "-j", "1"]) == 0
    assert re.search(r"gate backward\n(?s:.*)Total .* 2 +0\n", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ([{"match": "a"}, {"match": "a"}], "2 tables match 'a'"),
        ([{"match": "/"}], "should name a file"),
        ([{"match": "a", "hold": 5}], "unknown setting 'hold'"),
    ],
)
def test_a_wrong_table_is_named(tables, cause):
    with pytest.raises(SettingsError, match=cause):
        wm.Settings(inputs=tables)
