"""What makes the library fit beside pandas, supervision, Jupyter and type checkers."""

import sys
from datetime import datetime, timedelta
from typing import get_args
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whatmoved as wm
from tests.support.scans import COUNTS, GATE
from tests.support.stage import answered, moment, thing
from tests.support.videos import backdrop
from whatmoved.records.activity import ZoneVisit
from whatmoved.records.clock import ClockChange, WallClock
from whatmoved.records.result import TableName
from whatmoved.results.rows import to_row, to_rows
from whatmoved.settings.keywords import ScanKeywords, SearchKeywords
from whatmoved.settings.live import LiveSettings
from whatmoved.settings.page import PageSettings
from whatmoved.settings.query import Query
from whatmoved.settings.scanning import BatchSettings


@pytest.fixture(scope="module")
def result(street, tmp_path_factory):
    shapes = {"lines": [GATE, "exit=120,0,120,120"], "zones": {"<b>": (60, 0, 120, 120)}}
    output = tmp_path_factory.mktemp("out")
    return wm.scan(street, **shapes, animals=1, started_at="2025-03-31 14:05+02:00", output=output)


@pytest.mark.parametrize("table", get_args(TableName))
def test_an_empty_table_has_its_columns_and_a_full_one_its_files(result, table):
    empty = answered(lambda t: [], 1, lines=GATE, animals=1)
    empty.started_at, full = result.started_at, result.to_pandas(table)
    if table != "summary":
        assert list(empty.to_pandas(table)) == list(full) != []
    if (path := result.folder / f"{table}.csv").exists():
        stored = pd.read_csv(path)
        assert list(stored) == list(full)
        numbers = list(full.select_dtypes("number"))
        pd.testing.assert_frame_equal(stored[numbers], full[numbers], check_dtype=False)


def test_a_batch_loads_as_a_list_with_totals(street, tmp_path):
    for name in "a.mp4", "b.mp4":
        (tmp_path / name).write_bytes(street.read_bytes())
        wm.scan(tmp_path / name, lines=GATE, output=tmp_path / "out", end=3 if name < "b" else None)
    batch = wm.load_result(tmp_path / "out")
    assert [len(each.crossings) for each in batch] == [1, 2]
    assert batch.to_pandas()["gate forward"].tolist() == [1, 2]
    assert batch.to_pandas("crossings").source.nunique() == 2


def test_a_missing_neighbour_is_named(result, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ModuleNotFoundError, match="pip install pandas"):
        result.to_pandas()


def test_a_moment_becomes_detections():
    supervision = pytest.importorskip("supervision")
    now = moment(0, [thing(7, 50), thing(8, 90, doubt="brief")])
    found = now.to_supervision(masks=True)
    assert (found.xyxy.tolist(), found.tracker_id.tolist()) == ([[40, 90, 60, 110]], [7])
    assert supervision.BoxAnnotator().annotate(backdrop((320, 240)), found).shape == (240, 320, 3)
    assert len(now.to_supervision(candidates=True)) == 2
    assert len(moment(0, []).to_supervision()) == 0


def test_a_notebook_shows_the_timeline_and_paths_and_reprs_are_short(result, street):
    page = ElementTree.fromstring(result._repr_html_().partition("</style>")[2])
    timeline, paths = page.iter("svg")
    assert len(timeline.findall("rect")) == 1 + len(result.events) == 3
    assert len(list(paths.iter("polyline"))) == len(result.tracks) + 3
    assert "<b>" in [text.text for text in paths.iter("text")]
    found = wm.search(result)
    assert found._repr_html_().count("data:image/jpeg") == len(found) == 1
    shown = result, found, found[0], result.tracks[0], next(wm.watch(street, start=1.5))
    assert max(len(repr(each).replace(str(street), "")) for each in shown) < 200


def test_the_background_may_be_an_array(street):
    assert wm.scan(street, background=backdrop(), lines=GATE, anchor="center").counts == COUNTS
    with pytest.raises(ValueError, match="the background is 16×16"):
        next(wm.watch(street, background=backdrop((16, 16))))


def test_every_setting_is_a_typed_keyword():
    others = {*LiveSettings.model_fields, *PageSettings.model_fields, *BatchSettings.model_fields}
    others -= {"jobs", "piece_length"}
    assert ScanKeywords.__optional_keys__ == wm.Settings.model_fields.keys() - others
    assert SearchKeywords.__optional_keys__ >= Query.model_fields.keys()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.floats(0, 9e4) | st.integers(0, 9999).map(lambda n: n / 2000), max_size=9),
    st.sampled_from([None, ZoneInfo("Europe/London")]),
    st.sampled_from([(), (3.0,)]),
)
def test_rows_by_the_column_equal_rows_one_by_one(times, zone, changes):
    began = datetime(2025, 3, 29, 23, 59, 58, 250_400)
    clock = WallClock(began, [ClockChange(at, began + timedelta(1)) for at in changes], zone)
    visits = [ZoneVisit("door", 1, time, time + 0.5, True, False) for time in times]
    assert to_rows(visits, clock) == [to_row(each, clock) for each in visits]
