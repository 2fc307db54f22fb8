from fractions import Fraction

import av
import numpy as np
import pytest

import whatmoved as wm
from whatmoved.video import open_source

COLOURS = np.array([(40, 60, 190), (70, 150, 50), (170, 90, 60), (110, 110, 110)])
"""BGR, each in one quarter of the picture's width."""

BT709_TO_BT2020 = np.array(
    [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
)


def write_tagged(path, values, **tags):
    """A still video of 10-bit limited-range luma and chroma, given from 0 to 1 and ±0.5."""
    levels = np.rint(values * (876, 896, 896) + (64, 512, 512)).astype(np.uint16)
    planes = np.broadcast_to(levels.T.repeat(32, axis=1)[:, None], (3, 96, 128))
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", 10, width=128, height=96, pix_fmt="yuv444p10le")
        for name, tag in {"color_range": 1, **tags}.items():
            setattr(stream.codec_context, name, tag)
        for index in range(5):
            frame = av.VideoFrame(128, 96, "yuv444p10le")
            for plane, pixels in zip(frame.planes, planes, strict=True):
                plane.update(pixels.tobytes())
            frame.pts, frame.time_base = index, Fraction(1, 10)
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def annotated_colours(path):
    result = wm.scan(path, video=True, report=True, output=path.parent / "out")
    return open_source(result.folder / "annotated.mp4").frame_at(0).picture.array()[20, 16::32]


def pq(nits):
    power = (nits / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(nits):
    light = (nits / 1000) ** (1 / 1.2)
    bright = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
    return np.where(light <= 1 / 12, np.sqrt(3 * light), bright)


@pytest.mark.parametrize(("tag", "encode"), [(16, pq), (18, hlg)])
def test_hdr_keeps_its_colours(tmp_path, tag, encode):
    red, green, blue = encode(203 * BT709_TO_BT2020 @ (COLOURS[:, ::-1].T / 255) ** 2.4)
    luma = 0.2627 * red + 0.678 * green + 0.0593 * blue
    values = np.column_stack([luma, (blue - luma) / 1.8814, (red - luma) / 1.4746])
    path = write_tagged(tmp_path / "a.mkv", values, colorspace=9, color_primaries=9, color_trc=tag)
    assert np.abs(annotated_colours(path) - COLOURS).max() <= 12


def test_ycgco_keeps_its_colours(tmp_path):
    blue, green, red = COLOURS.T / 255
    values = np.column_stack([2 * green + red + blue, 2 * green - red - blue, 2 * (red - blue)]) / 4
    path = write_tagged(tmp_path / "a.mkv", values, colorspace=8)
    assert np.abs(annotated_colours(path) - COLOURS).max() <= 6


@pytest.mark.parametrize("matrix", [10, 12, 14])
def test_a_matrix_that_ffmpeg_cannot_convert_is_taken_for_the_nearest(tmp_path, matrix):
    values = np.tile([0.5, 0.1, -0.1], (4, 1))
    paths = [write_tagged(tmp_path / f"{tag}.mkv", values, colorspace=tag) for tag in (matrix, 9)]
    assert np.array_equal(*(open_source(path).frame_at(0).picture.array() for path in paths))
