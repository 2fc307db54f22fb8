import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from tests.support.videos import scene, write_video
from whatmoved.batch import Failure, scan_batch
from whatmoved.settings import Settings

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")


def starts(outcomes):
    return [[round(event.start) for event in each.events] for each in outcomes]


def written(output):
    return {path.parent.name: path.stat().st_mtime_ns for path in output.glob("*/summary.json")}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def test_a_bad_file_costs_only_itself_and_names_do_not_collide(archive, tmp_path):
    (tmp_path / "bad.mp4").write_text("no video")
    reports = []
    settings = Settings(output=tmp_path / "out", jobs=2)
    inputs = [archive / "a", tmp_path / "bad.mp4", archive / "b"]
    outcomes = list(scan_batch(inputs, settings, progress=lambda *report: reports.append(report)))
    assert outcomes.pop(2) == (str(inputs[1]), f"{inputs[1]}: not a video, or too damaged to open")
    assert starts(outcomes) == [[2], [3], [4], [5]]
    assert len(written(tmp_path / "out")) == 4
    assert all(0 <= done <= total for done, total, _ in reports)


def test_only_what_changed_is_scanned_again(archive, tmp_path):
    folder, output = shutil.copytree(archive / "a", tmp_path / "a"), tmp_path / "a" / "out"
    settings = Settings(output=output, jobs=1, clips=True)
    first = list(scan_batch([folder], settings))
    before = written(output)
    again = list(scan_batch([folder], settings.changed(jobs=2)))
    assert written(output) == before and [r.events for r in again] == [r.events for r in first]
    write_video(folder / "1.mp4", scene(12, moving=[(7, 9)]))
    assert starts(scan_batch([folder], settings)) == [[7], [3]]
    assert written(output)["2"] == before["2"]
    assert starts(scan_batch([folder / "2.ts"], settings.changed(min_event=5))) == [[]]


@posix_only
def test_a_crash_costs_only_the_file_being_read(archive, tmp_path):
    doomed = write_video(tmp_path / "doomed.mp4", list(scene(0.04)) * 5000)

    def crash_its_reader(*_):
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                if any(file.path == str(doomed) for file in child.open_files()):
                    child.send_signal(signal.SIGSEGV)

    inputs = [archive / "a", doomed, archive / "b"]
    outcomes = list(scan_batch(inputs, Settings(jobs=2), progress=crash_its_reader))
    assert "doomed.mp4: the decoder or the scan crashed on it (SIGSEGV)" in outcomes.pop(2).message
    assert starts(outcomes) == [[2], [3], [4], [5]]


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_is_resumed_and_leaves_no_worker(archive, tmp_path, stop):
    long = write_video(tmp_path / "long.mp4", [*scene(6, moving=[(1, 3)])] + [*scene(0.04)] * 2500)
    inputs, output = [archive / "a/1.mp4", long], tmp_path / "out"
    command = [sys.executable, "-m", "whatmoved", "scan", *inputs, "-o", output, "--jobs", "1"]
    with psutil.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL) as run:
        wait_for((output / "long" / "unfinished").exists)
        workers = run.children()
        run.send_signal(getattr(signal, stop))
        assert b"Traceback" not in run.communicate()[1]  # The pipe closes with the last worker.
    assert len(workers) == 1
    before = written(output)
    assert list(before) == ["1"]
    assert starts(scan_batch(inputs, Settings(output=output, jobs=1))) == [[2], [1]]
    assert written(output)["1"] == before["1"]


def test_an_event_and_its_track_carry_across_joined_files(tmp_path):
    frames = list(scene(9, moving=[(2, 7)]))
    for part in range(3):
        write_video(tmp_path / f"part{part + 9}.mp4", frames[75 * part :][:75])
    (tmp_path / "part12.mp4").touch()
    settings = Settings(join=True, lines=["gate=80,0,80,120"], output=tmp_path / "out")
    result, failure = scan_batch([tmp_path], settings)
    assert [(round(event.start), round(event.end)) for event in result.events] == [(2, 7)]
    assert (result.frames, result.track_count, result.counts["gate"]["forward"]) == (225, 1, 1)
    assert isinstance(failure, Failure) and "part12.mp4: the file is empty" in failure.message
    assert failure.source == str(tmp_path / "part12.mp4")
    assert list(scan_batch([tmp_path], settings))[1:] == [failure]  # Resumed.
