import pytest

from tests.support.videos import scene, write_video


@pytest.fixture(scope="package")
def archive(tmp_path_factory):
    """Four videos, two of one name. Number n has one event, from n + 2 to n + 4 seconds."""
    folder = tmp_path_factory.mktemp("archive")
    for number, name in enumerate(["a/1.mp4", "a/2.ts", "b/1.mp4", "b/3.mkv"]):
        write_video(folder / name, scene(12, moving=[(number + 2, number + 4)]))
    return folder
