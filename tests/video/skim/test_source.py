import cv2
import numpy as np
import pytest

import whatmoved as wm
from tests.support.scans import run_command
from tests.support.videos import (
    backdrop,
    overwrite,
    scene,
    video_packets,
    write_images,
    write_video,
)
from whatmoved.settings import Settings
from whatmoved.video import open_source
from whatmoved.video.read.decoder import Decoder
from whatmoved.video.skim.source import skim

SIZE = (96, 64)
EVENTS = [(23.4, 24.4), (56.0, 57.0)]
SECONDS = 80


def skimmed(path, **span):
    with open_source(path) as source:
        return list(skim(source, Settings(), **span)), source.warnings


def assert_close_only_around(frames, events, fps=25, share=0.4):
    numbers = [frame.index for frame in frames]
    assert numbers == sorted(set(numbers))
    assert [frame.time for frame in frames] == pytest.approx(np.array(numbers) / fps, abs=0.09)
    for start, end in events:
        assert set(range(round((start - 0.5) * fps), round((end + 1) * fps))) <= set(numbers)
    assert numbers[-1] == SECONDS * fps - 1
    assert len(numbers) < share * SECONDS * fps


@pytest.fixture(scope="module", params=[0, 3], ids=["clean", "noisy"])
def footage(request):
    return list(scene(SECONDS, moving=EVENTS, size=SIZE, noise=request.param, side=5))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("1.mp4", {"gop": 1}),
        ("25.mp4", {"gop": 25}),
        ("50.ts", {"gop": 50, "options": {"bf": "0"}}),
        ("200.mkv", {"gop": 200}),
        ("60.h264", {"gop": 60}),
        ("hevc.mp4", {"gop": 100, "codec": "libx265"}),
        ("50.avi", {"gop": 50, "codec": "mpeg4"}),
    ],
)
def test_a_small_object_for_one_second_is_read_in_full(tmp_path, footage, name, options):
    frames, warnings = skimmed(write_video(tmp_path / name, footage, **options))
    assert_close_only_around(frames, EVENTS)
    assert warnings == []


def test_one_keyframe_in_all_still_spares_the_detector(tmp_path, footage):
    frames, _ = skimmed(write_video(tmp_path / "a.mp4", footage, gop=10_000))
    assert_close_only_around(frames, EVENTS)


def test_filler_does_not_pass_for_stillness(tmp_path):
    constant = {
        "x264-params": "nal-hrd=cbr:bitrate=300:vbv-maxrate=300:vbv-bufsize=20",
        "crf": "-1",
    }
    footage = scene(SECONDS, moving=EVENTS, size=SIZE, side=5)
    path = write_video(tmp_path / "a.ts", footage, gop=150, options=constant)
    assert np.ptp([size for _, size, *_ in video_packets(path)[560:590]]) < 4
    assert_close_only_around(skimmed(path)[0], EVENTS)


def test_something_that_only_appears_and_vanishes_is_seen(tmp_path):
    frames = [backdrop(SIZE) for _ in range(SECONDS * 25)]
    for frame in frames[1010:1035]:
        frame[30:35, 40:45] += 40
    assert_close_only_around(
        skimmed(write_video(tmp_path / "a.mp4", frames, gop=250))[0], [(40.4, 41.4)]
    )


def test_a_burned_in_clock_is_learned(tmp_path):
    frames = list(scene(200, moving=[(150, 151)], size=(320, 240), fps=5))
    for index, frame in enumerate(frames):
        text = f"12:{index // 300:02}:{index // 5 % 60:02}"
        cv2.putText(frame, text, (200, 18), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255))
    times = [
        each.time for each in skimmed(write_video(tmp_path / "a.mp4", frames, fps=5, gop=10))[0]
    ]
    assert sum(60 < time < 145 for time in times) < 40
    assert sum(150 <= time < 151 for time in times) == 5


def test_images_are_skimmed(tmp_path):
    folder = write_images(tmp_path, scene(SECONDS, moving=EVENTS, size=SIZE, fps=10), "{}.bmp")
    with open_source(folder, fps=10) as source:
        assert_close_only_around(list(skim(source, Settings())), EVENTS, fps=10)


def test_a_span_is_kept_to(tmp_path, footage):
    frames, _ = skimmed(write_video(tmp_path / "a.mp4", footage), start=10, end=50)
    assert (frames[0].index, frames[-1].index) == (250, 1249)


def test_gaps_and_a_cut_are_still_reported(tmp_path):
    footage = scene(SECONDS, size=SIZE, noise=3)
    path = write_video(tmp_path / "a.ts", footage, options={"bf": "0"})
    packets = video_packets(path)
    overwrite(path, packets[750][0], packets[900][0] - packets[750][0])
    path.write_bytes(path.read_bytes()[: packets[1700][0] + 100])
    warnings = " ".join(skimmed(path)[1])
    assert "36.00 s" in warnings and "cut off" in warnings


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_keyframes_alone_are_decoded_if_no_event_fits_between_them(tmp_path, monkeypatch, codec):
    events = [(23.3, 25.3), (56.1, 58.1)]
    footage = scene(SECONDS, moving=events, size=SIZE, noise=3, side=5)
    path = write_video(tmp_path / "a.mp4", footage, gop=50, codec=codec, options={"bf": "0"})
    decoded, place = [], Decoder._place
    monkeypatch.setattr(Decoder, "_place", lambda *given: decoded.append(1) or place(*given))
    with open_source(path) as source:
        frames = list(skim(source, Settings(min_event=2)))
    numbers = {frame.index for frame in frames}
    assert all(numbers >= set(range(round(a * 25), round(b * 25))) for a, b in events)
    assert len(decoded) < 0.35 * SECONDS * 25


def test_a_fast_scan_says_what_it_is_sure_of(street, tmp_path, capsys):
    ran = run_command(capsys, "scan", street, "--fast", "--min-event", "2", "-o", tmp_path)
    assert "sure of movement that lasts 2 s" in ran.out
    assert wm.load_result(tmp_path / street.stem).sure_of == 2
    assert wm.scan(street, fast=True, output=tmp_path).sure_of == 1
    assert wm.scan(street).sure_of is None
