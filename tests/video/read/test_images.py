import struct
from datetime import datetime

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.support.videos import backdrop, scene, square_x, write_images
from whatmoved.errors import InputError
from whatmoved.video import open_source

FRAMES = list(scene(0.48, moving=[(0, 0.48)]))
TRUE_X = [round(index / 12 * 136) for index in range(12)]


def read(folder, **options):
    with open_source(folder, **options) as source:
        return list(source.frames()), source.warnings


@pytest.mark.parametrize(
    "name", ["{}.png", "Cam 1 [a] {}.JPG", "in{:06}.bmp", "{}%d.tif", "門{}.webp", "{}0.ppm"]
)
def test_images_come_in_natural_order(tmp_path, name):
    frames, warnings = read(write_images(tmp_path, FRAMES, name), fps=10)
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X, abs=1)
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / 10)
    assert warnings == []


def test_strays_are_skipped(tmp_path):
    write_images(tmp_path, FRAMES)
    (tmp_path / "frame5.png").unlink()
    for name in ("Thumbs.db", "notes.txt", "._frame1.png", ".DS_Store"):
        (tmp_path / name).write_bytes(b"stray")
    (tmp_path / "more.png").mkdir()
    cv2.imwrite(str(tmp_path / "background.png"), backdrop((64, 64)))
    frames, warnings = read(tmp_path)
    assert [square_x(frame.picture) for frame in frames] == TRUE_X[:4] + TRUE_X[5:]
    assert warnings == ["1 image(s) outside the sequence skipped: background.png"]


@pytest.mark.parametrize("name", ["{}.png", "{}.jpg"])
def test_a_damaged_image_is_named_and_moves_no_times(tmp_path, name):
    write_images(tmp_path, FRAMES, name)
    (tmp_path / name.format(1)).write_bytes(b"")
    cut = tmp_path / name.format(7)
    cut.write_bytes(cut.read_bytes()[:2000])
    frames, warnings = read(tmp_path)
    assert [frame.index for frame in frames] == [1, 2, 3, 4, 5, 7, 8, 9, 10, 11]
    assert frames[5].after_gap and cut.name in warnings[1] and "0.24 s" in warnings[1]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(tmp_path, orientation):
    exif = b"Exif\0\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0x112, 3, 1, orientation, 0)
    plain = cv2.imencode(".jpg", FRAMES[0])[1].tobytes()
    content = plain[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + plain[2:]
    (tmp_path / "1.jpg").write_bytes(content)
    upright = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    assert np.abs(read(tmp_path)[0][0].picture.array().astype(int) - upright).mean() < 3


@pytest.mark.parametrize("name", ["{}.tiff", "{}.png", "{}.pnm"])
@pytest.mark.parametrize("channels", [0, slice(None)], ids=["grey", "colour"])
def test_16_bit_images_keep_every_level(tmp_path, name, channels):
    deep = FRAMES[0][..., channels].astype(np.uint16) + 7000
    pixels = read(write_images(tmp_path, [deep], name))[0][0].picture.array()
    assert pixels.dtype == np.uint16 and np.array_equal(pixels, deep)


def test_an_unusual_kind_of_image_is_named(tmp_path):
    with pytest.raises(InputError, match=r"1\.tif is damaged, of an unusual kind"):
        open_source(write_images(tmp_path, [FRAMES[0][..., 0].astype(np.float32)], "{}.tif"))


def test_an_image_of_another_size_or_kind_is_fitted(tmp_path):
    write_images(tmp_path, FRAMES)
    (tmp_path / "frame6.png").write_bytes(
        cv2.imencode(".jpg", cv2.resize(FRAMES[5], (320, 240)))[1]
    )
    frames, warnings = read(tmp_path)
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X, abs=1)
    assert "changes to 320×240 at frame6.png" in warnings[0]


def test_a_huge_image_is_refused_by_its_header(tmp_path):
    (tmp_path / "1.pgm").write_bytes(b"P5\n16000 16000\n255\n" + bytes(100))
    with pytest.raises(InputError, match="past the limit"):
        open_source(tmp_path)


def test_an_empty_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no images"):
        open_source(tmp_path)


def photograph(path, frame, taken=None, **tags):
    exif = Image.Exif()
    exif.get_ifd(0x8769).update({0x9003: taken} if taken else {})
    for name, value in tags.items():
        (exif if name == "Make" else exif.get_ifd(0x8769))[ExifTags.Base[name]] = value
    Image.fromarray(frame[..., ::-1]).save(path, exif=exif, quality=95)


def test_photographs_are_ordered_and_timed_by_exif(tmp_path):
    shots = {"9998": "08:00:00", "9999": "08:00:00", "0001": "08:00:01", "0002": "11:00:00"}
    for frame, (number, at) in zip(FRAMES, shots.items(), strict=False):
        photograph(tmp_path / f"IMG_{number}.JPG", frame, f"2025:06:01 {at}")
    frames, warnings = read(tmp_path)
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(TRUE_X[:4], abs=1)
    assert [frame.time for frame in frames] == [0, 0.5, 1, 10800] and warnings == []
    source = open_source(tmp_path)
    assert (source.started_at, source.clock_source) == (datetime(2025, 6, 1, 8), "EXIF")
    assert source.frame_at(2).index == 3 and len(source.sample(15)) == 4
    assert open_source(tmp_path, fps=2).duration == 2


def test_exif_fractions_offsets_and_a_photograph_without_a_time(tmp_path):
    for number, fraction in enumerate(["25", "5", None, "75"]):
        tags = {"SubsecTimeOriginal": fraction or "", "OffsetTimeOriginal": "-04:00"}
        photograph(
            tmp_path / f"{number}.jpg", FRAMES[0], fraction and "2025:06:01 08:00:00", **tags
        )
    frames, warnings = read(tmp_path)
    assert [frame.time for frame in frames] == [0, 0.25, 0.375, 0.5]
    assert len(warnings) == 1 and "2.jpg" in warnings[0]
    assert open_source(tmp_path).started_at.isoformat() == "2025-06-01T08:00:00.250000-04:00"


def test_snapshots_are_timed_by_their_names(tmp_path):
    write_images(tmp_path, FRAMES[:3], "cam_2025-06-01_10-0{}-00.png")
    source = open_source(tmp_path)
    assert (source.times, source.started_at) == ([0, 60, 120], datetime(2025, 6, 1, 10, 1))


@pytest.mark.parametrize(
    ("name", "tags", "fps"),
    [
        ("IMG_{:04}.JPG", {}, 1),
        ("holiday {}.jpg", {"Make": "Canon"}, 1),
        ("in{:06}.jpg", {}, 25),
        ("{:08}.jpg", {}, 25),
        ("VID_20250601_100000_{}.jpg", {"taken": "2025:06:01 10:00:00"}, 25),
    ],
)
def test_untimed_photographs_are_told_from_a_video_s_frames(tmp_path, name, tags, fps):
    for number, frame in enumerate(FRAMES, 1):
        photograph(tmp_path / name.format(number), frame, **tags)
    frames, warnings = read(tmp_path)
    assert frames[-1].time == 11 / fps
    assert ["1 s apart" in warning for warning in warnings] == [True] * (fps == 1)
    assert read(tmp_path, fps=10)[1] == []
