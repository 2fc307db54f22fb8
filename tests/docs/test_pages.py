"""The manual's examples run as they are printed."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import cv2
import pytest

from tests.support.roads import Road
from tests.support.scans import run_command
from tests.support.videos import backdrop, scene, write_video
from whatmoved.settings import Settings

DOCS = Path(__file__).parents[2] / "docs"
SIZE = (640, 360)

# What each page must have printed, and the files that it must have made.
PAGES = {
    "settings.md": (r"gate +1 +0", []),
    "outputs.md": (r"forward", ["out/street/clips/0001-*.mp4", "out/street/report.html"]),
    "library.md": (r"'forward': 1, 'backward': 0(?s:.*)ZoneVisit", ["out/street/report.html"]),
    "search.md": (r"yellow(?s:.*)23:15:02", ["handover/report.html"]),
    "how-to/search-cctv.md": (r"23:15:02(?s:.*)Not scanned", ["handover/digest.mp4"]),
    "how-to/count-traffic.md": (r"north +1 +(49|50)\.\d km/h", ["traffic/road/annotated.mp4"]),
    "how-to/follow-an-animal.md": (r"anywhere.* 10\d\.\d cm", ["tables/measures.csv"]),
    "how-to/gate-a-neural-detector.md": (r"\{\d+: '\w+'\}\nthe model ran on [12]\d frames", []),
    "how-to/move-over.md": (r"1 event", ["events/street/clips/0001-*.mp4"]),
}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    frames = scene(3.5, moving=[(1.2, 3.2)], fps=10, size=SIZE)
    video = write_video(folder / "street.mp4", frames, fps=10)
    halls = (f"recordings/hall_20250331_{time}.mp4" for time in ("215900", "231500"))
    for name in ("trials/mouse.mp4", *halls):
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(video, folder / name)
    write_video(folder / "road.mp4", Road().frames(4.5))
    cv2.imwrite(str(folder / "empty.png"), backdrop(SIZE))
    return folder


@pytest.mark.parametrize("page", PAGES)
def test_a_page_runs(page, examples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "here"))
    printed, names = "", {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S):
        if language == "toml":
            Path(code.splitlines()[0].removeprefix("# ")).write_text(code)
        elif language == "python":
            exec(code, names)
            printed += capsys.readouterr().out
        elif language == "sh":
            for _, *words in map(shlex.split, code.splitlines()):
                ran = run_command(capsys, *words, *["--jobs=1"] * (words[0] == "scan"))
                assert ran.status == 0, ran.err
                printed += ran.out
    pattern, files = PAGES[page]
    assert re.search(pattern, printed), printed
    assert [name for name in files if not list(Path().glob(name))] == []


def test_every_how_to_page_is_run():
    assert {f"how-to/{path.name}" for path in (DOCS / "how-to").glob("*.md")} <= PAGES.keys()


def test_the_command_reference_is_current():
    current = runpy.run_path(str(DOCS / "write_command.py"))["reference"]()
    assert (DOCS / "command.md").read_text("utf-8") == current, "run python docs/write_command.py"


def test_every_setting_is_explained():
    manual = "".join(path.read_text("utf-8") for path in DOCS.glob("*.md"))
    assert [name for name in Settings.model_fields if f"`{name}`" not in manual] == []
