import av
import numpy as np
import pytest

from tests.support.videos import scene, square_x, write_images, write_video
from whatmoved.errors import OutputError
from whatmoved.video import open_source
from whatmoved.video.clips import cut_clip, encode_clip, playable_clip, plays_in_browser
from whatmoved.video.write.remux import Remuxer

FRAMES = list(scene(6, moving=[(0, 6)]))


def positions(path):
    with open_source(path) as source:
        found = {round(frame.time, 2): square_x(frame.picture) for frame in source.frames()}
        assert source.warnings == []
        return found


def sound_of(path):
    """The codec, the seconds and the loudness of a file's sound."""
    with av.open(str(path)) as container:
        frames = list(container.decode(audio=0))
        codec = container.streams.audio[0].codec_context.name
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return codec, len(samples) / frames[0].sample_rate, samples.std()


def assert_shows(clip, original, start, end):
    """Every frame of the span is in the clip, at the time that the clip reports."""
    assert clip.start <= start and clip.end >= end
    whole, part = positions(original), positions(clip.path)
    for time, x in whole.items():
        if start <= time <= end:
            assert part[round(time - clip.start, 2)] == pytest.approx(x, abs=1)


@pytest.mark.parametrize(
    ("name", "options", "ending"),
    [
        ("a.mp4", {"audio": "aac"}, ".mp4"),
        ("a.mov", {"audio": "pcm_mulaw"}, ".mp4"),
        ("a.mkv", {"audio": "aac"}, ".mp4"),
        ("a.ts", {"audio": "aac"}, ".mp4"),
        ("hevc.mp4", {"audio": "aac", "codec": "libx265"}, ".mp4"),
        ("mpeg4.avi", {"audio": "pcm_s16le", "codec": "mpeg4"}, ".mp4"),
        ("mpeg2.ts", {"audio": "aac", "codec": "mpeg2video"}, ".mkv"),
    ],
)
def test_a_copy_starts_at_the_keyframe_before_and_keeps_sound(tmp_path, name, options, ending):
    original = write_video(tmp_path / name, FRAMES, **options)
    clip = cut_clip(open_source(original), 2.5, 4.2, tmp_path / "clip.mp4")
    assert clip.path.suffix == ending
    assert clip.start == pytest.approx(2.0, abs=0.2) and clip.end < 4.6
    assert_shows(clip, original, 2.5, 4.2)
    codec, seconds, loudness = sound_of(clip.path)
    assert codec == "aac" and loudness > 0.05
    assert seconds == pytest.approx(clip.end - clip.start, abs=0.35)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("reordered.avi", {}),
        ("reordered.h264", {}),
        ("plain.h264", {"options": {"bf": "0"}}),
        ("a.gif", {"codec": "gif", "pix_fmt": "bgr8"}),
        ("a.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("a.webm", {"codec": "libvpx-vp9"}),
        ("open.mp4", {"options": {"x264-params": "open-gop=1"}}),
    ],
)
@pytest.mark.parametrize("span", [(0, 0.5), (1.96, 3.0), (5.5, 5.96)])
def test_the_whole_span_is_inside(tmp_path, name, options, span):
    original = write_video(tmp_path / name, FRAMES, **options)
    assert_shows(cut_clip(open_source(original), *span, tmp_path / "clip.mp4"), original, *span)


def test_images_are_encoded(tmp_path):
    folder = write_images(tmp_path / "frames", FRAMES[:50])
    assert_shows(cut_clip(open_source(folder), 1, 1.6, tmp_path / "clip.mp4"), folder, 1, 1.6)


@pytest.mark.parametrize("cut", [cut_clip, lambda s, a, b, path: encode_clip(s, [(a, b)], path)])
def test_clips_of_rotated_video_are_upright(tmp_path, cut):
    source = open_source(write_video(tmp_path / "a.mp4", FRAMES[:30], rotation=90))
    shown = open_source(cut(source, 0, 1, tmp_path / "clip.mp4").path).frame_at(0).picture.array()
    assert np.abs(shown.astype(int) - np.rot90(FRAMES[0])).mean() < 5


def test_a_digest_joins_spans_with_their_sound_and_drawing(tmp_path):
    source = open_source(write_video(tmp_path / "a.mp4", FRAMES, audio="aac"))
    drawn = []

    def draw(frame):
        drawn.append(frame.index)
        return 255 - frame.picture.array()

    clip = encode_clip(source, [(4, 4.96), (1, 1.6), (1.4, 1.96)], tmp_path / "digest.mp4", draw)
    assert drawn == [*range(25, 50), *range(100, 125)]
    assert (clip.start, clip.end) == pytest.approx((1, 5))
    frames = list(open_source(clip.path).frames())
    assert [frame.time for frame in frames] == pytest.approx(np.arange(50) / 25)
    assert np.abs(frames[25].picture.array().astype(int) - (255 - FRAMES[100])).mean() < 5
    assert sound_of(clip.path)[1] == pytest.approx(2, abs=0.1)


def test_what_browsers_cannot_play_becomes_h264(tmp_path):
    hevc = open_source(write_video(tmp_path / "hevc.mp4", FRAMES[:50], codec="libx265"))
    assert not plays_in_browser(hevc)
    assert plays_in_browser(open_source(playable_clip(hevc, 0.5, 1, tmp_path / "clip.mp4").path))


def test_the_input_is_never_overwritten(tmp_path):
    path = write_video(tmp_path / "a.mp4", FRAMES[:10])
    with pytest.raises(OutputError, match="it is the input"):
        cut_clip(open_source(path), 0, 0.2, path)


def test_remuxing_leaves_packets_fit_for_a_second_clip(tmp_path):
    with av.open(str(write_video(tmp_path / "a.mp4", FRAMES[:75]))) as container:
        packets = list(container.demux(video=0))[10:]
        for name in ("one.mp4", "two.mp4"):
            with Remuxer(tmp_path / name, container.streams.video[0]) as remuxer:
                for packet in packets:
                    remuxer.write(packet)
            assert (remuxer.start, remuxer.end) == pytest.approx((1, 3))
    assert (tmp_path / "one.mp4").read_bytes() == (tmp_path / "two.mp4").read_bytes()


@pytest.mark.parametrize("codec", ["libx265", "libx264"])
@pytest.mark.parametrize("span", [(2.2, 3.8), (1.2, 3.8)], ids=["after", "across"])
def test_a_copy_follows_a_change_of_parameter_sets(tmp_path, codec, span):
    frames, path = list(scene(4, moving=[(0, 4)])), tmp_path / "a.ts"
    halves = [
        write_video(
            path,
            frames[first : first + 50],
            times=np.arange(first, first + 50) / 25 + 1,
            codec=codec,
            options={"preset": preset, "bf": "0"},
        ).read_bytes()
        for first, preset in [(0, "ultrafast"), (50, "medium")]
    ]
    path.write_bytes(b"".join(halves))
    source = open_source(path)
    clip = cut_clip(source, *span, tmp_path / "clip.mp4")
    for time in span[0] + 0.01, 3.61:
        shown = open_source(clip.path).frame_at(time - clip.start).picture.array()
        assert np.array_equal(shown, source.frame_at(time).picture.array())
