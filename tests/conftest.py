from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real footage beside the checkout; tests that use it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real footage in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def street(tmp_path_factory):
    """The clip of `tests.support.scans`. Tests share it, so none may change it."""
    from tests.support.scans import write_street

    return write_street(tmp_path_factory.mktemp("clips") / "street.mp4", audio="aac")


@pytest.fixture(scope="session")
def rtsp_server(tmp_path_factory):
    """`127.0.0.1:PORT` of a real RTSP server."""
    from tests.support import programs, streams

    with streams.mediamtx(programs.require("mediamtx"), tmp_path_factory.mktemp("rtsp")) as server:
        yield server


@pytest.fixture(scope="session")
def footage(tmp_path_factory):
    """Short files for a `Publisher`, of one scene: `still`, `busy`, and `larger` and still."""
    from tests.support.streams import camera_footage

    return camera_footage(tmp_path_factory.mktemp("footage"))
