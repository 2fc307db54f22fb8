from itertools import pairwise

import pytest

from tests.support.videos import scene, write_images, write_video
from whatmoved.pipeline.pieces.plan import OVERHEAD, plan_pieces
from whatmoved.settings import Settings
from whatmoved.video import open_source


@pytest.fixture(scope="module")
def hours(tmp_path_factory):
    """Three hours by its timestamps, at a stated 25 frames a second."""
    path = tmp_path_factory.mktemp("hours") / "hours.mkv"
    times = [*(n / 25 for n in range(98)), 3 * 3600 - 0.08, 3 * 3600 - 0.04]
    with open_source(write_video(path, scene(4, size=(1280, 720)), times=times)) as source:
        yield source


def test_the_pieces_cover_the_span_and_cost_little_more(hours):
    pieces = plan_pieces(hours, Settings(start=100))
    assert len(pieces) > 10
    assert pieces[0][:2] == (100, 100)
    assert all(one.end == other.start for one, other in pairwise(pieces))
    assert sum(each.start - each.warm_from for each in pieces) < OVERHEAD * 3 * 3600


def test_the_plan_does_not_depend_on_the_cores(hours):
    assert plan_pieces(hours, Settings(jobs=1)) == plan_pieces(hours, Settings(jobs=64))


@pytest.mark.parametrize(
    "settings",
    [
        {"end": 300},
        {"video": True},
        {"masks": True},
        {"hold": "inf"},
        {"learn": False},
        {"method": "gmm"},
        {"piece_length": "inf"},
    ],
    ids=str,
)
def test_what_stays_in_one_piece(hours, settings):
    assert plan_pieces(hours, Settings.checked(**settings)) == []


def test_images_stay_in_one_piece(tmp_path):
    with open_source(write_images(tmp_path, scene(0.2)), fps=0.01) as source:
        assert plan_pieces(source, Settings(piece_length=100)) == []
