"""The page's searches give what the library's do."""

import csv
import io
import shutil
import zipfile
from pathlib import Path

import pytest

import whatmoved as wm
from tests.support.pages import pausing_scans, serving
from tests.support.streams import until
from tests.support.videos import write_video
from whatmoved.results.files import decode_image

FORMAT1 = Path(__file__).parents[1] / "fixtures/format1"
LINE = {"id": "s", "kind": "line", "name": "line", "points": [[80, 0], [80, 120]]}


def search(site, shape=LINE, path="search", **values):
    return site.ask(path, "POST", {"shape": shape, "input": 0, **values})


def rows(answer):
    return [(each["input"], *row[:3]) for each in answer["inputs"] for row in each["matches"]]


@pytest.fixture
def archive(passes, here):
    """Two recordings of one camera, and one of another."""
    for gop, name in enumerate(("gate-20250601_215958", "gate-20250602_090000", "yard"), 15):
        video = write_video(here / "day" / f"{name}.mp4", passes, fps=15, gop=gop)
        wm.scan(video, output="out", timezone="UTC")
    return here / "out"


def test_a_shape_is_put_to_its_camera_and_agrees_with_the_library(archive):
    expected = wm.search(archive, lines="80,0,80,120")
    with serving(archive) as site:
        own, every = search(site), search(site, owner="")
        assert (own["owner"], [row[0] for row in rows(own)]) == ("gate-*.mp4", [0, 0, 1, 1])
        assert [row[1:3] for row in rows(every)] == [(m.track, m.start) for m in expected]
        assert "no recording covers it" in own["gaps"][0]
        nightly = search(site, owner="", filters={"daily": "22:00-06:00"})
        assert [row[:2] for row in rows(nightly)] == [(0, expected[1].track)]
        assert "yard.mp4: it cannot be searched by the clock" in nightly["problems"][0]


def test_an_export_holds_the_matches_and_says_what_it_lacks(archive):
    with serving(archive) as site:
        Path("day/gate-20250602_090000.mp4").unlink()
        table = site.fetch(search(site, path="search/export", kind="table")["url"])
        assert len(list(csv.DictReader(io.StringIO(table.text)))) == 4
        answer = search(site, path="search/export", kind="clips")
        names = zipfile.ZipFile(io.BytesIO(site.fetch(answer["url"]).body)).namelist()
    assert [sum(name.endswith(end) for name in names) for end in (".jpg", ".mp4")] == [4, 2]
    assert "090000.mp4: no clips" in answer["problems"][0]
    assert sorted(path.name for path in Path().iterdir()) == ["day", "out"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"filters": {"output": "elsewhere"}}, "unknown setting 'output'"),
        ({"filters": {"start": "soon"}}, "soon"),
        ({"filters": []}, "by name"),
        ({"shape": {"kind": "line"}, "input": 0}, "a shape needs"),
        ({"shape": LINE, "input": 7}, "no such recording"),
    ],
)
def test_a_wrong_question_is_named(body, cause, clip):
    with serving(wm.scan(clip, output="out").folder) as site:
        assert cause in site.refusal("search", "POST", body)


def test_a_running_scan_is_searched_once_it_is_cancelled(clip, monkeypatch):
    with serving(clip) as site, pausing_scans(monkeypatch, 3.7) as go_on:
        site.ask("scan", "POST")
        until(lambda: site.ask("scan")["found"])
        assert "once a scan has ended" in site.refusal("search", "POST")
        site.ask("scan", "DELETE")
        go_on.set()
        site.scan_ended()
        assert len(rows(search(site))) == 1


def test_results_of_the_first_release_take_their_crops_from_the_video(here):
    shutil.copytree(FORMAT1, here, dirs_exist_ok=True)
    with serving("results", "street.mp4") as site:
        [(_, track, *_), _] = rows(search(site))
        crop = decode_image(site.fetch(f"api/inputs/0/tracks/{track}/crop").body)
    assert crop[len(crop) // 2, :, 2].max() > 200  # The yellow square.


def test_an_animal_study_has_its_table_and_its_crop(clip):
    with serving(wm.scan(clip, output="out", animals=1, metres_per_pixel=0.01).folder) as site:
        [table] = search(site, None, "search/tables")
        assert (table["header"][0], table["rows"][0][:2]) == ("Animal", [1, "anywhere"])
        assert site.fetch("api/inputs/0/tracks/1/crop").status == 200
        assert "measures" in site.ask("review")["tables"]
