from datetime import datetime

import pytest

from tests.support.videos import scene, write_dav, write_video
from whatmoved.video import open_source

FRAMES = list(scene(0.2))


@pytest.mark.parametrize(
    ("name", "created", "start", "source", "doubt"),
    [
        ("20250601_160000", None, "2025-06-01T16:00:00", "file name", ""),
        ("20250601_160000", "06-01T20:00:02", "2025-06-01T16:00:00-04:00", "file name", ""),
        ("20250601_160000", "06-01T16:00:00", "2025-06-01T16:00:00", "file name", ""),
        ("20250601_160000", "07-09T11:22:33", "2025-06-01T16:00:00", "file name", "the name says"),
        ("31-03-2025 160000", None, "2025-03-31T16:00:00", "file name", ""),
        ("01-04-2025 160000", None, None, None, "2025-01-04 or 2025-04-01"),
        ("01-04-2025 160000", "04-01T14:00:00", "2025-04-01T16:00:00+02:00", "file name", ""),
        ("250601_160000", None, None, None, "ambiguous"),
        ("20250601_1600", None, None, None, "ambiguous"),
        ("2025-06-01", None, None, None, ""),
    ],
)
def test_the_name_is_weighed_against_the_container(tmp_path, name, created, start, source, doubt):
    tags = created and {"creation_time": f"2025-{created}Z"}
    video = open_source(write_video(tmp_path / f"{name}.mp4", FRAMES, metadata=tags))
    assert (video.started_at and video.started_at.isoformat()) == start
    assert video.clock_source == source
    assert doubt in video.clock_doubt if doubt else video.clock_doubt is None


def test_the_stream_outweighs_the_name(tmp_path):
    started = datetime(2025, 6, 1, 9)
    video = open_source(write_dav(tmp_path / "20250601160000.dav", FRAMES, started=started))
    assert (video.started_at, video.clock_source) == (started, "stream")
    assert "the stream was used" in video.clock_doubt
