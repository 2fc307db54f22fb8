import shutil

import pytest

import whatmoved as wm
from tests.support.scenes import film, with_box, yard
from tests.support.videos import write_video

RED, BLUE, WHITE = (40, 40, 200), (200, 70, 30), (245, 245, 245)


def evening(time, ground):
    """A slow red box goes right along the top, and later a fast, large blue one left below."""
    ground = with_box(ground, 80 * (time - 1) - 24, 30, colour=RED)
    return with_box(ground, 320 - 160 * (time - 6), 150, (60, 50), BLUE)


def night(time, ground):
    return with_box(ground, 120 * (time - 1) - 24, 150, colour=WHITE)


@pytest.fixture(scope="session")
def scanned(tmp_path_factory):
    """`videos`, two files of one camera with an hour between their starts, and their `out`."""
    folder, ground = tmp_path_factory.mktemp("archive"), yard()
    for name, draw, seconds in ("220000", evening, 9), ("230000", night, 5):
        frames = film(lambda time, draw=draw: draw(time, ground), seconds)
        video = write_video(folder / "videos" / f"cam_20250331_{name}.mp4", frames)
        wm.scan(video, output=folder / "out")
    return folder


@pytest.fixture
def archive(scanned, tmp_path, monkeypatch):
    """The current folder is a copy of `scanned`."""
    monkeypatch.chdir(shutil.copytree(scanned, tmp_path / "a" / "b" / "here"))
