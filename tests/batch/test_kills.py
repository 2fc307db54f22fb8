"""A batch is killed at seeded points, counted in its changes to the output folder."""

import csv
import json
import os
import random
import shutil
import subprocess
import sys

import pytest

import whatmoved as wm
from tests.support.scans import GATE, contents
from tests.support.videos import scene, write_video
from whatmoved.batch import scan_batch
from whatmoved.results.loading import find_results

# The command and its workers all load this. They count together, by appending to one file.
KILLER = """
import os, signal, sys
def count(event, arguments):
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if is_write or event in ("os.rename", "os.remove", "os.rmdir", "os.mkdir"):
        if str(arguments[0]).startswith("out") or not os.path.isabs(str(arguments[0])):
            os.write(counter, b".")
            if os.fstat(counter).st_size >= int(os.environ["KILL_AT"]):
                os.kill(int(os.environ["COMMAND"]), signal.SIGKILL)
                os.kill(os.getpid(), signal.SIGKILL)
os.environ.setdefault("COMMAND", str(os.getpid()))
counter = os.open("count", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
sys.addaudithook(count)
"""
OPTIONS = ["-o", "out", "--line", GATE, "--report", "--clips", "--jobs", "2"]
NAMES = ["a", "b", "c"]


def run(folder, kill_at):
    (folder / "count").unlink(missing_ok=True)
    path = os.pathsep.join([str(folder.parent), *map(os.path.abspath, sys.path)])
    environment = os.environ | {"PYTHONPATH": path, "KILL_AT": str(kill_at)}
    command = [sys.executable, "-m", "whatmoved", "scan", "../in", *OPTIONS]
    # The pipes close, and so this returns, with the last worker.
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=300)


def results(output):
    found = {folder.name: contents(folder) for folder in find_results(output)}
    return {
        name: {file: content for file, content in files.items() if "unfinished/" not in file}
        for name, files in found.items()
    }


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_kill_leaves_each_folder_wholly_old_or_wholly_new(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    for number, name in enumerate(NAMES):
        write_video(tmp_path / f"in/{name}.mp4", scene(3 + number, moving=[(1, 2)]))
    (tmp_path / "old").mkdir()
    monkeypatch.chdir(tmp_path / "old")
    list(scan_batch(["../in"], wm.Settings(output="out", end=2.5, report=True, video=True, jobs=1)))
    whole = shutil.copytree(tmp_path / "old", tmp_path / "new")
    assert run(whole, 10**9).returncode == 0
    old, new = results(tmp_path / "old/out"), results(whole / "out")
    steps, ages = (whole / "count").stat().st_size, set()

    chance, rounds = random.Random(1), int(os.environ.get("WHATMOVED_KILLS", 6))
    for number in range(rounds):
        folder = shutil.copytree(tmp_path / "old", tmp_path / str(number))
        kill_at = int((number + chance.random()) / rounds * steps * 0.98) + 1
        assert run(folder, kill_at).returncode == -9
        found = results(folder / "out")
        assert all(found[name] in (old[name], new[name]) for name in NAMES), kill_at
        ages |= {found[name] == new[name] for name in NAMES}
        frames = [wm.load_result(folder / "out" / name).frames for name in NAMES]
        if (table := folder / "out/summary.csv").exists():
            rows = csv.DictReader(table.read_text().splitlines())
            assert [int(row["frames"]) for row in rows] == frames, kill_at
        if (report := folder / "out/report.html").exists():
            blocks = report.read_text("utf-8").split('data-kind="input">')[1:]
            assert [json.loads(each.partition("</")[0])["frames"] for each in blocks] == frames

        assert run(folder, 10**9).returncode == 0
        assert results(folder / "out") == new, kill_at
        assert table.read_bytes() == (whole / "out/summary.csv").read_bytes()
    assert ages == {False, True}
