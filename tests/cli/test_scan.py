import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout

import pandas as pd
import pytest

from tests.support.scans import COUNTS, GATE, contents, run_command
from whatmoved.cli import options
from whatmoved.settings import Settings

COMMAND = [sys.executable, "-m", "whatmoved"]
posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX terminals and signals")


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "whatmoved", "scan", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "--zone" in ran.stdout
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "cv2", "av", "rich"}


def test_every_option_is_a_setting():
    groups = options.DETECTION, options.ACTIVITY, options.READING, options.OUTPUTS, options.BATCH
    assert {name for group in groups for name in group} <= Settings.model_fields.keys()


def test_the_table_and_no_files(street, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ran = run_command(capsys, "scan", street, "--line", GATE, "--started-at", "2025-03-31 14:05")
    rows = [line.split() for line in ran.out.splitlines()]
    assert (ran.status, ran.err) == (0, "")
    assert "2 events in 0:00:06.0 (150 frames)" in ran.out
    assert ["2", "2025-03-31", "14:05:04"] in [row[:3] for row in rows]
    assert ["gate", "2", "0"] in rows
    assert list(tmp_path.iterdir()) == []


def test_json_with_options_over_a_settings_file(street, tmp_path, capsys):
    (config := tmp_path / "street.toml").write_text(f"lines = ['{GATE}']\nend = 1")
    ran = run_command(capsys, "scan", street, "--json", "--config", config, "--end", "1:00")
    line = json.loads(ran.out)
    expected = {"format": 1, "source": str(street), "frames": 150, "duration": 6, "counts": COUNTS}
    assert line | expected | {"warnings": []} == line
    assert [round(event["start"]) for event in line["events"]] == [1, 4]


def test_an_output_option_alone_picks_a_folder(street, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ran = run_command(capsys, "scan", street, "--video", "--end", "1")
    assert "whatmoved-results" in ran.err
    assert (tmp_path / "whatmoved-results" / "street" / "annotated.mp4").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing.mp4"], 1, "missing.mp4"),
        ([__file__], 1, "test_scan.py"),
        ([], 2, "Missing argument"),
        (["STREET", "--sensitivty", "1"], 2, "--sensitivity"),
        (["STREET", "--sensitivity", "high"], 2, "sensitivity: should be a valid number"),
        (["STREET", "--line", "gate=1,2"], 2, "needs four numbers"),
        (["STREET", "--zone", "door=500,0,600,9"], 2, "'door' lies outside"),
        (["STREET", "--config", "missing.toml"], 2, "missing.toml: cannot read it"),
        (["STREET", "--jobs", "0"], 2, "jobs"),
        (["rtsp://me:secret@127.0.0.1/live"], 2, "a rtsp:// address is not a file"),
    ],
)
def test_a_mistake_gets_one_line_and_a_status(street, capsys, arguments, status, message):
    ran = run_command(capsys, "scan", *(street if word == "STREET" else word for word in arguments))
    assert (ran.status, ran.out, ran.err.count("\n")) == (status, "", 1)
    assert message in ran.err


def test_names_cannot_steer_the_terminal(street, capsys):
    ran = run_command(capsys, "scan", street, "--end", "1", "--line", "[red]\x1b[2J=80,0,80,120")
    assert r"[red]\x1b[2J" in ran.out


def test_a_batch_has_one_table_and_one_report(street, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for day in ("mon", "tue"):
        (tmp_path / "in" / day).mkdir(parents=True)
        shutil.copy(street, f"in/{day}/cam.mp4")
    (tmp_path / "in" / "=broken.mp4").write_text("no video")
    (tmp_path / "report.html").write_text("mine")
    inputs = contents(tmp_path / "in")

    ran = run_command(capsys, "scan", "in", "-o", ".", "--line", GATE, "--report", "--jobs", "1")
    assert ran.status == 1
    total = ran.out.splitlines()[-1].split()
    assert total[:3] + total[4:] == ["Total", "0:00:12.0", "4", "4", "0"]
    table = pd.read_csv("summary.csv")
    assert list(table.folder[:2]) == ["mon-cam", "tue-cam"]
    assert list(table["gate forward"][:2]) == [2, 2]
    assert "=broken.mp4" in table.error[2]
    assert (tmp_path / "whatmoved-report.html").exists()

    run_command(capsys, "scan", "in", "-o", ".", "--end", "1", "--jobs", "1")
    assert not (tmp_path / "whatmoved-report.html").exists()
    assert (tmp_path / "report.html").read_text() == "mine"
    assert contents(tmp_path / "in") == inputs


def test_the_report_is_written_even_if_nobody_reads_the_table(
    street, tmp_path, monkeypatch, capsys
):
    def closed_pipe(result):
        raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    monkeypatch.setattr("whatmoved.cli.results.print_result", closed_pipe)
    with pytest.raises(SystemExit), redirect_stdout(sys.stdout), redirect_stderr(sys.stderr):
        run_command(capsys, "scan", street, "--end", "1", "--report", "-o", tmp_path)
    assert (tmp_path / "street" / "report.html").exists()


@posix
def test_a_terminal_gets_a_progress_bar_and_a_pipe_only_results(street):
    terminal, far_end = os.openpty()
    command = [*COMMAND, "scan", street, "--json"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=far_end, env=environment) as scan:
        os.close(far_end)
        shown = b""
        while b"street.mp4" not in shown:
            shown += os.read(terminal, 4096) or pytest.fail("no progress bar")
        assert json.loads(scan.stdout.read())["frames"] == 150
    os.close(terminal)


@posix
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_stopped_scan_says_so_and_leaves_only_partial_tables(street, tmp_path, stop):
    slowed = (
        "import time, whatmoved.render.frames as f; f.Masks.add = lambda *_: time.sleep(1);"
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from whatmoved.cli import main; main()"
    )
    command = [sys.executable, "-c", slowed, "scan", street, "-o", tmp_path, "--video", "--masks"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as scan:
        while not list(tmp_path.rglob("mot.txt.partial")) and scan.poll() is None:
            time.sleep(0.02)
        time.sleep(0.2)
        scan.send_signal(getattr(signal, stop))
        assert scan.communicate()[1].splitlines()[-1:] == ["whatmoved: interrupted"]
    left = contents(tmp_path / "street" / "unfinished")
    assert scan.returncode == 130
    assert "events.csv.partial" in left
    assert all(name.endswith((".csv.partial", ".jsonl.partial")) for name in left)


@posix
def test_an_interruption_that_a_finaliser_swallows_still_stops_the_scan(street, tmp_path):
    swallowing = (
        "import signal, whatmoved.render.frames as f;"
        "Lost = type('Lost', (), {'__del__': lambda _: signal.raise_signal(signal.SIGTERM)});"
        "f.Masks.add = lambda *_: Lost() and None;"
        "from whatmoved.cli import main; main()"
    )
    command = [sys.executable, "-c", swallowing, "scan", street, "-o", tmp_path, "--masks"]
    assert subprocess.run(command, capture_output=True).returncode == 130
