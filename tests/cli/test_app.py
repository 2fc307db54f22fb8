import json
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.scans import run_command
from whatmoved.cli.app import expand_wildcards


def test_wildcards_match_files_and_all_else_stays_as_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cam[1]").mkdir()
    for name in ("b.mp4", "a.mp4", "a.txt"):
        Path("cam[1]", name).touch()
    for pattern in ("cam[1]/*.mp4", "**/?.mp4"):
        assert [Path(each).name for each in expand_wildcards(pattern)] == ["a.mp4", "b.mp4"]
    for typed in ("*.avi", "cam[1]", "rtsp://a:%PATH%*@cam/x?y=1", "$PATH", "why?=1,2,3,4"):
        assert expand_wildcards(typed) == [typed]


@pytest.mark.skipif(sys.platform != "win32", reason="elsewhere the shell expands them")
def test_scan_takes_wildcards(street, tmp_path, capsys):
    for name in ("a.mp4", "b.mp4"):
        shutil.copy(street, tmp_path / name)
    ran = run_command(capsys, "scan", tmp_path / "*.mp4", "--json", "--jobs", "1")
    sources = [json.loads(line)["source"] for line in ran.out.splitlines()]
    assert [Path(source).name for source in sources] == ["a.mp4", "b.mp4"]
