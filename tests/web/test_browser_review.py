"""Scanning and reviewing, in Chromium."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import expect

import whatmoved as wm
from tests.support.browsing import boxes_the_square, click_timeline
from tests.support.pages import busy_results, pausing_scans, serving
from tests.support.streams import until
from tests.support.videos import write_video
from whatmoved.cli.app import run


def test_thousands_of_events_are_filtered_and_stepped_through(clip, tmp_path, visit):
    with serving(busy_results(clip, tmp_path / "out", 5000)) as site:
        page = visit(site)
        count, current = page.locator("#found-count"), page.locator("#review-events [aria-current]")
        expect(count).to_have_text("5,000")
        assert page.locator("#review-events button").count() < 40
        for key, size in ("n", 30), ("ArrowRight", 40), ("p", 30):
            page.keyboard.press(key)
            expect(current).to_contain_text(f"{size} px")
        page.fill("#filter-size", "45")
        expect(count).to_have_text("1,000 of 5,000")
        box = page.locator("#timeline").bounding_box()
        page.mouse.click(box["x"] + box["width"] * 0.8, box["y"] + 20)
        expect(current).to_contain_text(re.compile("0:05.*50 px"))
        page.mouse.down()
        page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + 20)
        page.mouse.up()
        expect(count).to_have_text(re.compile(r"(49\d|50\d) of 5,000"))


def test_events_are_filtered_by_zone_and_length(clip, tmp_path, visit):
    zones = {"<b>left</b>": (0, 0, 40, 120), "all": (0, 0, 160, 120)}
    with serving(wm.scan(clip, zones=zones, min_event=0, output=tmp_path / "out").folder) as site:
        page = visit(site)
        page.select_option("#filter-zone", "<b>left</b>")
        expect(page.locator("#review-events button")).to_contain_text(["<b>left</b>"] * 2)
        page.select_option("#filter-zone", "all")
        page.fill("#filter-length", "1.5")
        expect(page.locator("#found-count")).to_have_text("1 of 4")
        page.click("#review-events button")
        page.click("#why")
        expect(page.locator("#tune-start-value")).to_have_text(re.compile(r"0:0[2-5]\."))


def test_a_scan_keeps_what_the_one_before_wrote(clip, visit, monkeypatch):
    folder = wm.scan(clip, output="out", clips=True, digest=True).folder
    with serving(clip, output=Path("out")) as site, pausing_scans(monkeypatch, 4) as go_on:
        page = visit(site, "scan")
        page.click("text=Start scan")
        expect(page.locator("#scan-events button")).to_have_count(1)
        with page.expect_response(lambda answer: answer.request.method == "DELETE"):
            page.click("#scan-cancel")
        go_on.set()
        expect(page.locator("#scan-problems")).to_contain_text("whole results are kept")
        assert len(site.ask("review")["parts"][0]["events"]) == 2
        page.click("#scan-all")
        expect(page.locator("#scan-title")).to_have_text("Scan finished")
    assert {"digest.mp4", "report.html"} < {path.name for path in folder.iterdir()}
    assert len(list(folder.glob("clips/*.mp4"))) == 2


def test_review_follows_a_scan(clip, visit, monkeypatch):
    with serving(clip) as site, pausing_scans(monkeypatch, 4) as go_on:
        page = visit(site, "review")
        expect(page.locator("#review-empty")).to_be_visible()
        site.ask("scan", "POST")
        expect(page.locator("#found-count")).to_have_text("1")
        go_on.set()
        expect(page.locator("#found-count")).to_have_text("2")
        expect(page.locator("#review-warnings")).to_be_hidden()
        expect(page.locator("#review-events [aria-current]")).to_contain_text("0:01")


def test_moved_results_play_their_clips_and_name_what_failed(clip, passes, here, visit):
    (here / "day").mkdir()
    shutil.copy(clip, here / "day")
    (here / "day" / "broken.mp4").write_bytes(b"no video")
    assert run(["scan", "day", "-o", "out", "--clips", "--before", "0.2", "-j", "1"]) == 1
    shutil.move("out", here.with_name("moved"))
    write_video(here / "day" / "yard.mp4", [frame // 4 for frame in passes], fps=15)
    with serving(here.with_name("moved")) as site:
        page = visit(site)
        expect(page.locator("#review-warnings")).to_contain_text(
            re.compile("1 input could not be scanned.*broken.mp4")
        )
        expect(page.locator("#review-events img")).to_have_count(2)
        page.keyboard.press("n")
        expect(page.locator("#clock")).to_have_text(re.compile(r"0:0(4\.[5-9]|5)"))
        page.keyboard.press(" ")
        until(lambda: boxes_the_square(page))
        assert "is not the video that was scanned" in site.refusal("inputs/0/picture")


def test_keys_work_after_a_menu_and_the_place_outlasts_a_reload(clip, tmp_path, visit):
    with serving(wm.scan(clip, output=tmp_path / "out").folder) as site:
        page = visit(site)
        current, play = page.locator("#review-events [aria-current]"), page.locator("#play")
        expect(current).to_contain_text("0:01")
        page.click("#advance")
        page.keyboard.press(" ")
        expect(play).to_have_accessible_name("Pause")
        expect(page.locator("#advance")).to_be_checked()
        page.click("#advance")
        page.focus("#speed")
        page.keyboard.press("ArrowRight")
        expect(current).to_contain_text("0:04")
        expect(page.locator("#speed")).to_have_value("1")
        click_timeline(page, 0.45, to=0.95)
        for come_back in page.reload, lambda: (page.click("nav >> text=Tune"), page.go_back()):
            come_back()
            expect(page.locator("#found-count")).to_have_text("1 of 2")
            expect(current).to_contain_text("0:04")


def test_any_time_plays_with_its_date_its_file_and_whether_it_was_scanned(passes, here, visit):
    for name in "20250601_235955", "20250602_000007":
        write_video(here / "day" / f"{name}.mp4", passes, fps=15)
    with serving("day", join=True, timezone="UTC") as site:
        site.scan()
        page = visit(site, "review")
        where = page.locator("#where")
        expect(where).to_have_text(re.compile(r"2025-06-01 23:59:5\d UTC · 20250601_235955.mp4"))
        click_timeline(page, 15 / 19)
        expect(where).to_have_text(re.compile(r"2025-06-02 00:00:1\d UTC · 20250602_000007.mp4"))
    with serving(wm.scan(here / "day" / f"{name}.mp4", end=3, output="out").folder) as site:
        page = visit(site)
        page.click("#review-events button")
        expect(page.locator("#where")).to_contain_text("Not scanned")
        expect(page.locator("#clock")).to_have_text("0:07.0")
