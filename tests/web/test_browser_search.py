"""Searching by drawing, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect

import whatmoved as wm
from tests.support import toys
from tests.support.browsing import drag, rename, save
from tests.support.pages import serving


@pytest.fixture(scope="module")
def parade(tmp_path_factory):
    """From 23:59:54, a red person, a blue car that goes back, and something yellow lower down."""
    folder = tmp_path_factory.mktemp("parade")
    blocks = (
        toys.block(toys.RED, 1, 4),
        toys.block(toys.BLUE, 6, 9, size=(60, 34), way=(256, 4)),
        toys.block(toys.YELLOW, 11, 14, top=175),
    )
    video = toys.film(folder / "20250601_235954.mp4", 15, blocks)
    options = {"labels": toys.Scripted(), "timezone": "UTC", "metres_per_pixel": 0.1}
    return wm.scan(video, output=folder / "out", report=True, **options).folder


def draw(page, start, end):
    drag(page, start, end, size=toys.SIZE, stage="review")


def test_a_line_finds_what_crossed_it_and_filters_narrow_that(parade, visit):
    with serving(parade) as site:
        page = visit(site)
        cards = page.locator("#review-objects button")
        page.click("[data-find=line]")
        draw(page, (160, 10), (160, 230))
        expect(cards).to_contain_text(["red person", "blue car", "yellow"])
        expect(page.locator("#review-objects img")).to_have_count(3)
        expect(page.locator("#review-counts b")).to_have_text(["2", "1"])
        page.click("#more-filters summary")
        for name, value, found in [
            ("direction", "backward", ["car"]),
            ("label", "person", ["person"]),
            ("colour", "yellow", ["yellow"]),
            ("start", "2025-06-02T00:00:04", ["yellow"]),
            ("after", "23:00", ["person"]),
            ("max_size", "10", []),
            ("change", "left", []),
        ]:
            field = page.locator(f"[name={name}]")
            is_menu = field.evaluate("field => field.matches('select')")
            for text, expected in (value, found), ("", ["person", "car", "yellow"]):
                field.select_option(text) if is_menu else (field.fill(text), field.blur())
                expect(cards).to_have_text([re.compile(each) for each in expected])
        draw(page, (160, 230), (160, 165))
        expect(cards).to_have_count(2)
        page.select_option("[name=direction]", "backward")
        cards.filter(has_text="car").click()
        expect(page.locator("#where")).to_contain_text("2025-06-02 00:00:0")
        page.reload()
        expect(cards).to_have_text([re.compile(r"00:00:01.*blue car · (29|30|31)\skm/h")])
        page.click("#show-tables")
        expect(page.locator("#tables")).to_contain_text(
            re.compile(r"backwardcar1(29|30|31)\.\d km/h")
        )
        page.keyboard.press("Escape")
        with page.expect_download() as table:
            page.click("#download")
        assert len(table.value.path().read_text().splitlines()) == 2
        with page.expect_download() as cut:
            page.click("#clip")
        assert cut.value.suggested_filename == "20250601_235954-0-00-07.mp4"


def test_a_drag_draws_a_box_though_the_video_is_gone(parade, tmp_path, visit):
    video = shutil.copy(next(parade.parents[1].glob("*.mp4")), tmp_path / "gone.mp4")
    folder = wm.scan(video, output="out", report=True).folder
    video.unlink()
    with serving(folder) as site:
        page = visit(site, size=(390, 800))
        expect(page.locator("#review-stage p")).to_contain_text("no longer at")
        draw(page, (100, 170), (200, 238))
        expect(page.locator("#review-objects button:has(img)")).to_have_text([re.compile("yellow")])
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        draw(page, (100, 130), (200, 180))
        expect(page.locator("#review-counts")).to_contain_text("2touched0visits")
        page.click("#find-clear")
        expect(page.locator("#found-count")).to_have_text("3")


def test_events_are_filtered_by_label_and_a_click_still_plays(parade, visit):
    with serving(parade) as site:
        page = visit(site)
        page.select_option("#filter-label", "car")
        expect(page.locator("#review-events button")).to_have_text([re.compile("car")])
        page.locator("#review-stage video").wait_for()
        page.click("#review-stage")
        expect(page.locator("#play")).to_have_accessible_name("Pause")


def test_labels_are_switched_and_directions_follow_their_line(clip, here, visit, monkeypatch):
    monkeypatch.setattr("whatmoved.labels.is_installed", lambda: True)
    config = here / "yard.toml"
    config.write_text('labels = "ours/model"\nlines = "a=80,0,80,120"\ndirections = ["a=in,out"]\n')
    with serving(clip, config=config) as site:
        page = visit(site, "scan")
        page.uncheck("#labels")
        page.check("#labels")
        page.select_option("#only", label="person")
        page.click("nav >> text=Set up")
        page.click("[aria-label=Delete]")
        page.click("#undo")
        page.click("#shape-list input")
        rename(page, "door")
        saved = save(page)
        assert (saved.labels, saved.only) == ("ours/model", ("person",))
        assert saved.directions == ("door=in,out",)
        assert "true or false" in site.refusal("settings", "PUT", site.change(labels="another"))
        assert site.scan(labels=False)["directions"] == [["door", ["in", "out"]]]
