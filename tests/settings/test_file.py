import os
import random
import shlex

import pytest

import whatmoved as wm
from tests.support.scans import run_command
from whatmoved.errors import SettingsError
from whatmoved.settings.command import command_line
from whatmoved.settings.file import MAX_BYTES, gather_settings, read_settings, write_settings

TYPED = """\
# Entrée
start = "1:30"
started_at = 2025-03-31 14:05:00

[[zones]]
name = "Entrée 門"
points = [[0, 0], [8, 6]]
"""
MEANT = wm.Settings(start=90, started_at="2025-03-31 14:05", zones="Entrée 門=0,0,8,6")


def saved(tmp_path, content):
    path = tmp_path / "street.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \t\r\n"])
def test_files_as_editors_save_them(tmp_path, encoding, line_end):
    assert read_settings(saved(tmp_path, TYPED.replace("\n", line_end).encode(encoding))) == MEANT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TYPED.encode("utf-16"), "not UTF-8"),
        (TYPED.encode("cp1252", "ignore"), "not UTF-8"),
        ("method = gmm", r"not valid TOML: .*line 1.* need quotes"),
        ("hold = 1\nmethod = \u201cgmm\u201d", "line 2.* found a left double quotation mark"),
        ("hold =\xa01", "found a no-break space"),
        ("sensitivty = 1", "did you mean 'sensitivity'"),
        (TYPED + "hold = 5", r"'hold'.* go above the first \[\[zones\]\]"),
        (r'output = "D:\temp\new"', "single quotes"),
        (r'output = "C:\Users\me"', "single quotes"),
        ("ignore = " + "[" * 5000, "nested too deeply"),
        ("#" * (MAX_BYTES + 1), "1 MiB at most"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_wrong_file_is_named_with_the_cause(tmp_path, content, cause):
    with pytest.raises(SettingsError, match=rf"street\.toml: .*{cause}"):
        read_settings(saved(tmp_path, content))


def test_paths_count_from_the_file_and_keywords_win(tmp_path):
    settings = gather_settings(saved(tmp_path, "output = 'out'\nhold = 5\nend = 9"), hold=7)
    assert (settings.output, settings.hold, settings.end) == (tmp_path / "out", 7, 9)


def some_settings(seed, folder):
    chance = random.Random(seed)
    name = "n" + "".join(chance.choices("ab é門\"'\\=,#[]$`\n\x7f😀", k=6)) + "n"
    choices = {
        "sensitivity": chance.random(),
        "hold": float("inf"),
        "learn": False,
        "morphology": chance.choice([[], ["open:3", "fill"]]),
        "ignore": [[0, 0, chance.uniform(1, 9), 5]],
        "lines": [wm.Line(name, (-1, 2.5), (3, 4))],
        "zones": [wm.Zone(name, [(0, 0), (9, 1), (5, 5)])],
        "ground": [(0, 0, 0, 0), (9, 0, 1, 0), (9, 9, 1, 1), (0, 9, 0, 1)],
        "start": chance.choice([1e-7, 12.25]),
        "started_at": chance.choice(["2025-03-31 14:05", "2025-03-31 14:05:00.25+02:00"]),
        "output": folder / "my results",
        "look_ahead": False,
        "video": True,
        "jobs": 3,
    }
    return wm.Settings(**dict(chance.sample(sorted(choices.items()), 8)))


@pytest.mark.parametrize("seed", range(12))
def test_a_written_file_reads_back(tmp_path, seed):
    settings = some_settings(seed, tmp_path)
    write_settings(settings, tmp_path / "saved.toml")
    assert read_settings(tmp_path / "saved.toml") == settings


@pytest.mark.skipif(os.name == "nt", reason="reads the command as a POSIX shell does")
@pytest.mark.parametrize("seed", range(12))
def test_the_matching_command_gives_the_same_settings(tmp_path, monkeypatch, seed):
    from whatmoved.cli.app import run

    settings, seen = some_settings(seed, tmp_path), []

    def record(*arguments, progress):
        seen.append(arguments)
        yield from ()

    monkeypatch.setattr("whatmoved.batch.scan_batch", record)
    assert run(shlex.split(command_line(["my $clip.mp4"], settings))[1:]) == 0
    assert seen == [(["my $clip.mp4"], settings)]


def test_a_file_with_passwords_keeps_them_and_is_private(tmp_path):
    settings = wm.Settings(cameras=[{"name": "yard", "url": "rtsp://me:secret@127.0.0.1/live"}])
    write_settings(settings, path := tmp_path / "cameras.toml")
    assert read_settings(path) == settings
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0
    assert "secret" not in command_line(["a.mp4"], settings)


@pytest.mark.parametrize("interval", [0.000001, 0, "0.01s"])
def test_a_tiny_interval_is_refused_wherever_it_is_given(tmp_path, capsys, interval):
    for give in (
        lambda: wm.Settings(interval=interval),
        lambda: wm.scan("missing.mp4", interval=interval),
        lambda: read_settings(saved(tmp_path, f"interval = {interval!r}")),
    ):
        with pytest.raises(SettingsError, match=r"interval: .*0\.1"):
            give()
    assert run_command(capsys, "scan", "missing.mp4", "--interval", interval).status == 2
