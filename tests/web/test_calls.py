import csv
import io
import json
import shutil
from base64 import b64decode
from pathlib import Path

import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.pages import GATE, camera, pausing_scans, serving
from tests.support.streams import until
from tests.support.videos import write_images, write_video
from whatmoved.cli.app import run
from whatmoved.errors import InputError
from whatmoved.video import open_source

TWO_FORWARD = [["gate", {"forward": 2, "backward": 0}]]


def decode(content):
    content = b64decode(content.partition(",")[2]) if isinstance(content, str) else content
    return cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)


def stretch(site, start, length, **settings):
    site.edit(**settings)
    body = {"start": start, "length": length}
    lines = site.fetch("api/inputs/0/stretch", "POST", body).body.splitlines()
    return [json.loads(line) for line in lines]


def download(site, path):
    return site.fetch(site.ask(path, "POST")["url"])


def test_a_stretch_shows_what_the_settings_do(clip, passes):
    with serving(clip) as site:
        found = stretch(site, 4.5, 1)
        assert 4.5 <= found[0]["time"] < found[-1]["time"] < 5.5
        x1, y1, x2, y2 = found[-1]["objects"][0]["box"]
        assert decode(found[-1]["picture"])[y1:y2, x1:x2, 2].mean() > 180  # The ground has 110.
        mask = decode(found[-1]["mask"])
        assert mask[y1:y2, x1:x2].mean() > 160 > 20 > mask.mean()
        assert cv2.absdiff(decode(found[0]["background"]), passes[0]).mean() < 6
        assert not any(each["objects"] for each in stretch(site, 4.5, 1, min_size=100))
        assert "no frames from 0:01:00" in stretch(site, 60, 1)[-1]["error"]


def test_a_scan_agrees_with_the_library_and_writes_nothing_here(clip, here):
    expected = wm.scan(clip, lines=[GATE])
    with serving(clip, output=None, video=True) as site:
        state = site.scan(lines=[GATE])
        assert (state["state"], state["progress"], state["counts"]) == ("done", 1, TWO_FORWARD)
        [part] = site.ask("review")["parts"]
        assert [each["start"] for each in part["events"]] == [e.start for e in expected.events]
        [track] = site.ask("inputs/0/tracks?start=4.5&end=5")
        assert track["times"][0] <= 4.5 <= track["times"][1] < 5 <= track["times"][-1] < 5.2
        assert decode(site.fetch("api/inputs/0/events/2/thumbnail").body).shape == (120, 160, 3)
        assert not site.ask("review")["stale"]
        site.edit(sensitivity=0.9)
        assert site.ask("review")["stale"]
    assert not any(here.iterdir())
    assert list(clip.parent.iterdir()) == [clip]


def test_events_come_during_a_scan_and_outlast_cancelling(clip, monkeypatch):
    with serving(clip, lines=[GATE]) as site, pausing_scans(monkeypatch, 4) as go_on:
        site.ask("scan", "POST")
        state = until(lambda: (state := site.ask("scan"))["events"] and state)
        assert state["state"] == "running"
        assert 0.4 < state["progress"] < 0.7
        assert state["counts"][0][1]["forward"] == 1
        assert site.ask("scan?serial=1&after=1")["events"] == []
        assert until(lambda: site.ask("inputs/0/tracks?start=0&end=3"))
        assert decode(site.fetch("api/inputs/0/events/1/thumbnail").body) is not None
        assert "running already" in site.refusal("scan", "POST")
        site.ask("scan", "DELETE")
        go_on.set()
        assert site.scan_ended()["state"] == "cancelled"
        review = site.ask("review")
        assert len(review["parts"][0]["events"]) == 1
        assert "scanned only up to 0:00:04" in review["warnings"][0]
        assert len(download(site, "tables/crossings").body.splitlines()) == 2


def test_a_folder_is_reviewed_as_one_and_a_bad_file_costs_only_itself(clip, passes, tmp_path):
    folder = tmp_path / "day"
    write_images(folder / "frames", passes)
    shutil.copy(clip, folder / "=1+1.mp4")
    (folder / "broken.mp4").write_bytes(b"no video")
    with serving(folder, fps=15) as site:
        assert site.ask("session")["inputs"] == ["=1+1.mp4", "broken.mp4", "frames"]
        assert "broken.mp4" in site.refusal("inputs/1")
        state = site.scan(lines=[GATE])
        assert (state["state"], state["finished"]) == ("done", 2)
        assert "broken.mp4" in state["problems"][0]
        review = site.ask("review")
        assert review["counts"][0][1]["forward"] == 4
        assert "1 of the 3 inputs have no results" in review["warnings"]
        rows = csv.DictReader(io.StringIO(download(site, "tables/events").text))
        assert [row["source"] for row in rows] == ["'=1+1.mp4"] * 2 + ["frames"] * 2


def test_results_open_from_anywhere_and_stay_untouched(clip, tmp_path):
    result = wm.scan(clip, lines=[GATE], output=tmp_path / "out")
    before = {path: path.read_bytes() for path in result.folder.iterdir()}
    for folder in (result.folder, tmp_path / "out"):
        with serving(folder) as site:
            state = site.ask("state")
            assert site.ask("session")["first_view"] == "review"
            assert [shape["name"] for shape in state["settings"]["shapes"]] == ["gate"]
            assert clip.name in state["file"]["command"]
            assert site.ask("review")["counts"] == TWO_FORWARD
            assert download(site, "tables/events").body == before[result.folder / "events.csv"]
    with serving(result.folder) as site:
        Path("clip.mp4").write_bytes(download(site, "inputs/0/events/2/clip").body)
        with open_source("clip.mp4") as cut:
            assert 4.5 < cut.duration < 6.5
        assert site.scan(lines=[])["counts"] == []
    assert {path: path.read_bytes() for path in result.folder.iterdir()} == before


def test_results_without_their_video_or_with_damage_say_so(clip, tmp_path):
    videos = [shutil.copy(clip, tmp_path / name) for name in ("a.mp4", "b.mp4")]
    gone, damaged = (wm.scan(each, output=tmp_path / "out", report=True) for each in videos)
    videos[0].unlink()
    (damaged.folder / "summary.json").write_text("{")
    with serving(tmp_path / "out") as site:
        review = site.ask("review")
        assert len(review["parts"]) == 1
        assert "summary.json is damaged" in review["warnings"][0]
        assert "no longer at" in site.refusal("inputs/0/playback")
        assert site.fetch("api/inputs/0/events/1/thumbnail").status == 200
        (gone.folder / "events.csv").unlink()
        (gone.folder / "events.csv").symlink_to(clip)
        assert "holds no events.csv" in site.refusal("tables/events", "POST")


def test_a_scan_with_only_a_new_line_decodes_nothing(clip, monkeypatch):
    with serving(clip) as site:
        site.scan()
        monkeypatch.setattr("whatmoved.pipeline.job.Analysis", None)
        state = site.scan(lines=[GATE])
    assert (state["counts"], state["found"]) == ([["gate", {"forward": 2, "backward": 0}]], 2)


def test_output_keeps_results_for_the_next_time(clip):
    with serving(clip, output=Path("kept")) as site:
        site.scan(lines=[GATE])
    assert Path("kept/yard/report.html").is_file()
    with serving(clip, output=Path("kept")) as site:
        assert site.ask("review")["counts"] == TWO_FORWARD


def test_a_playable_file_is_served_in_ranges(clip):
    with serving(clip) as site:
        part = site.fetch(site.ask("inputs/0/playback?time=3")["url"], Range="bytes=10-19")
        assert (part.status, part.body) == (206, clip.read_bytes()[10:20])
        assert site.ask("inputs/0/playback?time=999&encode=true")["last"]


def test_a_stream_with_no_stated_length_plays_to_its_end(passes, tmp_path):
    with serving(write_video(tmp_path / "raw.h264", passes, fps=15), fps=15) as site:
        assert site.ask("inputs/0")["duration"] == pytest.approx(7, abs=0.1)
        pieces = [site.ask("inputs/0/playback?time=0")]
        while not pieces[-1]["last"] and len(pieces) < 9:
            pieces.append(site.ask(f"inputs/0/playback?time={pieces[-1]['end']}"))
        assert pieces[-1]["last"]
        assert pieces[-1]["end"] == pytest.approx(7, abs=0.1)


def test_a_lone_input_that_cannot_be_read_fails_at_once():
    with pytest.raises(InputError, match=r"missing\.mp4"), serving("missing.mp4"):
        pass


def test_a_camera_is_counted_and_its_password_never_shown(passes, here):
    config = here / "cameras.toml"
    with camera(passes[:45]) as (place, on):
        url = f"http://admin:hunter2@{place}/video?pwd=hunter2"
        config.write_text(f'webhook = "{url}"\n[[cameras]]\nname = "porch"\nurl = "{url}"\n')
        with serving(url, config=config) as site:
            seen = [site.ask("session"), site.edit(lines=[GATE])]
            until(lambda: (counts := site.ask("live")["counts"]) and counts[0][1]["forward"])
            until(lambda: "background" in site.ask("live?inside=true")["preview"])
            on.clear()
            seen.append(until(lambda: site.ask("live")["problem"]))
            assert "lost" in seen[-1]
            on.set()
            until(lambda: not site.ask("live")["problem"])
        with serving("porch", config=config) as site:
            seen += [site.ask("session"), site.edit(lines=[GATE]), site.save()]
    assert seen[-1]["file"]["command"].startswith("whatmoved watch porch --config")
    assert "hunter2" not in json.dumps(seen)
    assert config.read_text().count(url) == 2
    assert "[[cameras.lines]]" in config.read_text()


def test_a_scan_of_one_file_brings_the_batchs_report_up_to_date(clip, here):
    videos = [shutil.copy(clip, here / name) for name in ("a.mp4", "b.mp4")]
    assert run(["scan", *map(str, videos), "-o", "out", "--report", "-j", "1"]) == 0
    with serving(*videos, output=Path("out")) as site:
        site.edit(lines=[GATE | {"name": "turnstile"}])
        site.ask("scan", "POST", {"inputs": [1]})
        assert site.scan_ended()["state"] == "done"
    for name in ("summary.csv", "report.html", "b/report.html"):
        assert "turnstile" in Path("out", name).read_text("utf-8")
    assert "a.mp4" in Path("out/summary.csv").read_text()


def test_a_cancelled_scan_is_there_the_next_time(clip, monkeypatch):
    with serving(clip, output=Path("out")) as site, pausing_scans(monkeypatch, 4) as go_on:
        site.ask("scan", "POST")
        until(lambda: site.ask("scan")["events"])
        site.ask("scan", "DELETE")
        go_on.set()
        site.scan_ended()
    for opening in serving(clip, output=Path("out")), serving("out"):
        with opening as site:
            review = site.ask("review")
            assert len(review["parts"][0]["events"]) == 1
            assert review["parts"][0]["length"] == pytest.approx(7)
            assert "scanned only up to" in review["warnings"][0]
            assert site.ask("inputs/0/playback?time=6")["url"]


def test_results_with_shapes_of_their_own_open_with_them(clip, here):
    videos = [str(shutil.copy(clip, here / name)) for name in ("a.mp4", "b.mp4")]
    options = ["--line", "both=9,0,9,99", "--line", "own=80,0,80,120@b.mp4", "--end", "1"]
    assert run(["scan", *videos, "-o", "out", "-j", "1", *options]) == 0
    with serving("out") as site:
        shapes = site.ask("state")["settings"]["shapes"]
        assert [(s["name"], s["owner"]) for s in shapes] == [("both", ""), ("own", "b.mp4")]
        assert not site.ask("review")["stale"]


@pytest.mark.parametrize(
    ("names", "owners"),
    [
        (["a.mp4", "b.mp4"], ["a.mp4", ""]),
        (["a.mp4", "b/a.mp4"], ["day/a.mp4", ""]),
        (["20250601_10.mp4", "20250601_11.mp4"], ["", "20250601_10.mp4"]),
        (["a1-0900.mp4", "a1-1000.mp4", "a2-0900.mp4"], ["a1-*.mp4", "a1-0900.mp4", ""]),
        (["a/x.mp4", "a/y.mp4", "b/y.mp4"], ["x.mp4", "a", ""]),
    ],
)
def test_a_shape_goes_first_to_the_files_of_one_camera(names, owners, clip, tmp_path):
    for path in (tmp_path / "day" / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clip, path)
    with serving(tmp_path / "day") as site:
        assert [each["match"] for each in site.ask("inputs/0")["owners"]] == owners
