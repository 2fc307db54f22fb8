"""Pieces in worker processes and on a cluster, stopped in every way and resumed."""

import logging
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

import psutil
import pytest

import whatmoved as wm
from tests.support.nights import SHAPES, film, findings, traffic, walker
from tests.support.programs import UNDER_WINE
from tests.support.scans import contents
from whatmoved.batch import scan_batch
from whatmoved.pipeline.pieces.task import PieceTask
from whatmoved.results.layout import PIECES

OPTIONS = SHAPES | {"piece_length": 60}


@pytest.fixture(scope="module")
def night(tmp_path_factory):
    return film(tmp_path_factory.mktemp("night") / "night.mp4", 240, traffic(240, 7))


@pytest.fixture(scope="module")
def expected(night, tmp_path_factory):
    return wm.scan(night, jobs=1, output=tmp_path_factory.mktemp("expected"), **OPTIONS)


@pytest.fixture
def scanned_here(monkeypatch):
    """The start of each piece that this process scans."""
    starts, scan = [], PieceTask.scan

    def noted(task, *arguments):
        starts.append(round(task.piece.start))
        return scan(task, *arguments)

    monkeypatch.setattr(PieceTask, "scan", noted)
    return starts


def tables(result):
    files = contents(result.folder).items()
    return {name: content for name, content in files if name.endswith((".csv", ".jsonl", ".txt"))}


def stop_after(seconds, path, output, **options):
    done = []
    return wm.scan(
        path,
        output=output,
        progress=lambda so_far, _: done.append(so_far),
        cancel=lambda: done[-1] > seconds,
        **OPTIONS | {"jobs": 1} | options,
    )


def test_workers_give_the_same_files_and_leave_nothing(night, expected, tmp_path, scanned_here):
    told = []
    result = wm.scan(night, jobs=3, output=tmp_path, progress=lambda *t: told.append(t), **OPTIONS)
    assert tables(result) == tables(expected)
    assert scanned_here[0] == 0
    assert len(scanned_here) <= 2
    assert told == sorted(told)
    assert told[-1] == (240, 240)
    assert not (result.folder / PIECES).exists()
    assert not [
        each
        for each in psutil.Process().children()
        if "whatmoved.workers.process" in each.cmdline()
    ]


def test_a_cancelled_scan_covers_a_beginning_and_resumes(night, expected, tmp_path, scanned_here):
    part = stop_after(170, night, tmp_path)
    assert not part.complete
    assert 130 < part.end < 200
    assert part.frames == round(part.end * 5)
    early = findings(part)["crossings"][:-1]
    assert early == findings(expected)["crossings"][: len(early)] != []
    scanned_here.clear()
    assert tables(wm.scan(night, jobs=1, output=tmp_path, **OPTIONS)) == tables(expected)
    assert scanned_here == [120, 180]


def test_a_cancel_at_once_stops_the_workers(night, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = wm.scan(night, jobs=2, cancel=lambda: True, **OPTIONS)
    assert (result.complete, result.frames) == (False, 1)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("change", ["input", "setting", "damage", "no resume"])
def test_no_stale_piece_is_used(tmp_path, scanned_here, change):
    path, options = film(tmp_path / "a.mp4", 120, [walker(0, 10)]), OPTIONS | {"jobs": 1}
    stop_after(70, path, tmp_path / "out")
    [piece] = (tmp_path / "out/a" / PIECES).iterdir()
    if change == "input":
        film(path, 120, [walker(1, 10)])
    if change == "damage":
        piece.write_bytes(piece.read_bytes()[:-20_000])
    options |= {"sensitivity": 0.6} if change == "setting" else {}
    settings = wm.Settings.checked(output=tmp_path / "out", resume=change != "no resume", **options)
    scanned_here.clear()
    [result] = scan_batch([path], settings)
    assert scanned_here == [0, 60]
    assert result.counts["gate"]["backward" if change == "input" else "forward"] == 1
    assert not (result.folder / PIECES).exists()


def test_a_dead_workers_piece_is_scanned_again(night, expected, tmp_path, caplog):
    def kill_workers(*_):
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if "whatmoved.workers.process" in child.cmdline() and child not in before:
                    child.kill()

    before = psutil.Process().children()
    with caplog.at_level(logging.WARNING, "whatmoved"):
        result = wm.scan(night, jobs=2, output=tmp_path, progress=kill_workers, **OPTIONS)
    assert "scanning a piece again" in caplog.text
    assert tables(result) == tables(expected)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT"])
def test_a_killed_command_resumes(night, expected, tmp_path, scanned_here, name):
    command = [sys.executable, "-m", "whatmoved", "scan", night, "-o", tmp_path, "--jobs", "2"]
    with subprocess.Popen([*command, "--piece-length", "60"], stderr=subprocess.PIPE) as process:
        while not list(tmp_path.glob(f"night/{PIECES}/1-*")):
            assert process.poll() is None
            time.sleep(0.005)
        process.send_signal(getattr(signal, name))
        assert b"Traceback" not in process.communicate()[1]  # This ends with the last worker.
    assert not (tmp_path / "night/summary.json").exists()
    assert tables(wm.scan(night, jobs=1, output=tmp_path, **OPTIONS)) == tables(expected)
    assert 0 not in scanned_here


def test_a_script_needs_no_guard(night, expected, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import whatmoved\nprint(whatmoved.scan({str(night)!r}, jobs=2, **{OPTIONS}).counts)"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert ran.stdout == f"{expected.counts}\n"


def test_a_batch_spreads_its_long_input(night, expected, street, tmp_path):
    readers = set()

    def note_readers(*_):
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if any(PIECES in file.path for file in child.open_files()):
                    readers.add(child.pid)

    settings = wm.Settings.checked(output=tmp_path, jobs=2, resume=False, **OPTIONS)
    long, short = scan_batch([night, street], settings, progress=note_readers)
    assert tables(long) == tables(expected)
    assert len(short.events) == 2
    assert len(readers) == 2


@pytest.mark.skipif(UNDER_WINE, reason="Dask never finishes setting its clock there")
def test_dask_workers_share_one_recording(night, expected, tmp_path):
    distributed = pytest.importorskip("distributed")
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(2, processes=False, threads_per_worker=1, **where) as cluster:
        settings = wm.Settings.checked(scheduler=cluster.scheduler_address, **OPTIONS)
        [written] = scan_batch([night], settings.changed(output=tmp_path))
        tasks = [worker.state.executed_count for worker in cluster.workers.values()]
        [printed] = scan_batch([night], settings)
    assert sum(tasks) == 1 + 4 + 1
    assert min(tasks) > 0
    assert tables(written) == tables(expected)
    assert (printed.events, printed.counts) == (expected.events, expected.counts)
