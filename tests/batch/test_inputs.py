import os

import pytest

from tests.support.videos import scene, write_video
from whatmoved.batch.inputs import find_inputs


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def make(*names):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()

    return make


def found(*named, **options):
    return [
        (each.path.as_posix(), *(part.name for part in each.parts))
        for each in find_inputs(named, **options)
    ]


def test_folders_are_searched_in_natural_order(make, tmp_path):
    make("a/10.mp4", "a/9.MKV", "a/._9.mp4", "a/notes.txt", "a/b/c/1.dav", "a/@eaDir/x.mp4")
    write_video(tmp_path / "a/odd.rec", scene(0.1), form="mp4")
    assert found("a") == [("a/9.MKV",), ("a/10.mp4",), ("a/odd.rec",), ("a/b/c/1.dav",)]


def test_sequences_are_told_from_snapshots(make):
    make(*(f"a/frames/{i}.png" for i in range(30)), "a/frames/preview.mp4", "a/logo/logo.png")
    make("a/cam/1.mp4", "a/cam/1.jpg", "a/cam/2.mp4", "a/cam/2.jpg")
    assert found("a") == [
        ("a/cam/1.mp4",),
        ("a/cam/2.mp4",),
        ("a/frames",),
        ("a/frames/preview.mp4",),
    ]


def test_images_from_a_shell_pattern_are_one_sequence(make):
    make("f/1.png", "f/10.png", "f/2.png", "v.mp4")
    named = ("f/1.png", "f/10.png", "f/2.png", "v.mp4")
    assert found(*named) == [("f", "1.png", "2.png", "10.png"), ("v.mp4",)]


@pytest.mark.skipif(os.name == "nt", reason="links need rights on Windows")
def test_nothing_is_scanned_twice(make, tmp_path):
    make("a/1.mp4")
    (tmp_path / "a/loop").symlink_to(tmp_path / "a")
    assert found("a/1.mp4", "a", "./a/1.mp4") == [("a/1.mp4",)]


def test_a_folder_without_recordings_is_a_failure(make):
    make("a/notes.txt")
    assert "holds no videos" in find_inputs(["a"])[0].problem


def test_joining_keeps_folders_apart_and_an_order_that_was_chosen(make):
    make("a/east/1.mp4", "a/east/10.mp4", "a/east/2.mp4", "a/west/1.mp4", "a/west/2.mp4")
    assert found("a", join=True) == [
        ("a/east", "1.mp4", "2.mp4", "10.mp4"),
        ("a/west", "1.mp4", "2.mp4"),
    ]
    assert found("a/east/2.mp4", "a/east/1.mp4", join=True) == [("a/east/2.mp4", "2.mp4", "1.mp4")]
