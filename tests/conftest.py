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
