"""The page as people use it, in Chromium."""

import json
import re
import shlex
import shutil

import cv2
import numpy as np
import pytest

pytest.importorskip("playwright")

from playwright.sync_api import expect

import whatmoved as wm
from tests.support.pages import GATE, busy_results, camera, serving
from tests.support.streams import until
from tests.support.videos import write_video
from whatmoved.cli.app import run
from whatmoved.settings.file import read_settings

SIZE = (160, 120)


def spot(page, point, size=SIZE):
    """Where a source pixel shows on the screen."""
    image = page.locator("#setup-stage:not([inert]) img")
    expect(image).to_be_visible()
    box = image.bounding_box()
    assert box["width"] / box["height"] == pytest.approx(size[0] / size[1], rel=0.01)
    scale = box["width"] / size[0]
    return box["x"] + point[0] * scale, box["y"] + point[1] * scale


def drag(page, start, end, tool=None):
    start, end = spot(page, start), spot(page, end)
    if tool:
        page.click(f"[data-tool={tool}]")
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def save(page):
    with page.expect_response("**/settings/file"):
        page.click("#save")
    expect(page.locator("#save-state")).to_have_text("Saved")
    return read_settings(page.inner_text("#save-path"))


def rename(page, name):
    page.fill("#shape-list .selected input", name)
    page.keyboard.press("Enter")


def centre_of(page, selector, colour_test):
    """The middle of the matching pixels in a screenshot of an element, as shares of its sides."""
    shot = page.locator(selector).screenshot()
    image = cv2.imdecode(np.frombuffer(shot, np.uint8), cv2.IMREAD_COLOR).astype(int)
    rows, columns = np.nonzero(colour_test(*image.transpose(2, 0, 1)))
    return len(rows) and (np.median(columns) / image.shape[1], np.median(rows) / image.shape[0])


def is_square(blue, green, red):
    return (blue < 90) & (green > 190) & (red > 210)


def boxes_the_square(page):
    """Whether a box is drawn around the square that the video really shows."""
    centre = centre_of(page, "#review-stage .picture", is_square)
    sides = """([x, y]) => {
        const canvas = document.querySelector("#review-stage canvas");
        const { width, height } = canvas;
        const inked = (from, to) => canvas.getContext("2d")
            .getImageData(x * width, from * height, 1, (to - from) * height).data.some(Boolean);
        return inked(y - 0.14, y - 0.05) && inked(y + 0.05, y + 0.14);
    }"""
    return centre and page.evaluate(sides, [float(share) for share in centre])


def test_draw_scan_save_and_get_the_same_from_the_command(clip, visit, capsys):
    with serving(clip) as site:
        page = visit(site)
        drag(page, (80, 10), (80, 110), "line")
        rename(page, "gate")
        page.click("nav >> text=Scan")
        page.click("text=Start scan")
        expect(page.locator("#scan-title")).to_have_text("Scan finished")
        expect(page.locator("#scan-counts [data-name=gate] b")).to_have_text(["2", "0"])
        page.locator("#scan-events button").nth(1).click()
        expect(page.locator("#review-counts [data-name=gate] b")).to_have_text(["2", "0"])
        expect(page.locator("#review-events [aria-current]")).to_contain_text("0:04")
        with page.expect_download() as table:
            page.click("#table-download")
        assert len(table.value.path().read_text().splitlines()) == 3
        with page.expect_download() as cut:
            page.click("#clip")
        assert cut.value.suggested_filename == "yard-0-00-04.mp4"
        page.click("nav >> text=Set up")
        assert save(page).lines == (wm.Line("gate", (80, 10), (80, 110)),)
        command = shlex.split(page.text_content("#command"))
    assert run([*command[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["counts"] == {"gate": {"forward": 2, "backward": 0}}


def test_coordinates_hold_at_any_window_size(clip, visit):
    with serving(clip) as site:
        page = visit(site, device_scale_factor=1.25)
        for width, height in (1500, 520), (900, 1000), (360, 700):
            page.set_viewport_size({"width": width, "height": height})
            drag(page, (13, 17), (141, 99), "zone")
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        corners = ((13, 17), (141, 17), (141, 99), (13, 99))
        assert [zone.points for zone in save(page).zones] == [corners] * 3


def test_rotated_video_is_drawn_on_and_played_upright(passes, tmp_path, visit):
    video = write_video(tmp_path / "turned.mp4", passes, fps=15, rotation=90)
    with serving(video) as site:
        page = visit(site)
        points = [spot(page, point, SIZE[::-1]) for point in ((10, 80), (110, 80))]
        page.keyboard.press("l")
        for point in points:
            page.mouse.click(*point)
        assert save(page).lines == (wm.Line("line 1", (10, 80), (110, 80)),)
        assert site.scan()["counts"] == [["line 1", {"forward": 2, "backward": 0}]]
        page.click("nav >> text=Review")
        until(lambda: boxes_the_square(page))


def test_anamorphic_video_has_its_true_shape_and_clocks_their_zone(passes, tmp_path, visit):
    path, options = tmp_path / "20250601_160000.mp4", {"x264-params": "sar=2/1"}
    with serving(write_video(path, passes, fps=15, options=options), timezone="-04:00") as site:
        page = visit(site)
        points = [spot(page, point, (320, 120)) for point in ((160, 10), (160, 110))]
        page.keyboard.press("l")
        for point in points:
            page.mouse.click(*point)
        assert save(page).lines == (wm.Line("line 1", (80, 10), (80, 110)),)
        site.scan()
        page.click("nav >> text=Review")
        until(lambda: boxes_the_square(page))
        box = page.locator("#review-stage .picture").bounding_box()
        assert box["width"] / box["height"] == pytest.approx(8 / 3, rel=0.01)
        card = page.locator("#review-events button").first
        expect(card).to_contain_text(re.compile("16:00:0[01].*2025-06-01, UTC-04:00"))


def test_shapes_are_dragged_named_deleted_and_undone(clip, visit):
    name = '<img src=x onerror="alert(1)">'
    with serving(clip, lines=[GATE]) as site:
        page = visit(site)
        drag(page, (100, 20), (140, 60), "ignore")
        rename(page, name)
        drag(page, (120, 40), (125, 50))
        drag(page, (145, 70), (150, 100))
        drag(page, (125, 30), (125, 15))
        page.click("[aria-label='Reverse direction']")
        saved = save(page)
        assert saved.ignore == (((105, 30), (125, 15), (145, 30), (150, 100), (105, 70)),)
        assert (saved.ignore_names, saved.lines[0].start) == ((name,), (80, 120))
        page.locator("[aria-label=Delete]").last.click()
        assert save(page).ignore == ()
        page.keyboard.press("Control+z")
        page.click("#undo")
        page.click("#redo")
        assert save(page) == saved
        page.reload()
        expect(page.locator("#setup-stage .ignore text")).to_have_text(name)
        assert page.locator("img[src=x]").count() == 0


def test_the_keyboard_alone_draws(clip, visit):
    with serving(clip) as site:
        page = visit(site)
        spot(page, (0, 0))
        page.focus("[data-tool=line]")
        for key in ["Enter", "Shift+ArrowRight", "Tab", "ArrowUp", "z", "Enter", "Delete"]:
            page.keyboard.press(key)
        saved = save(page)
        assert (saved.lines, saved.zones) == ((wm.Line("line 1", (90, 23), (90, 96)),), ())


def test_a_finger_draws_and_drags(clip, visit):
    with serving(clip) as site:
        page = visit(site, size=(390, 800), has_touch=True, is_mobile=True)
        spot(page, (0, 0))
        page.tap("[data-tool=zone]")
        for point in (20, 20), (140, 20), (80, 100), (20, 20):
            page.touchscreen.tap(*spot(page, point))
        touches = page.context.new_cdp_session(page)
        for kind, points in ("Start", [(80, 100)]), ("Move", [(60, 60)]), ("End", []):
            at = [dict(zip("xy", spot(page, point), strict=True)) for point in points]
            touches.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": at})
        assert save(page).zones[0].points == ((20, 20), (140, 20), (60, 60))


def test_tuning_follows_the_settings(clip, visit):
    with serving(clip) as site:
        page = visit(site, "tune")
        expect(page.locator("#tune-state")).to_have_text("1 object")
        expect(page.locator("#tune .picture img")).to_have_count(3)
        page.fill("#min-size", "100")
        page.keyboard.press("Enter")
        expect(page.locator("#tune-state")).to_have_text("0 objects")
        page.select_option("#method", "morph")
        page.fill("#sensitivity", "0.8")
        assert save(page) == wm.Settings(method="morph", sensitivity=0.8, min_size=100)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("hevc.mp4", {"codec": "libx265", "options": {"crf": "18"}}),
        ("mjpeg.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("h264.ts", {}),
    ],
)
def test_what_browsers_cannot_play_plays(name, encoding, passes, tmp_path, visit):
    video = write_video(tmp_path / name, passes, fps=15, **encoding)
    with serving(wm.scan(video, merge_gap=5, output=tmp_path / "out").folder) as site:
        page = visit(site)
        until(lambda: boxes_the_square(page))
        page.select_option("#speed", "4")
        page.click("#review-events button")
        # The event is longer than one piece.
        expect(page.locator("#clock")).to_have_text(re.compile(r"0:06\.[4-7]"))
        page.evaluate("position.value = 5.5; position.dispatchEvent(new Event('input'))")
        until(lambda: (at := centre_of(page, "#review-stage .picture", is_square)) and at[0] > 0.67)
        until(lambda: boxes_the_square(page))


def test_thousands_of_events_are_filtered_and_stepped_through(clip, tmp_path, visit):
    with serving(busy_results(clip, tmp_path / "out", 5000)) as site:
        page = visit(site)
        count, current = page.locator("#event-count"), page.locator("#review-events [aria-current]")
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
        expect(page.locator("#event-count")).to_have_text("1 of 4")
        page.click("#review-events button")
        page.click("#why")
        expect(page.locator("#tune-start-value")).to_have_text(re.compile(r"0:0[2-5]\."))


def test_errors_appear_in_plain_words(clip, tmp_path, visit):
    folder = tmp_path / "day"
    folder.mkdir()
    (folder / "a&amp;b.mp4").write_bytes(b"no video")
    shutil.copy(clip, folder)
    with serving(folder) as site:
        page = visit(site)
        expect(page.locator("#setup-stage p")).to_contain_text("a&amp;b.mp4: ")
        page.select_option("#input-choice", "yard.mp4")
        spot(page, (0, 0))
    page.click("#save")
    expect(page.locator("#notice")).to_contain_text("whatmoved is not answering")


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
