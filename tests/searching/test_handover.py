import csv
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.activity.test_changes import errand
from tests.support.scans import contents, run_command
from tests.support.scenes import film
from tests.support.videos import write_video
from whatmoved.errors import OutputError
from whatmoved.video import open_source

GATE = "gate=160,0,160,240"


def table(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def colours_in(path):
    """Those of the boxes that pass the middle of a video, in order."""
    boxes, seen = {"red": (40, 40, 200), "blue": (200, 70, 30), "white": (245, 245, 245)}, []
    with open_source(path) as video:
        for frame in video.decode():
            middle = frame.picture.array()[:210, 160].astype(int)
            for name, colour in boxes.items():
                if (np.abs(middle - colour).max(axis=1) < 25).sum() > 20 and name not in seen:
                    seen.append(name)
    return seen


@pytest.mark.parametrize("overlay", [False, True])
def test_the_folder_holds_a_gallery_a_clip_of_each_and_one_digest(archive, overlay):
    name = "=<script>é"
    padding = {"before": 0.5, "after": 0.5, "overlay": overlay}
    wm.search(
        "out", lines={name: (150, 0, 150, 240)}, output="x", clips=True, digest=True, **padding
    )
    folder = Path("x").rename("sent")
    rows = table(folder / "matches.csv")
    assert [(row["line"], row["colours"]) for row in rows] == [
        (f"'{name}", colour) for colour in ("red", "blue", "white")
    ]
    assert [colours_in(folder / row["clip"]) for row in rows] == [["red"], ["blue"], ["white"]]
    assert colours_in(folder / "digest.mp4") == ["red", "blue", "white"]
    page = (folder / "report.html").read_text("utf-8")
    links = {unquote(each) for each in re.findall(r'(?:href|src)="(.*?)"', page)}
    assert links == contents(folder).keys() - {"report.html", ".whatmoved-search"}
    assert "<script" not in page and "Not scanned: 2025-03-31 22:00:09" in page
    assert table(folder / "unscanned.csv")[0]["end_clock"] == "2025-03-31T23:00:00.000"


def test_a_thing_that_was_left_is_found_where_it_lies_and_shown(tmp_path):
    frames = film(lambda t: errand(t, leaves=True), 20, fps=10)
    result = wm.scan(write_video(tmp_path / "a.mp4", frames, fps=10), output=tmp_path / "out")
    assert wm.search(result, change="removed") == []
    assert wm.search(result, change="left", zones="beside=20,80,100,160") == []
    (match,) = wm.search(result, change="left", zones="at=140,125,180,160", output=tmp_path / "x")
    assert (match.change, match.start) == ("left", pytest.approx(6.3, abs=0.8))
    after, before = (cv2.imread(str(path)) for path in sorted(tmp_path.glob("x/changes/*")))
    assert after[135:145, 155:167].mean() < 40 < 80 < before[135:145, 155:167].mean()
    assert (tmp_path / "x" / "report.html").read_text().count('src="changes/') == 2


def test_without_the_videos_all_but_the_clips_is_written(scanned, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video = Path(shutil.copy(next(scanned.glob("videos/*230000.mp4")), "night.mp4"))
    wm.scan(video, output="out")
    Path("elsewhere").mkdir()
    video.rename("elsewhere/renamed.mp4")
    assert run_command(capsys, "search", "out", "-o", "x").status == 0
    ran = run_command(capsys, "search", "out", "--clips", "--digest", "-o", "x")
    assert ran.status == 1 and ran.err.count("--videos") == 1
    assert (
        Path("x/crops/0001.jpg").exists() and "cannot be found" in Path("x/report.html").read_text()
    )
    ran = run_command(
        capsys, "search", "out", "--clips", "--video", "-o", "x", "--videos", "elsewhere"
    )
    assert ran.status == 0 and len(list(Path("x").glob("*/*.mp4"))) == 2


def test_a_new_answer_replaces_the_last_and_nothing_else(archive):
    wm.search("out", lines=GATE, clips=True, output="x")
    Path("x/clips/notes.txt").write_text("mine")
    wm.search("out", colour="red", output="x")
    names = [name for name in contents(Path("x")) if "/" in name or "crossings" in name]
    assert sorted(names) == ["clips/notes.txt", "crops/0001.jpg"]


@pytest.mark.parametrize("output", ["out", "out/cam_20250331_220000", "mine"])
def test_other_files_are_never_replaced(archive, output):
    Path("mine").mkdir()
    Path("mine/matches.csv").write_text("my own")
    before = contents(Path())
    with pytest.raises(OutputError, match="choose another"):
        wm.search("out", output=output)
    assert contents(Path()) == before
