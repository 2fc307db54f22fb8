import re
import shutil
from contextlib import contextmanager
from dataclasses import replace

import cv2
import pytest

pytest.importorskip("playwright")

from playwright.sync_api import expect, sync_playwright

import whatmoved as wm
from tests.support.programs import require
from whatmoved.render.report.page import write_report

NAME = "</script><b id=bold>Tür</b> &amp; <!--data--> /*script*/"


@pytest.fixture(scope="module")
def result(street, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    video = shutil.copy(street, folder / "a #1 100%.mp4")
    options = {"report": True, "clips": True, "started_at": "2025-03-31 22:00:00+02:00"}
    return wm.scan(video, lines={NAME: (80, 0, 80, 120)}, output=folder / "out", **options)


@pytest.fixture(scope="module")
def opened():
    """Opens a report in a real browser, and checks that it loads nothing and logs no error."""
    chromium = require("chromium")

    @contextmanager
    def open_report(path):
        page, troubles = browser.new_page(timezone_id="Asia/Tokyo"), []
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("request", lambda ask: ask.is_navigation_request() or troubles.append(ask.url))
        page.goto(path.as_uri())
        yield page
        page.close()
        assert troubles == []

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield open_report


def test_maps_light_up_where_the_square_passed(result):
    for name in ("heat.jpg", "paths.jpg"):
        rows = cv2.imread(str(result.folder / name))[:, 150:400].max(axis=2).mean(axis=1)
        assert 60 <= rows.argmax() * 120 / len(rows) <= 84
        assert rows.max() > 1.5 * rows[len(rows) // 4]


def test_one_input(result, opened):
    with opened(result.folder / "report.html") as page:
        expect(page.locator("h1")).to_have_text("a #1 100%.mp4")
        expect(page.get_by_role("heading", name=f"Crossings of {NAME}")).to_be_visible()
        assert page.locator("#bold").count() == 0
        cards = page.locator(".gallery button")
        expect(cards).to_have_text([re.compile(f"22:00:0{s}.*2025-03-31, UTC.02:00") for s in "14"])
        expect(page.locator("img")).to_have_count(4)
        page.wait_for_function("[...document.images].every((image) => image.complete)")
        assert page.evaluate("[...document.images].map(i => i.naturalWidth)") == [
            160,
            160,
            960,
            960,
        ]

        timeline = page.locator("canvas")
        timeline.click(position={"x": timeline.bounding_box()["width"] * 0.75, "y": 20})
        expect(cards).to_contain_text(["22:00:04"])
        page.get_by_role("button", name="Show all").click()

        cards.first.click()
        page.keyboard.press("ArrowRight")
        expect(page.locator("dialog h2")).to_contain_text("Event 2")
        link = page.get_by_role("link", name="The clip's file").evaluate("link => link.href")
        assert link == (result.folder / result.clips[1].file).as_uri()


def test_a_batch_with_thousands_of_events(result, opened, tmp_path):
    events = [
        replace(result.events[0], id=i + 1, start=9.0 * i, end=9.0 * i + 1 + i / 1000)
        for i in range(3000)
    ]
    busy = replace(result, source="busy.mp4", events=events, end=27000.0)
    write_report([result, busy], tmp_path / "all.html", failures=[("b.mp4", f"b.mp4: {NAME}")])
    with opened(tmp_path / "all.html") as page:
        expect(page.locator(".alert")).to_contain_text(NAME)
        expect(page.get_by_text("3,002 events")).to_be_visible()
        page.get_by_role("link", name="busy.mp4").click()
        expect(page.get_by_text("3,000 events")).to_be_visible()
        page.get_by_label("Order").select_option("Longest first")
        expect(page.locator(".gallery button").first).to_contain_text(re.compile("05:29:51.*04-01"))
        page.locator(".gallery").evaluate("list => (list.scrollTop = list.scrollHeight)")
        expect(page.locator(".gallery button").last).to_contain_text("22:00:00")
        assert page.locator("main *").count() < 1000
