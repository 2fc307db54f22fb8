"""Video plays in each browser, whatever its codec."""

import pytest

import whatmoved as wm
from tests.support.browsing import SQUARE, boxes_the_square, seek
from tests.support.pages import chromium, serving
from tests.support.programs import require
from tests.support.streams import until
from tests.support.videos import write_video

ENCODINGS = {
    "h264.mp4": {},
    "h264.ts": {},
    "hevc.mp4": {"codec": "libx265", "options": {"crf": "18"}},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
}


@pytest.fixture(scope="module", params=["chromium", "firefox-esr"])
def page(request):
    program = require(request.param)
    if request.param == "chromium":
        with chromium(program) as browser:
            yield browser.new_page()
    else:
        from tests.support.firefox import firefox

        with firefox(program) as tab:
            yield tab


@pytest.fixture(scope="module")
def results(passes, tmp_path_factory):
    """By the video's name, the folder of a scan with one event, from 1 to 6 s."""
    folder = tmp_path_factory.mktemp("codecs")
    options = {"merge_gap": 5, "output": folder / "out", "before": 1, "report": True, "clips": True}
    return {
        name: wm.scan(write_video(folder / name, passes, fps=15, **encoding), **options).folder
        for name, encoding in ENCODINGS.items()
    }


@pytest.mark.parametrize("name", ENCODINGS)
def test_the_page_plays_it_to_the_end_under_its_boxes(name, results, page):
    with serving(results[name]) as site:
        page.goto(site.url)
        until(lambda: boxes_the_square(page))
        page.evaluate("speed.value = 4, speed.dispatchEvent(new Event('change'))")
        page.click("#review-events button")
        until(lambda: page.evaluate("clock.value") in ("0:07.0", "0:06.9"))
        seek(page, 5.5)
        until(lambda: (at := page.evaluate(SQUARE)) and at[0] > 0.67)
        until(lambda: boxes_the_square(page))


@pytest.mark.parametrize("name", ["h264.ts", "hevc.mp4", "mjpeg.avi"])
def test_the_report_plays_its_clip_from_the_event(name, results, page):
    page.goto((results[name] / "report.html").as_uri())
    page.click(".gallery button")
    page.click("dialog .play")
    video = "document.querySelector('dialog video')"
    until(lambda: page.evaluate(f"{video}.videoWidth && {video}.currentTime > 1.2"))
    assert page.evaluate(f"{video}.played.start(0)") == pytest.approx(0.5, abs=0.2)
