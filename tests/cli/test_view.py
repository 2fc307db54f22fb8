import os
import re
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from tests.support.streams import until
from tests.support.videos import scene, write_video
from whatmoved.cli.app import run


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_it_prints_its_url_opens_the_browser_and_tidies_up(tmp_path):
    video = write_video(tmp_path / "yard.mp4", scene(1))
    scratch, opened, browser = (tmp_path / name for name in ("scratch", "opened", "browser"))
    scratch.mkdir()
    browser.write_text(f'#!/bin/sh\necho "$1" > "{opened}"\n')
    browser.chmod(0o755)
    command = [sys.executable, "-m", "whatmoved", "view", video, "--port", "0", "-c", "new.toml"]
    environment = os.environ | {"BROWSER": str(browser), "TMPDIR": str(scratch)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, **pipes) as process:
        try:
            url = process.stdout.readline()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\n", url)
            body = b'{"revision": 0, "settings": {"min_size": 9}}'
            edit = Request(f"{url.strip()}api/settings", body, method="PUT")
            with build_opener(ProxyHandler({})).open(edit) as answer:
                assert b"--config new.toml" in answer.read()
            until(lambda: opened.exists() and opened.read_text() == url)
            assert any(scratch.iterdir())
            process.send_signal(signal.SIGTERM)
            printed, said = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, printed) == (0, "")
    assert re.fullmatch(r"Press Ctrl-C to stop.\n.*not saved.*--min-size 9\n", said)
    assert not any(scratch.iterdir())


def test_a_missing_extra_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert run(["view", "yard.mp4"]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert f'{sys.executable} -m pip install "starlette>=' in line and "uvicorn" in line


def test_a_missing_input_is_one_line(tmp_path, capsys):
    assert run(["view", str(tmp_path / "missing.mp4"), "--port", "0", "--no-browser"]) == 1
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert "missing.mp4" in printed.err
