"""What people do on the page, and what they see there."""

import pytest
from playwright.sync_api import expect

from whatmoved.settings.file import read_settings

SIZE = (160, 120)


def spot(page, point, size=SIZE, stage="setup"):
    """Where a source pixel shows on the screen."""
    image = page.locator(f"#{stage}-stage:not([inert]) :is(img, video)")
    expect(image).to_be_visible()
    box = image.bounding_box()
    assert box["width"] / box["height"] == pytest.approx(size[0] / size[1], rel=0.01)
    scale = box["width"] / size[0]
    return box["x"] + point[0] * scale, box["y"] + point[1] * scale


def drag(page, start, end, tool=None, size=SIZE, stage="setup"):
    start, end = spot(page, start, size, stage), spot(page, end, size, stage)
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


SQUARE = """(() => {
    const video = document.querySelector("#review-stage video");
    if (!(video?.readyState >= 2)) return null;
    const context = new OffscreenCanvas(100, 100).getContext("2d");
    context.drawImage(video, 0, 0, 100, 100);
    const { data } = context.getImageData(0, 0, 100, 100);
    const yellow = [...Array(10000).keys()].filter(
        (i) => data[4 * i] > 200 && data[4 * i + 1] > 180 && data[4 * i + 2] < 100);
    const mean = (of) => yellow.reduce((total, i) => total + of(i), 0) / yellow.length / 100;
    return yellow.length ? [mean((i) => i % 100), mean((i) => i / 100)] : null;
})()"""
"""The middle of the square that the player's video shows, as shares of the picture's sides."""


def boxes_the_square(page):
    """Whether a box is drawn around the square that the video really shows."""
    return page.evaluate(f"""((centre) => {{
        if (!centre) return false;
        const [[x, y], canvas] = [centre, document.querySelector("#review-stage canvas")];
        const {{ width, height }} = canvas;
        const inked = (from, to) => canvas.getContext("2d")
            .getImageData(x * width, from * height, 1, (to - from) * height).data.some(Boolean);
        return inked(y - 0.14, y - 0.05) && inked(y + 0.05, y + 0.14);
    }})({SQUARE})""")


def names(page):
    """The shapes drawn in Set up."""
    return page.locator("#setup-stage .shape text")


def click_timeline(page, share, to=None):
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] * share, box["y"] + 30)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * (to or share), box["y"] + 30)
    page.mouse.up()


def seek(page, time):
    page.evaluate(f"position.value = {time}, position.dispatchEvent(new Event('input'))")
