import shutil

import pytest

import whatmoved as wm
from tests.support.scans import GATE, contents
from tests.support.videos import scene, write_video
from whatmoved.video.read.file import VideoFile


@pytest.fixture
def decoded(monkeypatch):
    """Grows whenever frames are read from a file."""
    calls = []
    for name in "decode", "sample":
        real = getattr(VideoFile, name)
        monkeypatch.setattr(VideoFile, name, lambda *a, real=real: calls.append(a) or real(*a))
    return calls


def tables(result):
    files = contents(result.folder)
    return {name: files[name] for name in files if name.endswith((".csv", ".jsonl", ".txt"))}


@pytest.mark.parametrize(
    "change",
    [
        {"lines": GATE, "interval": 2, "metres_per_pixel": 0.05},
        {"zones": "door=60,0,120,120", "merge_gap": 5, "anchor": "center"},
        {"animals": 1},
    ],
)
def test_new_rules_decode_nothing_and_give_a_fresh_scans_files(street, tmp_path, decoded, change):
    wm.scan(street, output=tmp_path / "out", lines="old=20,0,20,120")
    fresh = wm.scan(street, output=tmp_path / "fresh", **change)
    decoded.clear()
    again = wm.scan(street, output=tmp_path / "out", **change)
    assert decoded == []
    assert again.events == fresh.events != [] and tables(again) == tables(fresh)


@pytest.mark.parametrize("change", ["sensitivity", "video", "store"])
def test_whatever_could_change_the_tracks_decodes_again(street, tmp_path, decoded, change):
    video = shutil.copy(street, tmp_path / "a.mp4")
    store = wm.scan(video, output=tmp_path / "out").folder / "tracks.sqlite"
    if change == "video":
        write_video(video, scene(3, moving=[(1, 2)]))
    elif change == "store":
        store.write_bytes(store.read_bytes()[:20_000].ljust(store.stat().st_size, b"\0"))
    decoded.clear()
    sensitivity = 0.6 if change == "sensitivity" else 0.5
    result = wm.scan(video, output=tmp_path / "out", lines=GATE, sensitivity=sensitivity)
    assert decoded and result.counts["gate"]["forward"] == (1 if change == "video" else 2)
