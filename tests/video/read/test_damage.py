"""Damaged files, and files that are no video."""

import re
import socket
import struct

import av
import numpy as np
import pytest

from tests.support.videos import overwrite, scene, square_x, video_packets, write_video
from whatmoved.errors import InputError
from whatmoved.video import open_source

FRAMES = list(scene(8, moving=[(0, 8)], noise=4))
FRONT_INDEX = {"container_options": {"movflags": "faststart"}}
KINDS = {
    "h264.mp4": FRONT_INDEX,
    "h264.mkv": {},
    "h264.ts": {},
    "h264.flv": {},
    "h264.avi": {"options": {"bf": "0"}},
    "hevc.mp4": {"codec": "libx265", **FRONT_INDEX},
    "mpeg4.avi": {"codec": "mpeg4"},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "vp9.webm": {"codec": "libvpx-vp9"},
}


@pytest.fixture(scope="module", params=KINDS)
def sound_file(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / request.param
    return write_video(path, FRAMES, **KINDS[request.param])


@pytest.fixture
def path(sound_file, tmp_path):
    copy = tmp_path / sound_file.name
    copy.write_bytes(sound_file.read_bytes())
    return copy


def read(path):
    with open_source(path) as source:
        return list(source.frames()), source.warnings


def times_in(warnings):
    return [float(time) for time in re.findall(r"([\d.]+) s\b", " ".join(warnings))]


def assert_true_to_time(frames):
    for frame in frames:
        assert square_x(frame.picture) == pytest.approx(frame.time / 8 * 136, abs=2), frame.time


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("packets", [(55, 64), (70, 90)])
def test_the_rest_is_read_after_damage_and_the_gap_is_reported(path, packets, seed):
    first, last = (video_packets(path)[number][0] for number in packets)
    frames, warnings = read(overwrite(path, first, last - first, seed))
    assert frames[-1].time == pytest.approx(7.96)
    assert sum(frame.time >= 4.99 for frame in frames) == 75
    assert any(frame.after_gap for frame in frames)
    assert times_in(warnings) and all(1.7 < time <= 5 for time in times_in(warnings))
    assert_true_to_time([frame for frame in frames if not 2 < frame.time < 4])


def test_a_damaged_start_shifts_no_times(path):
    first, last = (video_packets(path)[number][0] for number in (1, 30))
    frames, warnings = read(overwrite(path, first, last - first))
    assert warnings and frames[-1].time == pytest.approx(7.96)
    assert_true_to_time([frame for frame in frames if frame.time >= 2])


def test_a_cut_off_file_is_read_to_the_cut_which_is_reported(path):
    position, size, *_ = video_packets(path)[110]
    path.write_bytes(path.read_bytes()[: position + size // 2])
    frames, warnings = read(path)
    assert len(frames) > 100 and any(4 < time < 4.7 for time in times_in(warnings))
    assert_true_to_time(frames[:100])


def test_a_tail_of_zeros_is_reported(path):
    position = video_packets(path)[110][0]
    frames, warnings = read(overwrite(path, position, 1 << 24))
    assert len(frames) > 100 and any(4 < time < 4.7 for time in times_in(warnings))


def test_scattered_damage_never_loses_time_in_silence(path):
    whole, packets = path.read_bytes(), video_packets(path)
    for seed in range(6):
        rng = np.random.default_rng(seed)
        path.write_bytes(whole)
        for position in rng.integers(packets[30][0], packets[150][0], 3):
            overwrite(path, position, int(rng.integers(1, 3000)), seed)
        frames, warnings = read(path)
        steps = np.diff([frame.time for frame in frames])
        assert (steps > 0).all() and len(frames) > 60
        assert warnings or (steps.max() <= 0.5 and frames[-1].time > 7.5)


def test_scanning_goes_on_when_no_keyframe_follows_the_damage(tmp_path):
    path = write_video(tmp_path / "a.mp4", FRAMES, gop=1000)
    position, size, *_ = video_packets(path)[50]
    frames, warnings = read(overwrite(path, position, size, seed=1))
    assert len(frames) > 185 and len(warnings) == 1 and "damaged from" in warnings[0]


def test_a_stream_that_starts_between_keyframes_says_what_is_missing(tmp_path):
    path = write_video(tmp_path / "a.ts", FRAMES, gop=50, options={"bf": "0"})
    path.write_bytes(path.read_bytes()[video_packets(path)[10][0] :])
    frames, warnings = read(path)
    assert len(frames) == 150
    assert warnings == ["the first 1.6 s cannot be decoded: there is no keyframe"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "the file is empty"),
        ("words.mp4", b"Not a film at all.\n" * 200, "not a video"),
        ("notes.txt", b"Not a film at all.\n" * 200, "not a video"),
        ("noise.avi", np.random.default_rng(0).bytes(50_000), "not a video"),
        ("huge.y4m", b"YUV4MPEG2 W16000 H16000 F25:1 C420\nFRAME\n" + bytes(99), "past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_video_gets_one_line(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^[^\n]*{name}: [^\n]*{cause}[^\n]*$"):
        open_source(tmp_path / name)


def test_other_causes_are_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.mp4: no such file"):
        open_source(tmp_path / "gone.mp4")
    path = write_video(tmp_path / "cut.mp4", FRAMES[:50])
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"cut\.mp4: its MP4 index is missing"):
        open_source(path)
    header = struct.pack(
        "<4sI8sIHHIIHH4sI", b"RIFF", 136, b"WAVEfmt ", 16, 1, 1, 8000, 8000, 1, 8, b"data", 100
    )
    (tmp_path / "a.wav").write_bytes(header + bytes(100))
    with pytest.raises(InputError, match=r"a\.wav: holds no video stream"):
        open_source(tmp_path / "a.wav")


HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"


@pytest.mark.parametrize(
    ("name", "text"), [("list.mp4", "ffconcat version 1.0\nfile {}\n"), ("list.m3u8", HLS)]
)
def test_a_playlist_opens_neither_files_nor_the_network(tmp_path, name, text):
    write_video(tmp_path / "other.ts", FRAMES[:5])
    playlist = tmp_path / name
    playlist.write_text(text.format("other.ts"))
    with av.open(str(playlist)) as unguarded:
        assert len(list(unguarded.decode(video=0))) == 5
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in ("other.ts", f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"):
            playlist.write_text(text.format(target))
            with pytest.raises(InputError, match="a playlist"):
                open_source(playlist)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_name_with_a_pattern_reads_no_other_images(tmp_path):
    for name in ("%d.jpg", "1.jpg", "2.jpg"):
        write_video(tmp_path / name, FRAMES[:1], codec="mjpeg", pix_fmt="yuvj420p", form="mjpeg")
    assert len(read(tmp_path / "%d.jpg")[0]) == 1


def test_damage_that_never_lets_up_is_scanned_through(tmp_path):
    path = write_video(tmp_path / "a.avi", FRAMES, codec="mpeg4", gop=1000)
    for position, size, *_ in video_packets(path)[25::2]:
        overwrite(path, position + size // 2, size // 2)
    frames, warnings = read(path)
    assert len(frames) > 130 and "damaged from 1.00 s" in warnings[0]


def test_packets_that_give_no_frames_are_not_taken_for_the_end(tmp_path):
    path = write_video(tmp_path / "a.avi", FRAMES, options={"bf": "0"}, gop=1000)
    content = bytearray(path.read_bytes())
    for position, *_ in video_packets(path)[195:]:
        content[content.index(b"\0\0\1", position) + 3] = 0x1F  # A kind of unit that is ignored.
    path.write_bytes(content)
    assert "7.76 s; the rest was not scanned" in read(path)[1][0]
