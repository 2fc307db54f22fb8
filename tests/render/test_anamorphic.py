import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.videos import scene, write_video
from whatmoved.records.picture import ArrayPicture
from whatmoved.render.overlay import Overlay
from whatmoved.video import open_source


@pytest.mark.parametrize(("rotation", "ratio"), [(0, 8 / 3), (90, 3 / 8)])
def test_every_picture_has_the_true_shape(tmp_path, rotation, ratio):
    options = {"x264-params": "sar=2/1"}
    footage = scene(3, moving=[(1, 2)])
    path = write_video(tmp_path / "a.mp4", footage, options=options, rotation=rotation)
    wanted = dict.fromkeys(["video", "digest", "clips", "report"], True)
    result = wm.scan(path, output=tmp_path / "out", **wanted)
    for name in "annotated.mp4", "digest.mp4", result.clips[0].file:
        video = open_source(result.folder / name)
        assert video.size[0] / video.size[1] * video.pictures.pixel_aspect == pytest.approx(ratio)
    for name in "thumbnails/1.jpg", "heat.jpg", "paths.jpg":
        height, width = cv2.imread(str(result.folder / name)).shape[:2]
        assert width / height == pytest.approx(ratio)


def test_boxes_stretch_with_the_picture():
    picture = ArrayPicture(np.zeros((200, 100, 3), np.uint8), 2.0)
    image = Overlay(wm.Settings()).draw_boxes(picture, 0, {1: (30, 60, 70, 120)})
    assert np.flatnonzero(image[100].any(axis=1)).tolist() == [59, 140]
    assert np.flatnonzero(image[:150, 130].any(axis=1)).tolist() == [59, 120]
