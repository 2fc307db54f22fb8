"""Awkward files through a whole scan: real movement is found, and nothing else."""

import cv2
import pytest

import whatmoved as wm
from tests.support.videos import overwrite, scene, video_packets, write_images, write_video

SIZE = (320, 240)
FRAMES = list(scene(14, moving=[(10, 12)], size=SIZE, noise=4))


def spans(result):
    return [(round(event.start), round(event.end)) for event in result.events]


@pytest.fixture(
    scope="module",
    params=[
        ("short-groups.ts", {}),
        ("one-keyframe.mp4", {"gop": 1000}),
        ("late-keyframe.avi", {"codec": "mpeg4", "gop": 175}),
        ("late-keyframe.mkv", {"codec": "libx265", "gop": 175}),
    ],
    ids=lambda each: each[0],
)
def sound_file(request, tmp_path_factory):
    name, options = request.param
    return write_video(tmp_path_factory.mktemp("sound") / name, FRAMES, **options)


@pytest.mark.parametrize("seed", [1, 2])
def test_damage_raises_no_event(sound_file, tmp_path, seed):
    path = tmp_path / sound_file.name
    path.write_bytes(sound_file.read_bytes())
    for position, size, *_ in video_packets(path)[74:80]:
        overwrite(path, position + size // 2, size // 3, seed)
    result = wm.scan(path)
    assert spans(result) == [(10, 12)] and result.warnings


def test_movement_after_a_change_of_size_is_found(tmp_path):
    smaller = list(scene(14, moving=[(10, 12)], size=SIZE))[125:]
    parts = [FRAMES[:125], [cv2.resize(frame, (640, 480)) for frame in smaller]]
    content = b"".join(write_video(tmp_path / "part.h264", part).read_bytes() for part in parts)
    (tmp_path / "a.h264").write_bytes(content)
    result = wm.scan(tmp_path / "a.h264", lines=[wm.Line("middle", (160, 0), (160, 240))])
    assert spans(result) == [(10, 12)] and result.counts["middle"]["forward"] == 1
    assert "changes to 640×480" in result.warnings[0]


def test_16_bit_images_in_a_narrow_band(tmp_path):
    deep = [frame[..., 1].astype("uint16") + 7000 for frame in FRAMES[::5]]
    assert spans(wm.scan(write_images(tmp_path, deep, "{}.TIF"), fps=5)) == [(10, 12)]


def test_fast_finds_the_same_events_and_counts(tmp_path):
    frames = scene(60, moving=[(21.3, 22.5), (44, 47)], noise=2)
    path, lines = write_video(tmp_path / "a.mp4", frames, gop=50), ["middle=80,0,80,120"]
    whole, fast = wm.scan(path, lines=lines), wm.scan(path, lines=lines, fast=True)
    assert len(whole.events) == 2 and (fast.counts, fast.end) == (whole.counts, whole.end)
    for found, expected in zip(fast.events, whole.events, strict=True):
        assert (found.start, found.end) == pytest.approx((expected.start, expected.end), abs=0.15)
