"""Kinds of sound video file that users bring."""

import threading
from datetime import UTC, datetime

import av
import numpy as np
import pytest

from tests.support.videos import scene, square_x, write_dav, write_video
from whatmoved.video import open_source

FRAMES = list(scene(3, moving=[(0, 3)]))
TRUE_X = [round(index / 75 * 136) for index in range(75)]
STEADY = np.arange(75) / 25
KINDS = {
    "h264.mp4": {},
    "h264.mkv": {},
    "h264.avi": {},
    "h264.flv": {},
    "h264.ts": {},
    "raw.h264": {},
    "fragments.mp4": {"container_options": {"movflags": "frag_keyframe+empty_moov"}},
    "open-gop.mp4": {"options": {"x264-params": "open-gop=1"}},
    "interlaced.ts": {"options": {"flags": "+ildct+ilme"}},
    "10-bit.mp4": {"pix_fmt": "yuv420p10le"},
    "444.mp4": {"pix_fmt": "yuv444p"},
    "hevc.mp4": {"codec": "libx265"},
    "raw.hevc": {"codec": "libx265"},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "wmv2.wmv": {"codec": "wmv2"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "av1.mkv": {"codec": "libsvtav1"},
    "rgb.avi": {"codec": "rawvideo", "pix_fmt": "bgr24"},
    "moving.gif": {"codec": "gif", "pix_fmt": "bgr8"},
    "sound.mp4": {"audio": "aac"},
    "sound.mkv": {"audio": "aac"},
    "sound.ts": {"audio": "aac"},
    "dahua.dav": {},
}


def read(path, **options):
    """Times, positions of the square and warnings."""
    with open_source(path, **options) as source:
        seen = [(frame.time, square_x(frame.picture)) for frame in source.frames()]
    return [time for time, _ in seen], [x for _, x in seen], source.warnings


@pytest.fixture(scope="module", params=KINDS)
def kind(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("kinds") / request.param
    if path.suffix == ".dav":
        return write_dav(path, FRAMES, started=datetime(2024, 5, 6, 7, 8, 9))
    return write_video(path, FRAMES, **KINDS[request.param])


def test_every_frame_is_read_in_order_at_its_time(kind):
    times, positions, warnings = read(kind)
    assert warnings == []
    assert times == pytest.approx(STEADY, abs=0.002)
    assert positions == pytest.approx(TRUE_X, abs=1)


@pytest.mark.parametrize("first", [1, 24, 25, 49, 60])
def test_a_span_holds_the_same_frames_as_the_whole(kind, first):
    with open_source(kind) as source:
        frames = list(source.frames(first / 25 - 0.01, (first + 10) / 25 - 0.01))
    assert [frame.index for frame in frames] == list(range(first, first + 10))
    assert [frame.time for frame in frames] == pytest.approx(STEADY[first:][:10], abs=0.002)
    assert [square_x(frame.picture) for frame in frames] == pytest.approx(
        TRUE_X[first:][:10], abs=1
    )
    assert source.warnings == []


def test_length_and_samples_cover_the_file(kind):
    with open_source(kind) as source:
        assert source.measure() == (pytest.approx(3, abs=0.002), 75)
        assert source.duration == pytest.approx(3, abs=0.25)
        assert source.frame_at(99).time == pytest.approx(2.96, abs=0.002)
        positions = [square_x(picture) for picture in source.sample(15)]
        later = [square_x(picture) for picture in source.sample(15, 1.5, 2.5)]
    assert 8 <= len(positions) <= 15 and min(positions) < 10 and max(positions) > 115
    assert len(later) > 4 and all(TRUE_X[33] <= x <= TRUE_X[66] for x in later)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_times_follow_a_variable_rate_and_not_the_header(tmp_path, name):
    times = np.cumsum(np.random.default_rng(1).choice([0.02, 0.04, 0.2], 75))
    found, _, warnings = read(write_video(tmp_path / name, FRAMES, fps=60, times=times))
    assert found == pytest.approx(times - times[0], abs=0.002)
    assert warnings == []


def test_a_raw_stream_takes_its_own_rate_or_the_one_given(tmp_path):
    path = write_video(tmp_path / "a.h264", FRAMES, fps=10)
    assert read(path)[0] == pytest.approx(np.arange(75) / 10)
    assert read(path, fps=5)[0] == pytest.approx(np.arange(75) / 5)


def test_a_guessed_rate_is_reported(tmp_path):
    times, _, warnings = read(
        write_video(tmp_path / "a.mjpeg", FRAMES, codec="mjpeg", pix_fmt="yuvj420p")
    )
    assert times == pytest.approx(STEADY)
    assert warnings == ["the file has no timestamps; times assume 25 frames/s"]


def spliced(folder, *parts):
    """Transport streams laid end to end. Each part is frames, a first time, and options."""
    path = folder / "spliced.ts"
    with path.open("wb") as file:
        for frames, start, options in parts:
            times = start + np.arange(len(frames)) / 25
            file.write(write_video(folder / "part.ts", frames, times=times, **options).read_bytes())
    return path


@pytest.mark.parametrize("starts", [(100, 1), (1, 1), (1, 50_000), (2**33 / 90_000 - 1, 0.6)])
def test_times_carry_on_when_the_clock_jumps_or_wraps(tmp_path, starts):
    path = spliced(tmp_path, (FRAMES[:40], starts[0], {}), (FRAMES[40:], starts[1], {}))
    times, positions, _ = read(path)
    assert times == pytest.approx(STEADY, abs=0.01)
    assert positions == pytest.approx(TRUE_X, abs=1)
    assert square_x(open_source(path).frame_at(1.99).picture) == pytest.approx(TRUE_X[50], abs=1)


def test_a_pause_keeps_its_length_and_is_reported(tmp_path):
    times = np.concatenate([STEADY[:40], STEADY[40:] + 70])
    with open_source(write_video(tmp_path / "a.mp4", FRAMES, times=times)) as source:
        frames = list(source.frames())
    assert [frame.time for frame in frames] == pytest.approx(times)
    assert frames[40].after_gap and not frames[39].after_gap
    assert source.warnings == ["no frames from 1.56 s to 71.60 s (0:01:11)"]


def test_one_wild_timestamp_moves_nothing(tmp_path):
    path = write_video(tmp_path / "a.flv", FRAMES, options={"bf": "0"})
    with av.open(str(path)) as container:
        position = [packet.pos for packet in container.demux()][30]
    content = bytearray(path.read_bytes())
    content[position + 4] = 9  # The tag's time, in units of 65 seconds.
    path.write_bytes(content)
    assert read(path)[0] == pytest.approx(STEADY, abs=0.002)


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ((320, 240), {}),
        ((160, 120), {"pix_fmt": "yuv444p10le"}),
        ((160, 120), {"pix_fmt": "yuvj420p"}),
        ((120, 90), {}),
    ],
)
def test_a_change_of_size_or_format_is_followed(tmp_path, size, options):
    later = list(scene(3, moving=[(0, 3)], size=size))[40:]
    path = spliced(tmp_path, (FRAMES[:40], 1, {}), (later, 2.6, options))
    _, positions, warnings = read(path)
    assert positions == pytest.approx(TRUE_X, abs=2)
    assert len(warnings) == 1 and f"changes to {size[0]}×{size[1]}" in warnings[0]
    assert "at 1.6" in warnings[0] or "at 1.5" in warnings[0]


def test_video_is_followed_to_another_stream_id(tmp_path):
    moved = {"container_options": {"mpegts_start_pid": "300"}}
    positions = read(spliced(tmp_path, (FRAMES[:40], 1, {}), (FRAMES[40:], 2.6, moved)))[1]
    assert positions[-30:] == pytest.approx(TRUE_X[45:], abs=3)


def test_a_change_of_codec_does_not_end_the_scan_in_silence(tmp_path):
    path = spliced(tmp_path, (FRAMES[:40], 1, {}), (FRAMES[40:], 2.6, {"codec": "libx265"}))
    assert "the rest was not scanned" in read(path)[2][0]


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotated_video_is_upright(tmp_path, turns):
    with open_source(write_video(tmp_path / "a.mp4", FRAMES[:3], rotation=90 * turns)) as source:
        picture = source.frame_at(0).picture
    upright = np.rot90(FRAMES[0], turns)
    assert source.size == picture.size == upright.shape[1::-1]
    assert np.abs(picture.array().astype(int) - upright).mean() < 4
    luma = 16 + upright @ [0.114, 0.587, 0.299] * 219 / 255
    assert np.abs(picture.planes().y - luma).mean() < 2


def test_cover_art_and_data_streams_are_passed_over(tmp_path):
    plain = write_video(tmp_path / "plain.mp4", FRAMES)
    with av.open(str(plain)) as given, av.open(str(tmp_path / "a.mp4"), "w") as container:
        art = container.add_stream("mjpeg", width=640, height=640, pix_fmt="yuvj420p")
        art.disposition = av.stream.Disposition.attached_pic
        video = container.add_stream_from_template(given.streams.video[0])
        video.metadata["timecode"] = "01:02:03:04"  # Becomes a data stream.
        container.mux(art.encode(av.VideoFrame(640, 640, "yuvj420p")) + art.encode(None))
        for packet in given.demux():
            if packet.size:
                packet.stream = video
                container.mux(packet)
    with av.open(str(tmp_path / "a.mp4")) as container:
        assert len(container.streams.video) == 2
    assert read(tmp_path / "a.mp4")[1:] == (pytest.approx(TRUE_X, abs=1), [])


@pytest.mark.parametrize("name", ["a [1] b.mp4", "50%d %s.mp4", "門口 é.mp4", "-a.mp4", "noending"])
def test_names_are_read_as_they_are(tmp_path, name):
    assert len(read(write_video(tmp_path / name, FRAMES[:5], form="mp4"))[0]) == 5


@pytest.mark.skipif("sys.platform == 'win32'")
@pytest.mark.parametrize("name", ["12:30:00.mp4", "concat:a|b.mp4", "pipe:0"])
def test_a_name_is_never_a_protocol(tmp_path, monkeypatch, name):
    write_video(tmp_path / name, FRAMES[:5], form="mp4")
    monkeypatch.chdir(tmp_path)
    assert len(read(name)[0]) == 5


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"creation_time": "2024-05-06T07:08:09Z"}, datetime(2024, 5, 6, 7, 8, 9, tzinfo=UTC)),
        ({"creation_time": "2000-01-01T00:03:00Z"}, None),
        ({}, None),
    ],
)
def test_the_start_time_comes_from_a_clock_that_was_set(tmp_path, tags, expected):
    path = write_video(tmp_path / "a.mp4", FRAMES[:2], metadata=tags)
    assert open_source(path).started_at == expected


def test_a_recorder_s_timestamps_give_the_start_time(tmp_path):
    started = datetime(2024, 5, 6, 7, 8, 9)
    assert (
        open_source(write_dav(tmp_path / "a.dav", FRAMES[:30], started=started)).started_at
        == started
    )


def test_drawing_on_a_frame_cannot_spoil_the_next(tmp_path):
    with open_source(write_video(tmp_path / "a.mp4", FRAMES)) as source:
        picture = source.frame_at(0).picture
    assert not picture.planes().y.flags.writeable
    picture.array()[:] = 0
    assert picture.planes().y.min() > 30


def test_leaving_early_ends_the_decoding_thread(tmp_path):
    with open_source(write_video(tmp_path / "a.mp4", FRAMES)) as source:
        frames = source.frames()
        next(frames)
    assert "whatmoved-decode" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("name", ["a.ts", "a.h264", "a.mpg", "a.dav"])
def test_a_file_without_an_index_is_read_again_from_a_remembered_keyframe(tmp_path, name):
    path, frames = tmp_path / name, list(scene(40, moving=[(30, 40)], size=(64, 48)))
    if name == "a.dav":
        write_dav(path, frames, started=datetime(2024, 5, 6))
    else:
        write_video(path, frames, codec="mpeg2video" if name == "a.mpg" else "libx264")
    source = open_source(path)
    whole = [(each.time, each.index, square_x(each.picture)) for each in source.frames()]
    again = [(each.time, each.index, square_x(each.picture)) for each in source.frames(34.99)]
    assert again == whole[875:] and source.warnings == []
    with source.reader() as reader:
        next(reader.read(source.pts_of(35)))
        assert reader.skipped in range(825, 876)
