"""The page neither loses settings nor misstates them."""

import json
import shlex
import shutil

import pytest
from playwright.sync_api import expect

import whatmoved as wm
from tests.support.browsing import drag, names, rename, save, spot
from tests.support.pages import GATE, serving
from tests.support.videos import scene, write_video
from whatmoved.cli.app import run


@pytest.fixture
def config(here):
    (here / "yard.toml").write_text(
        '# Ours\nlines = [\n  "a=10,0,10,99",  # agreed\n  "b=50,0,50,99",  # for now\n]\n'
    )
    return here / "yard.toml"


def test_two_tabs_keep_each_others_edits(clip, visit):
    with serving(clip) as site:
        one, other = visit(site), visit(site, "tune")
        expect(other.locator("#tune-state")).to_have_text("1 object")
        seen = site.fetch("api/state").body
        other.route("**/api/state", lambda asked: asked.fulfill(body=seen))  # It lags behind.
        drag(one, (80, 10), (80, 110), "line")
        save(one)
        other.on("request", lambda asked: asked.method == "PUT" and other.unroute("**/api/state"))
        other.fill("#sensitivity", "0.8")
        assert save(other) == wm.Settings(sensitivity=0.8, lines=["line 1=80,10,80,110"])
        one.keyboard.press("Control+z")
        assert save(one) == wm.Settings(sensitivity=0.8)


def test_a_tab_left_open_cannot_touch_the_next_run(clip, config, visit):
    before = config.read_text()
    with serving(clip, lines=[GATE]) as site:
        page = visit(site)
        save(page)
    expect(page.locator("#save-state")).to_have_text("No connection")
    with serving(clip, config=config, port=site.port):
        expect(names(page)).to_have_text(["a", "b"])
        save(page)
    assert config.read_text() == before


def test_the_page_follows_the_file_and_keeps_its_comments(clip, config, visit):
    with serving(clip, config=config) as site:
        page = visit(site)
        expect(page.locator("#save-state")).to_have_text("Saved")
        config.write_text(config.read_text().replace("b=50", "c=60") + "hold = 5\n")
        expect(names(page)).to_have_text(["a", "c"])
        page.locator("[aria-label=Delete]").first.click()
        save(page)
        assert (
            config.read_text() == '# Ours\nlines = [\n  "c=60,0,50,99",  # for now\n]\nhold = 5\n'
        )
        config.write_text("hold = ")
        expect(page.locator("#save-state")).to_have_text("Cannot be read")


def test_a_read_only_file_stays_and_the_edit_is_kept_for_later(clip, config, visit):
    before = config.read_text()
    config.chmod(0o444)
    with serving(clip, config=config) as site:
        page = visit(site)
        drag(page, (80, 10), (80, 110), "line")
        page.click("#save")
        expect(page.locator("#notice")).to_contain_text("read-only")
        expect(page.locator("#save-state")).to_have_text("Unsaved changes")
        assert (config.read_text(), list(config.parent.iterdir())) == (before, [config])
        config.chmod(0o644)
        assert len(save(page).lines) == 3


def test_a_refused_name_or_value_is_taken_back_and_blocks_nothing(clip, config, visit):
    config.write_text('method = "gmm"\nmodel = { components = 5 }\n' + config.read_text())
    with serving(clip, config=config) as site:
        page = visit(site)
        page.locator("#shape-list input").first.fill("b")
        save(page)
        expect(page.locator("#notice")).to_contain_text("is taken, so this one is still “a”")
        page.click("nav >> text=Tune")
        page.fill("#min-size", "-5")
        page.keyboard.press("Enter")
        expect(page.locator("#notice")).to_contain_text("Not changed: min_size")
        expect(page.locator("#min-size")).to_have_value("")
        page.select_option("#method", "auto")
        expect(page.locator("#unused")).to_contain_text("components=5")
        assert save(page) == wm.Settings(lines=["a=10,0,10,99", "b=50,0,50,99"])


def test_a_shape_belongs_to_the_video_that_it_is_drawn_on(clip, here, visit, capsys):
    large = (320, 240)
    write_video(here / "day" / "large.mp4", scene(3, moving=[(1, 2)], fps=15, size=large), fps=15)
    shutil.copy(clip, here / "day")
    with serving("day") as site:
        page = visit(site)
        drag(page, (200, 20), (200, 220), "line", large)
        rename(page, "far")
        page.select_option("#input-choice", "yard.mp4")
        expect(names(page)).to_have_count(0)
        expect(page.locator("#input-facts")).to_contain_text("160×120")
        drag(page, (80, 10), (80, 110), "line")
        rename(page, "near")
        drag(page, (0, 0), (20, 20), "ignore")
        page.locator(".selected select").select_option(label="All 2 inputs")
        assert len(save(page).ignore) == 1
        page.reload()
        spot(page, (0, 0))
        expect(names(page)).to_have_text(["ignore 1", "near"])
        page.go_back()
        expect(names(page)).to_have_text(["ignore 1", "far"])
        counts = {name: each["forward"] for name, each in site.scan()["counts"]}
        assert counts == {"far": 1, "near": 2}
        command = shlex.split(page.text_content("#command"))
    assert run([*command[1:], "--json", "-j", "1"]) == 0
    printed = capsys.readouterr().out.splitlines()
    assert [list(json.loads(line)["counts"]) for line in printed] == [["far"], ["near"]]
