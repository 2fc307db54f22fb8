import os
import shutil
import subprocess
import sys
from itertools import count

import pytest

import whatmoved as wm
from tests.support.scans import GATE, contents
from whatmoved.errors import OutputError, SettingsError
from whatmoved.results.folder import input_of, result_folders
from whatmoved.results.publishing import claiming


def claim(inputs, output):
    folders = result_folders(inputs, output)
    for folder, source in zip(folders, inputs, strict=True):
        with claiming(folder, source):
            pass
    return [folder.name for folder in folders]


def test_inputs_of_one_name_get_folders_of_their_own_and_keep_them(tmp_path):
    names = ["mon/cam.mp4", "tue/cam.mp4", "tue/cam.avi", "tue/CAM.mkv", "report.html.mp4", "...ts"]
    inputs, output = [tmp_path / name for name in names], tmp_path / "out"
    folders = claim(inputs, output)
    assert folders[:2] == ["mon-cam", "tue-cam"]
    assert len({name.casefold() for name in [*folders, "report.html"]}) == len(names) + 1
    assert claim(inputs[::-1], output) == folders[::-1]
    assert [claim([each], output)[0] for each in inputs] == folders
    assert [input_of(output / name) for name in folders] == inputs


def test_a_later_run_leaves_the_results_of_a_namesake_alone(tmp_path):
    assert claim([tmp_path / "mon/cam.mp4"], tmp_path / "out") == ["cam"]
    assert claim([tmp_path / "tue/cam.mp4"], tmp_path / "out") == ["tue-cam"]


def test_a_folder_of_the_user_or_with_an_input_in_it_is_not_chosen(tmp_path):
    (tmp_path / "cam").mkdir()
    (tmp_path / "cam" / "events.csv").write_text("mine")
    assert claim([tmp_path / "cam.mp4"], tmp_path) != ["cam"]
    assert claim([tmp_path / "yard.mp4"], tmp_path) == ["yard"]
    assert "yard" not in claim([tmp_path / "yard.mp4", tmp_path / "yard/annotated.mp4"], tmp_path)


def test_a_new_scan_replaces_all_old_results_and_no_file_of_the_user(street, tmp_path):
    folder = wm.scan(street, output=tmp_path, end=3, masks=True, clips=True, report=True).folder
    (folder / "notes.txt").write_text("mine")
    wm.scan(street, output=tmp_path, end=1)
    fresh = wm.scan(street, output=tmp_path / "fresh", end=1).folder
    assert contents(folder).keys() == {*contents(fresh), "notes.txt"}


def test_the_background_that_is_read_is_never_replaced(street, tmp_path):
    folder = wm.scan(street, output=tmp_path, end=1, report=True).folder
    with pytest.raises(SettingsError, match="copy it elsewhere"):
        wm.scan(street, output=tmp_path, background=folder / "background.jpg")


def test_tables_grow_during_the_scan_under_no_final_name(street, tmp_path):
    seen = {}

    def look(done, total):
        if done > 3 and not seen:
            seen.update(contents(tmp_path / "street" / "unfinished"))

    wm.scan(street, output=tmp_path, lines=GATE, video=True, progress=look)
    assert all(name.endswith(".partial") for name in seen)
    assert b"gate,forward" in seen["crossings.csv.partial"]


def test_an_interrupted_or_cancelled_scan_leaves_earlier_results(street, tmp_path):
    def interrupt(done, total):
        if done > 3:
            raise KeyboardInterrupt

    folder = wm.scan(street, output=tmp_path, end=1, video=True).folder
    before = contents(folder)
    with pytest.raises(KeyboardInterrupt):
        wm.scan(street, output=tmp_path, video=True, lines=GATE, progress=interrupt)
    assert contents(folder).items() >= before.items()
    assert "gate,forward" in (folder / "unfinished" / "crossings.csv.partial").read_text()

    frames = count(1)
    result = wm.scan(street, output=tmp_path, video=True, cancel=lambda: next(frames) == 40)
    assert (result.complete, result.frames, len(result.events)) == (False, 40, 1)
    assert not wm.load_result(result.folder).complete
    shutil.rmtree(result.folder)
    assert contents(folder) == before


def test_an_output_that_is_a_file_is_named(street, tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(OutputError, match="cannot write in"):
        wm.scan(street, output=tmp_path / "out")


@pytest.mark.skipif(os.name == "nt", reason="needs a limit on the size of files")
def test_a_full_disk_gives_one_line_and_leaves_nothing(street, tmp_path):
    wm.scan(street, end=2)  # Compiled code cannot be cached under the limit.
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000));"
        "from whatmoved.cli import main; main()"
    )
    command = [sys.executable, "-B", "-c", limited, "scan", street, "-o", tmp_path, "--video"]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ran.returncode, len(ran.stderr.splitlines())) == (1, 1), ran.stderr
    assert "cannot write" in ran.stderr
    assert [path.name for path in tmp_path.iterdir()] == [".whatmoved"]  # Only empty lock files.
    assert not any(contents(tmp_path).values())
