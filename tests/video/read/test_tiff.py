import cv2
import numpy as np
import pytest
from PIL import Image

from tests.support.videos import scene, square_x
from whatmoved.batch.inputs import find_inputs
from whatmoved.errors import InputError
from whatmoved.settings import Settings
from whatmoved.video import open_source
from whatmoved.video.skim.source import skim

FRAMES = list(scene(0.48, moving=[(0, 0.48)]))
TRUE_X = [round(index / 12 * 136) for index in range(12)]


def write_stack(path, frames):
    path.write_bytes(cv2.imencodemulti(".tif", list(frames))[1].tobytes())
    return path


def test_every_page_is_a_frame(tmp_path):
    source = open_source(write_stack(tmp_path / "a.tif", FRAMES), fps=10)
    frames = list(source.frames())
    assert [square_x(frame.picture) for frame in frames] == TRUE_X
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / 10)
    assert (source.duration, source.frame_at(0.7).index, source.warnings) == (1.2, 7, [])
    assert "assume 25 frames/s" in open_source(source.path).warnings[0]


def test_16_bit_pages_keep_every_level_and_imagej_gives_the_rate(tmp_path):
    deep = [frame[..., 0].astype(np.uint16) + 7000 for frame in FRAMES]
    first, *rest = map(Image.fromarray, deep)
    notes = "ImageJ=1.54f\nimages=12\nframes=12\nfinterval=0.5\n"
    first.save(tmp_path / "a.tif", save_all=True, append_images=rest, description=notes)
    source = open_source(tmp_path / "a.tif")
    assert np.array_equal([frame.picture.array() for frame in source.frames()], deep)
    assert (source.fps, source.warnings) == (2, [])


def test_a_cut_stack_is_read_as_far_as_it_goes(tmp_path):
    path = write_stack(tmp_path / "a.tif", FRAMES)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 13 // 24])
    source = open_source(path, fps=10)
    assert [square_x(frame.picture) for frame in source.frames()] == TRUE_X[:6]
    assert "cut off after page 6" in source.warnings[0]


def test_pixels_that_would_lose_levels_are_refused(tmp_path):
    with pytest.raises(InputError, match="16-bit colour"):
        open_source(write_stack(tmp_path / "a.tif", [f.astype(np.uint16) for f in FRAMES]))


def test_a_stack_is_skimmed(tmp_path):
    path = write_stack(tmp_path / "a.tif", scene(30, moving=[(20, 21)], fps=5, size=(64, 48)))
    indexes = [frame.index for frame in skim(open_source(path, fps=5), Settings())]
    assert set(range(100, 105)) <= set(indexes) and len(indexes) < 75


def test_each_stack_is_an_input_as_a_video_is(tmp_path):
    paths = [write_stack(tmp_path / f"{number}.tif", FRAMES) for number in (1, 2)]
    for named in [tmp_path], paths:
        assert [each.path for each in find_inputs(named)] == paths
        (joined,) = find_inputs(named, join=True)
        assert len(list(joined.open().frames())) == 24
