"""Live, against real cameras on loopback."""

import os
import re
import signal
import subprocess
import sys
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support.browsing import drag, names
from tests.support.pages import GATE, camera, serving
from tests.support.programs import require
from tests.support.streams import PASSWORD, Publisher, mediamtx, until
from tests.support.videos import write_video


def test_a_live_stream_shows_running_counts(passes, visit):
    with camera(passes[:45]) as (place, on), serving(f"http://me:hunter2@{place}/") as site:
        page = visit(site, "setup")
        drag(page, (80, 10), (80, 110), "line")
        page.click("nav >> text=Live")
        expect(page.locator("#live-log")).to_contain_text("Crossed line 1, forward")
        expect(page.locator("#live-counts b")).to_have_text([re.compile("[1-9]"), "0"])
        expect(page.locator("#live-stage img")).to_be_visible()
        on.clear()
        expect(page.locator("#live-stage p")).to_contain_text("lost")
        assert "hunter2" not in page.content()
        on.set()
        expect(page.locator("#live-log")).to_contain_text("No picture for")
        expect(page.locator("#live-troubles")).to_contain_text("1 outage")


def test_a_camera_that_refuses_and_a_zone_outside_are_shown_and_mended(passes, visit):
    with camera(passes[:45]) as (place, on):
        on.clear()
        with serving(f"http://{place}/", zones={"far": (900, 0, 999, 99)}) as site:
            page = visit(site)
            expect(page.locator("#live-stage p")).to_contain_text("Cannot connect")
            page.click("nav >> text=Set up")
            expect(page.locator("#setup-stage p")).to_contain_text("Cannot connect")
            on.set()
            until(lambda: site.ask("live")["outside"] == ["far"])
            page.click("text=Bring in")
            expect(names(page)).to_have_text(["far"])
            page.click("nav >> text=Live")
            expect(page.locator("#live-counts [data-name=far]")).to_be_visible()
            expect(page.locator("#live-troubles")).to_be_hidden()


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_suspended_server_is_not_shown_as_live(passes, visit):
    with camera(passes[:45]) as (place, _):
        words = ["whatmoved", "view", f"http://{place}/", "--port", "0", "--no-browser"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen([sys.executable, "-m", *words], **pipes) as process:
            try:
                url = process.stdout.readline().strip()
                page = visit(SimpleNamespace(url=url, port=url.split(":")[2][:-1]))
                expect(page.locator("#live-state")).to_contain_text("Live")
                process.send_signal(signal.SIGSTOP)
                expect(page.locator("#live-state")).to_have_text("No picture")
                expect(page.locator("#offline")).to_contain_text("not answering")
                process.send_signal(signal.SIGCONT)
                expect(page.locator("#live-state")).to_contain_text("Live")
                expect(page.locator("#offline")).to_be_hidden()
            finally:
                process.kill()


def test_an_h265_camera_over_udp_with_a_digest_login(passes, tmp_path):
    options = {"x265-params": "log-level=none:pools=none:bframes=0:repeat-headers=1"}
    path = tmp_path / "hevc.mp4"
    video = write_video(path, passes[:45], fps=15, codec="libx265", gop=15, options=options)
    with (
        mediamtx(require("mediamtx"), tmp_path, transport="udp", login="digest") as place,
        Publisher(f"rtsp://{place}/private", video, transport="udp"),
    ):
        with serving(f"rtsp://admin:{quote(PASSWORD)}@{place}/private", lines=[GATE]) as site:
            until(lambda: (counts := site.ask("live")["counts"]) and counts[0][1]["forward"])
            assert site.ask("inputs/0")["size"] == [160, 120]
        with serving(f"rtsp://admin:mistyped@{place}/private") as site:
            problem = until(lambda: site.ask("live")["problem"])
            assert "password" in problem
            assert "mistyped" not in problem
