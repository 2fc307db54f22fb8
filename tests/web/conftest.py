import pytest

from tests.support.pages import chromium
from tests.support.programs import require
from tests.support.streams import PATIENCE
from tests.support.videos import scene, write_video


@pytest.fixture(scope="session")
def passes():
    """160×120 frames in which a square goes left to right, from 1 to 2 s and from 4 to 6 s."""
    return list(scene(7, moving=[(1, 2), (4, 6)], fps=15))


@pytest.fixture(scope="session")
def clip(tmp_path_factory, passes):
    return write_video(tmp_path_factory.mktemp("clip") / "yard.mp4", passes, fps=15, gop=15)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """The empty folder in which the command is started."""
    folder = tmp_path / "here"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="module")
def browser():
    with chromium(require("chromium")) as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a site in a new tab. A script error, or a request to elsewhere, fails the test."""
    contexts, faults = [], []

    def open_page(site, view="", *, size=(1000, 700), **options):
        viewport = {"width": size[0], "height": size[1]}
        contexts.append(browser.new_context(viewport=viewport, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE * 1000)
        ours = (f"http://127.0.0.1:{site.port}/", "data:", "blob:")
        page.on("pageerror", faults.append)
        page.on("request", lambda asked: asked.url.startswith(ours) or faults.append(asked.url))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(f"{site.url}#{view}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
