import pytest

from tests.support import toys


@pytest.fixture(scope="session")
def parade(tmp_path_factory):
    return toys.parade(tmp_path_factory.mktemp("toys") / "parade.mp4")
