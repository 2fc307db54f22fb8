"""The page in Chromium: first picture, tuning delay, review of 5,000 events, and a drawn search."""

import argparse
import shutil
import subprocess
import sys
from contextlib import contextmanager
from time import perf_counter

import numpy as np

from benchmarks.archives import BUILD
from benchmarks.recordings import Camera, archive
from benchmarks.search import busy_days
from tests.support.pages import busy_results, chromium
from tests.support.videos import write_video
from whatmoved.video import open_source

EVENTS = 5000
SCROLL = """async () => {
    const list = document.getElementById("review-events"), gaps = [];
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 200; ) {
        list.scrollTop += 60;
        const now = await new Promise(requestAnimationFrame);
        gaps.push(now - last);
        last = now;
    }
    return gaps;
}"""
FILTER = """() => {
    const field = document.getElementById("filter-length"), began = performance.now();
    field.value = 0.001;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    return performance.now() - began;
}"""
PLAYS = """() => {
    const video = document.querySelector("#review-stage video");
    return video && !video.paused && !video.seeking && video.readyState >= 2;
}"""
ANSWERED = """() => void (window.answered = new Promise((done) => {
    const list = document.getElementById("review-objects");
    addEventListener("pointerup", async ({ timeStamp }) => {
        do await new Promise(requestAnimationFrame);
        while (list.ariaBusy === "true");
        setTimeout(() => done((performance.now() - timeStamp) / 1000));
    }, { once: true });
}))"""
SHAPES = {
    "box": ("zone", (0.42, 0.28), (0.57, 0.55)),
    "line": ("line", (0.5, 0.19), (0.5, 0.65)),
    "line that all cross": ("line", (0.5, 0), (0.5, 1)),
}


@contextmanager
def viewing(browser, path):
    """Yield the page of a fresh `whatmoved view`, and when that command was started."""
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(120_000)
    command = [sys.executable, "-m", "whatmoved", "view", path, "--no-browser", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    began = perf_counter()
    with subprocess.Popen(command, **pipes) as process:
        try:
            page.goto(process.stdout.readline().strip(), wait_until="commit")
            yield page, began
        finally:
            page.close()
            process.terminate()


def until(page, selector, since):
    """Seconds from `since` until an element exists, looking at every frame of the page."""
    page.wait_for_function("(selector) => document.querySelector(selector)", arg=selector)
    return perf_counter() - since


def first_picture(browser, video):
    def once():
        with viewing(browser, video) as (page, began):
            return until(page, "#setup-stage img", began)

    seconds = min(once() for _ in range(3))
    print(f"From the command to the first picture: {seconds:.2f} s (target under 2)")


def tuning(browser, video):
    done = "#tune-state[data-tone=good]"
    with viewing(browser, video) as (page, _):
        page.click("nav >> text=Tune")
        page.fill("#tune-start", "120")
        for method in "auto", "gmm", "contour":
            page.select_option("#method", method)  # This also compiles its kernels if need be.
            until(page, done, 0)
            began = perf_counter()
            with page.expect_response("**/stretch"):
                page.fill("#sensitivity", "0.6" if method != "gmm" else "0.5")
            first, whole = (
                until(page, "#tune-stage[aria-busy=false]", began),
                until(page, done, began),
            )
            print(f"Tuning {method}: shown in {first:.2f} s (target 2), all 4 s in {whole:.2f} s")


def next_event(page):
    """Seconds from the key to a playing picture, a second after the key before."""
    delays = []
    for _ in range(5):
        page.wait_for_timeout(1000)
        began = perf_counter()
        page.keyboard.press("n")
        page.wait_for_function(PLAYS)
        delays.append(perf_counter() - began)
    return np.median(delays)


def review(browser, video):
    with viewing(browser, busy_results(video, BUILD / "view", EVENTS)) as (page, began):
        listed = until(page, "#review-events button", began)
        print(f"{EVENTS:,} events: listed {listed:.2f} s after the command")
        until(page, "#review-stage video", 0)
        print(f"  next event plays in {next_event(page):.2f} s")
        print(f"  a filter takes {page.evaluate(FILTER):.0f} ms")
        usual, worst = np.percentile(page.evaluate(SCROLL), [50, 95])
        print(f"  scrolling: {usual:.0f} ms a frame, 95% within {worst:.0f} ms (17 is 60 frames/s)")


def conversion(browser, video, seconds):
    hevc = video.with_name(f"{video.stem}-hevc.mp4")
    if not hevc.exists():
        with open_source(video) as source:
            frames = (frame.picture.array() for frame in source.frames(0, seconds))
            write_video(hevc, frames, codec="libx265")
    with viewing(browser, busy_results(hevc, BUILD / "view", 2)) as (page, _):
        until(page, "#review-events button", 0)
        shown = until(page, "#review-stage video", perf_counter())
        print(f"HEVC: converted and shown in {shown:.2f} s")


def drawn_search(browser):
    """From letting go of the mouse until the matches' cards have been painted."""
    day = busy_days(BUILD / "view-day", 1)
    (day / "tracks.jsonl").touch()
    with viewing(browser, day) as (page, _):
        until(page, "#review-events button", 0)
        box = page.locator("#review-stage .picture").bounding_box()
        for name, (tool, *ends) in SHAPES.items():
            delays = []
            for shift in range(5):
                page.wait_for_timeout(500)
                page.click(f"[data-find={tool}]")
                page.evaluate(ANSWERED)
                for (x, y), press in zip(ends, (page.mouse.down, page.mouse.up), strict=True):
                    page.mouse.move(
                        box["x"] + x * box["width"] + shift, box["y"] + y * box["height"]
                    )
                    press()
                delays.append(page.evaluate("answered"))
            found = f"{page.inner_text('#found-count')} of a day's 5,000 objects"
            print(f"A drawn {name}: {found} in {np.median(delays):.2f} s (target 0.3)")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="short inputs, to check that it runs")
    parser.add_argument("--search", action="store_true", help="only the drawn search")
    options = parser.parse_args()
    minutes, height = (3, 360) if options.quick else (60, 1080)
    if (program := shutil.which("chromium")) is None:
        print("Skipped: chromium is not installed")
        return
    BUILD.mkdir(parents=True, exist_ok=True)
    with chromium(program) as browser:
        drawn_search(browser)
        if options.search:
            return
        video = archive(Camera(height, 2, 2, 0), minutes * 60)
        print(f"{minutes} min of {height}p H.264")
        first_picture(browser, video)
        tuning(browser, video)
        review(browser, video)
        conversion(browser, video, 6)


if __name__ == "__main__":
    main()
