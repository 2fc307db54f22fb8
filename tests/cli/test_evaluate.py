import json

import cv2
import numpy as np
import pandas as pd
import pytest

import whatmoved as wm
from tests.support.datasets import masks, write_cdnet
from whatmoved.cli.app import run
from whatmoved.evaluation.sheet import LEGEND


def command(*arguments):
    return run([str(argument) for argument in arguments])


def test_scores_as_a_table_csv_and_json(tmp_path, capsys):
    write_cdnet(tmp_path / "set/=café")
    write_cdnet(tmp_path / "set/wrong", masks()[::-1])
    methods = "--method", "gmm,single", "--method", "knn"
    assert command("evaluate", tmp_path / "set", *methods, "-o", tmp_path / "scores.csv") == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert lines[2][:2] == ["=café", "gmm"] and lines[2][lines[0].index("F")] == "1.000"
    table = pd.read_csv(tmp_path / "scores.csv")
    gmm = table[table.method == "gmm"]
    assert len(table) == 9 and gmm.sequence.tolist() == ["'=café", "wrong", "mean"]
    assert gmm.f.tolist() == [1, 0, 0.5] and gmm.targets.tolist() == [7, 7, 14]

    command("evaluate", tmp_path / "set", *methods, "--json", "-o", tmp_path / "scores.json")
    printed = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert printed == json.loads((tmp_path / "scores.json").read_text())
    assert printed["means"][0]["f"] == 0.5


def test_one_bad_sequence_costs_only_itself(tmp_path, capsys):
    (write_cdnet(tmp_path / "bad") / "groundtruth/gt000003.png").write_bytes(b"")
    write_cdnet(tmp_path / "good")
    assert command("evaluate", tmp_path, "--method", "gmm", "--json") == 1
    out, err = capsys.readouterr()
    assert [score["sequence"] for score in json.loads(out)["scores"]] == ["good"]
    assert "gt000003.png" in err


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("evaluate nowhere", 1, "no such file"),
        ("evaluate . --method mog", 2, "unknown method 'mog'"),
        ("evaluate . -o scores.xlsx", 2, ".csv or .json"),
        ("evaluate . --method gmm --model components=0", 2, "components must be"),
        ("evaluate . --masks nowhere", 1, "no such file"),
        ("compare . --frames 9 --method gmm", 1, "only 8 frames"),
        ("compare . --frames 0", 2, "numbered from 1"),
        ("compare . --frames first", 2, "frame numbers"),
        ("compare . -o input/in000001.png", 2, "over or into"),
    ],
)
def test_mistakes_get_one_line(arguments, status, message, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(write_cdnet(tmp_path))
    assert command(*arguments.split()) == status
    assert message in capsys.readouterr().err.splitlines()[-1]


def test_compare_colours_the_errors(tmp_path, capsys):
    truth = masks()
    truth[3] = np.roll(truth[3], 4, axis=1)
    truth[3, :4] = 170
    picture = tmp_path / "side by side.png"
    options = "--method", "gmm,single", "--frames", "4", "--width", 192, "-o", picture
    assert command("compare", write_cdnet(tmp_path / "s", truth), *options) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()[2:]]
    assert [row[0] for row in rows] == ["gmm", "single"] and float(rows[0][1]) > 0
    panel = cv2.imread(str(picture))[24 : 24 + 144, 4 + 2 * 196 :][:, :192]
    areas = {name: (panel == colour).all(axis=2).sum() / 9 for name, colour in LEGEND.items()}
    assert areas == {"found": 96, "false": 48, "missed": 48, "not scored": 256}


def test_compare_needs_no_truth(tmp_path):
    (write_cdnet(tmp_path) / "input").rename(tmp_path / "clip")
    result = wm.compare(tmp_path / "clip", width=128)
    assert list(result.fps) == ["auto", "single", "gmm", "adaptive", "morph", "contour", "mog2"]
    assert result.picture.shape == (4 * (96 + 24) + 4, 8 * 132 + 4, 3)
    gmm = result.picture[24:120, 4 + 3 * 132 :][:, :128]
    assert np.array_equal(gmm[::2, ::2, 0], masks()[1])
