from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real footage beside the checkout; tests that use it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("no real footage in ../shared/data")
    return folder
