import av
import numpy as np
import pytest

from tests.support.videos import scene
from whatmoved.errors import OutputError
from whatmoved.video import VideoWriter, open_source


@pytest.mark.parametrize("size", [(160, 120), (161, 121)])
@pytest.mark.parametrize("channels", [0, slice(None)], ids=["grey", "colour"])
def test_pictures_and_times_survive(tmp_path, size, channels):
    images = [frame[..., channels] for frame in scene(0.2, moving=[(0, 1)], size=size)]
    times = [5, 5.04, 5.05, 5.3, 5.34]
    with VideoWriter(tmp_path / "50% [a].mp4", size) as writer:
        for image, time in zip(images, times, strict=True):
            writer.write(image, time)
    frames = list(open_source(writer.path).frames())
    assert [frame.time + 5 for frame in frames] == pytest.approx(times)
    shown = frames[-1].picture.array()[: size[1], : size[0], channels]
    assert np.abs(shown.astype(int) - images[-1]).mean() < 4


def test_the_file_is_what_browsers_play(tmp_path):
    with VideoWriter(tmp_path / "a.mp4", (160, 120), fps=30000 / 1001) as writer:
        for image in scene(1):
            writer.write(image)
    with av.open(str(writer.path)) as container:
        context = container.streams.video[0].codec_context
        assert (context.name, context.pix_fmt) == ("h264", "yuv420p")
        assert container.duration / 1e6 == pytest.approx(25 * 1001 / 30000, abs=0.002)
    content = writer.path.read_bytes()
    assert content.index(b"moov") < content.index(b"mdat")


def test_an_interrupted_file_leaves_the_earlier_one(tmp_path):
    path = tmp_path / "a.mp4"
    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt), VideoWriter(path, (160, 120)) as writer:
        writer.write(next(scene(1)))
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"earlier"


@pytest.mark.parametrize("seconds", [1, 20])
def test_a_full_disk_is_named_and_leaves_nothing(tmp_path, seconds):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, before[1]))
    try:
        with (
            pytest.raises(OutputError, match=r"cannot write .*a\.mp4: File too large"),
            VideoWriter(tmp_path / "a.mp4", (160, 120), quality=5) as writer,
        ):
            for image in scene(seconds, noise=10):
                writer.write(image)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert list(tmp_path.iterdir()) == []
