import csv
import shutil

import pytest

import whatmoved as wm
from tests.support.pages import chromium
from tests.support.programs import require
from tests.support.scans import GATE, run_command


@pytest.fixture(autouse=True)
def inputs(street, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.mp4", "b.mp4"):
        shutil.copy(street, name)


def batch(capsys, *names):
    options = ("-o", "out", "--line", GATE, "--report", "--jobs", "1")
    return run_command(capsys, "scan", *names, *options).status


def rows(tmp_path):
    with (tmp_path / "out/summary.csv").open() as file:
        return {row["source"]: row for row in csv.DictReader(file)}


def shown(path):
    faults = []
    with chromium(require("chromium")) as browser:
        page = browser.new_page()
        page.on("pageerror", faults.append)
        texts = []
        for place in ("#2", "#1", ""):
            page.goto("about:blank")
            page.goto(path.as_uri() + place)
            texts.append(page.inner_text("main"))
    assert not faults
    return texts[-1]


def test_they_follow_inputs_that_are_scanned_again_alone(street, tmp_path, capsys):
    assert batch(capsys, "a.mp4", "b.mp4", "c.mp4") == 1
    wm.scan("a.mp4", output="out", end=3, lines="door=70,0,70,120")
    table = rows(tmp_path)
    assert [table["a.mp4"][key] for key in ("events", "door forward")] == ["1", "1"]
    assert (table["b.mp4"]["gate forward"], table["a.mp4"]["gate forward"]) == ("2", "")
    assert "no such file" in table["c.mp4"]["error"]
    shutil.copy(street, "c.mp4")
    assert batch(capsys, "c.mp4") == 0
    assert [row["error"] for row in rows(tmp_path).values()] == ["", "", ""]
    text = shown(tmp_path / "out/report.html")
    assert "3 inputs" in text and "5\nevents" in text and "4 fwd 0 back\ngate" in text


def test_they_name_the_failures_when_every_input_fails(tmp_path, capsys):
    batch(capsys, "a.mp4", "b.mp4")
    for name in ("a.mp4", "b.mp4"):
        (tmp_path / name).write_text("no video")
    assert batch(capsys, "a.mp4", "b.mp4") == 1
    assert all("earlier scan" in row["error"] for row in rows(tmp_path).values())
    assert "b.mp4: not a video" in shown(tmp_path / "out/report.html")


def test_a_table_with_no_list_beside_it_is_kept_true_too(tmp_path, capsys):
    batch(capsys, "a.mp4", "b.mp4")
    shutil.rmtree("out/.whatmoved")
    wm.scan("b.mp4", output="out", end=3)
    assert [row["events"] for row in rows(tmp_path).values()] == ["2", "1"]
