import json
import shutil
from pathlib import Path

import pytest

import whatmoved as wm
from tests.support.scans import GATE, contents
from whatmoved.batch import scan_batch
from whatmoved.errors import InputError
from whatmoved.results import layout
from whatmoved.results.loading import read_table

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1" / "results" / "street"
HARMS = {
    "missing": Path.unlink,
    "a byte short": lambda path: path.write_bytes(path.read_bytes()[:-1]),
    "a row short": lambda path: path.write_bytes(b"".join(path.read_bytes().splitlines(True)[:-1])),
}


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", ["tracks.jsonl", "crossings.csv", "objects.csv", "mot.txt"])
def test_a_harmed_table_is_noticed_and_scanned_again(street, tmp_path, name, harm):
    settings = wm.Settings(output=tmp_path, lines=[GATE])
    [result] = scan_batch([street], settings)
    whole = contents(result.folder)
    HARMS[harm](result.folder / name)
    with pytest.raises(InputError, match=rf"{name} is (missing|cut short)"):
        wm.load_result(result.folder, tables=False)
    rest = wm.load_result(result.folder, partial=True)
    assert name in rest.warnings[0] and len(rest.crossings) == 2
    list(scan_batch([street], settings))
    assert contents(result.folder) == whole


def test_a_deleted_video_is_made_again_but_does_not_stop_loading(street, tmp_path):
    settings = wm.Settings(output=tmp_path, video=True, end=1)
    [result] = scan_batch([street], settings)
    (result.folder / "annotated.mp4").unlink()
    assert wm.load_result(result.folder).frames == 25
    list(scan_batch([street], settings))
    assert (result.folder / "annotated.mp4").exists()


def test_a_table_saved_from_a_spreadsheet_is_whole_and_stays(street, tmp_path):
    [result] = scan_batch([street], wm.Settings(output=tmp_path))
    table = result.folder / "events.csv"
    saved = table.read_bytes().replace(b"\r\n", b"\n").replace(b".0,", b",")
    table.write_bytes(saved)
    list(scan_batch([street], wm.Settings(output=tmp_path)))
    assert table.read_bytes() == saved


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", ["tracks.jsonl", "visits.jsonl", "crossings.csv"])
def test_early_results_are_checked_by_their_totals(tmp_path, name, harm):
    folder = shutil.copytree(FORMAT_1, tmp_path / "street")
    HARMS[harm](folder / name)
    with pytest.raises(InputError, match=name):
        wm.load_result(folder)


def test_a_table_added_since_is_empty_in_early_results(monkeypatch):
    monkeypatch.setitem(layout.TABLES, dict, "later")
    assert list(read_table(FORMAT_1, dict)) == []


def test_early_results_with_a_tiny_interval_still_open(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "street")
    stored = json.loads((folder / "summary.json").read_text())
    stored["settings"]["interval"] = 0.01
    (folder / "summary.json").write_text(json.dumps(stored))
    assert wm.load_result(folder).settings.interval == 0.01
