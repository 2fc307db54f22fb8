"""A caller's own model in batches."""

import csv
import shutil

import pytest

from tests.support.programs import UNDER_WINE
from tests.support.toys import GATE, RED, Scripted, block, film, parade
from whatmoved.batch import scan_batch
from whatmoved.settings import Settings


def labels_in_batch(folder, **settings):
    shutil.copy(parade(folder / "a.mp4"), folder / "b.mp4")
    model = Scripted()
    settings = Settings.checked(labels=lambda image: model(image), **settings)
    return [[event.labels for event in result.events] for result in scan_batch([folder], settings)]


EXPECTED = [[("person",), ("car",), ("other",)]] * 2


def test_a_closure_serves_a_batch(tmp_path):
    assert labels_in_batch(tmp_path, jobs=2) == EXPECTED


@pytest.mark.skipif(UNDER_WINE, reason="Dask never finishes setting its clock there")
def test_a_closure_reaches_dasks_workers(tmp_path):
    distributed = pytest.importorskip("distributed")
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(1, processes=False, threads_per_worker=1, **where) as cluster:
        assert labels_in_batch(tmp_path, scheduler=cluster.scheduler_address) == EXPECTED


def test_the_summary_counts_0_for_a_label_that_an_input_lacks(tmp_path):
    videos = parade(tmp_path / "a.mp4"), film(tmp_path / "b.mp4", 5, [block(RED, 1, 4)])
    list(scan_batch(videos, Settings.checked(labels=Scripted(), lines=[GATE], output=tmp_path)))
    with (tmp_path / "summary.csv").open(encoding="utf-8-sig") as file:
        rows = [
            (row["gate person forward"], row["gate car forward"]) for row in csv.DictReader(file)
        ]
    assert rows == [("1", "1"), ("1", "0")]
