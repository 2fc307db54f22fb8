import json
import os
import shutil
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest

import whatmoved as wm
from tests.support.programs import UNDER_WINE
from tests.support.scans import COUNTS, GATE, contents, run_command
from tests.support.videos import scene, write_video
from whatmoved.batch import scan_batch
from whatmoved.errors import OutputError
from whatmoved.results import publishing


@contextmanager
def held_open(path, monkeypatch):
    """As Excel holds a file. Windows's refusal to rename it is imitated where need be."""
    replace, unlink = os.replace, os.unlink

    def refusing(call):
        def guarded(source, *others, **options):
            if path.is_relative_to(source) or path in map(Path, others):
                raise PermissionError(13, "Access is denied", str(source))
            return call(source, *others, **options)

        return guarded

    with path.open("rb"), monkeypatch.context() as patch:
        if os.name != "nt" or path.suffix == ".jpg":  # Wine renames the folder of an open file.
            patch.setattr(os, "replace", refusing(replace))
            patch.setattr(os, "unlink", refusing(unlink))
        yield


def published(folder):
    return {k: v for k, v in contents(folder).items() if not k.startswith("unfinished/")}


@pytest.mark.parametrize("name", ["events.csv", "summary.json", "visits.jsonl", "thumbnails/1.jpg"])
def test_a_locked_file_is_named_and_costs_neither_scan(street, tmp_path, monkeypatch, capsys, name):
    if UNDER_WINE and "/" in name:
        pytest.skip("unlike Windows, Wine renames a folder that holds an open file")
    folder = wm.scan(street, output=tmp_path, end=3, report=True).folder
    before, command = contents(folder), ("scan", street, "-o", tmp_path, "--line", GATE)
    with held_open(folder / name, monkeypatch):
        ran = run_command(capsys, *command)
    assert (ran.status, ran.err.count("\n")) == (1, 1)
    assert f"cannot write {folder / name}" in ran.err
    assert published(folder) == before
    waiting = (folder / "unfinished" / "events.csv").stat().st_mtime_ns
    assert run_command(capsys, *command).status == 0
    assert wm.load_result(folder).counts == COUNTS
    assert (folder / "events.csv").stat().st_mtime_ns == waiting
    assert not any((folder / each).exists() for each in ("unfinished", "thumbnails"))


def test_a_locked_table_of_an_interrupted_scan_is_named(street, tmp_path, monkeypatch):
    draft = wm.scan(street, output=tmp_path, cancel=lambda: True).folder
    refusal = pytest.raises(OutputError, match=r"cannot write .*summary\.json")
    with held_open(draft / "summary.json", monkeypatch), refusal:
        wm.scan(street, output=tmp_path)


def test_a_locked_batch_table_stays_true(street, tmp_path, monkeypatch):
    inputs, output = [street, tmp_path / "gone.mp4"], tmp_path / "out"
    list(scan_batch(inputs, wm.Settings(output=output, end=3, jobs=1)))
    before, table = published(output / "street"), (output / "summary.csv").read_bytes()
    with held_open(output / "summary.csv", monkeypatch):
        with pytest.raises(OutputError, match=r"summary\.csv"):
            wm.scan(street, output=output)
        assert (output / "summary.csv").read_bytes() == table
    assert published(output / "street") == before


def test_a_kill_at_any_step_of_publishing_leaves_the_old_or_the_new(street, tmp_path, monkeypatch):
    folder = wm.scan(street, output=tmp_path / "out", end=3, report=True).folder
    (folder / "notes.txt").write_text("mine")
    old, numbers, states = contents(folder), count(), []

    def copying_first(call):
        def step(source, target):
            if (folder / ".replacing").exists() or (folder / ".replaced").exists():
                states.append(shutil.copytree(folder, tmp_path / str(next(numbers)) / "street"))
            call(source, target)

        return step

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copying_first(os.replace))
        patch.setattr(os, "rename", copying_first(os.rename))
        wm.scan(street, output=folder.parent, lines=GATE, clips=True)
    assert len(states) > 30
    for state in states:
        assert wm.load_result(state).counts == {}
        assert published(state) == old
        assert wm.load_result(state / "unfinished").counts == COUNTS


def test_a_second_scan_cannot_write_in_the_folder_of_a_running_one(street, tmp_path, monkeypatch):
    monkeypatch.setattr("whatmoved.results.locks.PATIENCE", 0.05)
    refusals = []

    def scan_again(done, total):
        if done > 3 and not refusals:
            with pytest.raises(OutputError, match="another scan is writing in") as refusal:
                wm.scan(street, output=tmp_path / "out", end=1)
            refusals.append(refusal)

    folder = wm.scan(street, output=tmp_path / "out", lines=GATE, progress=scan_again).folder
    alone = wm.scan(street, output=tmp_path / "alone", lines=GATE).folder
    assert refusals
    assert (folder / "objects.csv").read_bytes() == (alone / "objects.csv").read_bytes()


def test_a_folder_that_a_namesake_took_meanwhile_is_refused(street, tmp_path):
    namesake = write_video(tmp_path / "street.mp4", scene(1))
    folder = wm.scan(namesake, output=tmp_path / "out").folder
    with pytest.raises(OutputError, match="another input"), publishing.claiming(folder, street):
        pass


def test_a_newer_format_is_never_replaced(street, tmp_path, capsys):
    folder = wm.scan(street, output=tmp_path, end=1).folder
    (folder / "summary.json").write_text(json.dumps({"format": 2}))
    before = contents(folder)
    ran = run_command(capsys, "scan", street, "-o", tmp_path, "--no-resume")
    assert (ran.status, contents(folder)) == (1, before)
    assert "format 2" in ran.err


def test_files_that_a_later_version_added_leave_with_their_results(street, tmp_path):
    folder = wm.scan(street, output=tmp_path, end=1).folder
    stored = json.loads((folder / "summary.json").read_text())
    stored["files"] |= {"later.csv": {}, "../mine.txt": {}}
    (folder / "summary.json").write_text(json.dumps(stored))
    for path in (folder / "later.csv", tmp_path / "mine.txt"):
        path.touch()
    wm.scan(street, output=tmp_path, end=1)
    assert not (folder / "later.csv").exists()
    assert (tmp_path / "mine.txt").exists()
