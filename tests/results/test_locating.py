import shutil
from pathlib import Path

import pytest

import whatmoved as wm
from tests.support.videos import scene, write_images, write_video
from whatmoved.batch import scan_batch
from whatmoved.errors import InputError
from whatmoved.web.entries import find_entries

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format1"


@pytest.fixture(autouse=True)
def site(street, tmp_path, monkeypatch):
    """`a/site/in/cam.mp4`, scanned into `a/site/out`. Nothing under `far` is near either."""
    for name in ("a/site/in", "far/away", "here"):
        (tmp_path / name).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    shutil.copy(street, tmp_path / "a/site/in/cam.mp4")
    scan(tmp_path / "a/site/in/cam.mp4", tmp_path / "a/site/out")


def scan(video, output, **options):
    return next(iter([*scan_batch([video], wm.Settings(output=output, end=1, **options))]))


def opened(*named):
    return find_entries([str(each) for each in named], wm.Settings(), None)


MOVES = {
    "both": ("a/site", "far/site", "far/site/out", "far/site/in/cam.mp4"),
    "results": ("a/site/out", "far/away/out", "far/away/out", "a/site/in/cam.mp4"),
    "video": ("a/site/in", "a/site/kept", "a/site/out", "a/site/kept/cam.mp4"),
}


@pytest.mark.parametrize("move", MOVES)
def test_results_find_their_video_and_are_not_scanned_again(tmp_path, move):
    before, after, output, video = (tmp_path / name for name in MOVES[move])
    before.rename(after)
    [entry] = opened(output)
    assert entry.source.path == video
    written = (output / "cam/summary.json").stat().st_mtime_ns
    assert scan(video, output).folder == output / "cam"
    assert (output / "cam/summary.json").stat().st_mtime_ns == written


def test_results_are_pointed_at_a_video_that_is_far_away_and_renamed(tmp_path):
    video = (tmp_path / "a/site/in/cam.mp4").rename(tmp_path / "far/away/monday.mp4")
    with pytest.raises(InputError, match=r"no longer at .* whatmoved view RESULTS VIDEO"):
        _ = opened(tmp_path / "a/site/out")[0].source
    for named in (video, tmp_path / "far"):
        [entry] = opened(tmp_path / "a/site/out", named)
        assert (entry.source.path, entry.findings.result.frames) == (video, 25)


def test_another_video_of_the_same_name_is_refused(tmp_path):
    video, output = write_video(tmp_path / "a/site/in/cam.mp4", scene(6)), tmp_path / "a/site/out"
    for entries in (opened(output), opened(output, video)):
        [scanned] = [entry for entry in entries if entry.findings]
        with pytest.raises(InputError, match="not the video that was scanned"):
            _ = scanned.source
    assert find_entries([str(video)], wm.Settings(), output)[0].findings is None


def test_moved_results_are_not_replaced_by_those_of_a_namesake(tmp_path):
    output = (tmp_path / "a/site/out").rename(tmp_path / "far/out")
    other = write_video(tmp_path / "far/in/cam.mp4", scene(1))
    assert scan(other, output).folder.name == "in-cam"
    assert [entry.source.path for entry in opened(output)] == [
        tmp_path / "a/site/in/cam.mp4",
        other,
    ]


def test_a_moved_video_keeps_a_folder_named_after_its_old_place(tmp_path):
    other = write_video(tmp_path / "a/site/tue/cam.mp4", scene(1))
    folder = scan(other, tmp_path / "a/site/out").folder
    assert folder.name == "tue-cam"
    assert scan(other.rename(tmp_path / "far/cam.mp4"), folder.parent).folder == folder


def test_joined_files_and_images_are_found_as_they_were_scanned(tmp_path):
    parts = [write_video(tmp_path / f"b/day{n}/cam.mp4", scene(n)) for n in (1, 2, 3)]
    frames = write_images(tmp_path / "b/frames", scene(0.2))
    list(scan_batch(parts[:2], wm.Settings(output=tmp_path / "b/out", join=True)))
    scan(frames, tmp_path / "b/out")
    moved = (tmp_path / "b").rename(tmp_path / "c")
    joined, images = opened(moved / "out")
    assert joined.source.paths == [moved / "day1/cam.mp4", moved / "day2/cam.mp4"]
    assert images.source.frame_count == 5


def test_early_results_can_be_pointed_at_their_video(tmp_path):
    [entry] = opened(FORMAT_1 / "results", FORMAT_1 / "street.mp4")
    assert entry.findings and entry.source.size == (160, 120)
    other = write_video(tmp_path / "street.mp4", scene(1, size=(96, 64)))
    assert opened(FORMAT_1 / "results", other)[0].findings is None
