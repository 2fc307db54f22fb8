"""The page as people use it, in Chromium."""

import json
import re
import shlex
import shutil

import pytest

pytest.importorskip("playwright")

from playwright.sync_api import expect

import whatmoved as wm
from tests.support.browsing import SIZE, boxes_the_square, drag, rename, save, spot
from tests.support.pages import GATE, serving
from tests.support.streams import until
from tests.support.videos import write_video
from whatmoved.cli.app import run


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
            page.click("#download")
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


def test_an_area_inside_another_is_dragged(clip, visit):
    with serving(clip, zones={"all": (0, 0, 160, 120)}, ignore=[(40, 40, 100, 100)]) as site:
        page = visit(site)
        drag(page, (70, 70), (80, 75))
        saved = save(page)
        assert (saved.ignore[0][0], saved.zones[0].points[0]) == ((50, 45), (0, 0))


def test_undo_while_drawing_takes_back_a_corner(clip, visit):
    with serving(clip) as site:
        page = visit(site)
        drag(page, (80, 10), (80, 110), "line")
        page.keyboard.press("z")
        for point in (20, 20), (60, 20), (99, 99):
            page.mouse.click(*spot(page, point))
        page.keyboard.press("Control+z")
        for point in (40, 60), (20, 20):
            page.mouse.click(*spot(page, point))
        saved = save(page)
        assert (len(saved.lines), saved.zones[0].points) == (1, ((20, 20), (60, 20), (40, 60)))


def test_a_double_click_on_a_bin_deletes_one_shape(clip, visit):
    with serving(clip, lines=["a=10,0,10,99", "b=50,0,50,99"]) as site:
        page = visit(site)
        page.locator("[aria-label=Delete]").first.dblclick()
        assert [line.name for line in save(page).lines] == ["b"]


def test_a_line_starts_just_outside_the_picture(clip, visit):
    with serving(clip) as site:
        page = visit(site)
        drag(page, (-1.5, 60), (162, 60), "line")
        assert save(page).lines == (wm.Line("line 1", (0, 60), (160, 60)),)


def test_a_long_name_hides_neither_the_counts_nor_the_arrow(clip, visit):
    name = "Northbound carriageway, all lanes"
    with serving(clip, lines={name: (40, 60, 70, 60)}) as site:
        page = visit(site)
        spot(page, (0, 0))
        plate, line = (page.locator(f".editing {s}").bounding_box() for s in ("rect", ".outline"))
        assert plate["y"] >= line["y"] + line["height"]  # The arrow points up.
        page.click("nav >> text=Scan")
        last = page.locator("#scan-counts .figure").nth(1).bounding_box()
        card = page.locator(".card:has(#scan-counts)").bounding_box()
        assert last["x"] + last["width"] < card["x"] + card["width"]
