import numpy as np
import pytest

from tests.support.videos import scene, square_x, write_video
from whatmoved.settings import Settings
from whatmoved.video import open_source
from whatmoved.video.clips import cut_clip
from whatmoved.video.read.joined import JoinedRecording
from whatmoved.video.skim.source import skim

FRAMES = list(scene(6, moving=[(0, 6)]))
TRUE_X = [round(index / 150 * 136) for index in range(150)]


def joined(folder, names, **options):
    paths = [
        write_video(folder / name, FRAMES[50 * i :][:50], **options) for i, name in enumerate(names)
    ]
    return JoinedRecording(folder, paths, open_source)


@pytest.mark.parametrize("fast", [False, True])
def test_times_and_numbers_run_on_across_any_formats(tmp_path, fast):
    source = joined(tmp_path, ["1.mkv", "2.h264", "3.ts"])
    frames = list(skim(source, Settings()) if fast else source.frames())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(150) / 25)
    assert [frame.index for frame in frames] == list(range(150))
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X, abs=1)
    assert not any(frame.after_gap for frame in frames) and source.warnings == []
    assert (source.duration, source.frame_at(4.4).index) == (pytest.approx(6), 110)
    assert max(square_x(picture) for picture in source.sample(15)) > 120


def test_start_times_reveal_a_pause(tmp_path):
    stamps = ["07:00:00", "07:00:03", "07:01:00"]
    paths = [
        write_video(
            tmp_path / f"{i}.mp4", FRAMES[:50], metadata={"creation_time": f"2024-05-06T{at}Z"}
        )
        for i, at in enumerate(stamps)
    ]
    source = JoinedRecording(tmp_path, paths, open_source)
    frames = list(source.frames())
    assert (frames[50].time, frames[100].time, frames[100].after_gap) == (2, 59, True)
    assert source.warnings == ["no frames from 4.00 s to 59.00 s, between files"]


def test_a_bad_file_is_left_out_and_another_size_is_fitted(tmp_path):
    source = joined(tmp_path, ["1.mp4", "2.mp4", "3.mp4"])
    (tmp_path / "2.mp4").write_bytes(b"")
    write_video(tmp_path / "3.mp4", list(scene(6, moving=[(0, 6)], size=(320, 240)))[100:])
    frames = list(source.frames())
    assert [square_x(each.picture) for each in frames] == pytest.approx(
        TRUE_X[:50] + TRUE_X[100:], abs=2
    )
    assert frames[50].after_gap and source.warnings[0].endswith("2.mp4: the file is empty")


@pytest.mark.parametrize("span", [(1.2, 2.8), (3.2, 3.8)])
def test_clips_are_cut_within_and_across_files(tmp_path, span):
    clip = cut_clip(joined(tmp_path, ["1.mp4", "2.mp4"], audio="aac"), *span, tmp_path / "clip.mp4")
    written = open_source(clip.path)
    assert written.has_audio and clip.start <= span[0] and clip.end >= span[1]
    for time in span:
        shown = written.frame_at(time - clip.start).picture
        assert square_x(shown) == pytest.approx(TRUE_X[round(time * 25)], abs=1)
