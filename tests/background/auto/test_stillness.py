from unittest.mock import patch

import pytest

import whatmoved as wm
from tests.support.scenes import film, with_box, yard
from whatmoved.background.auto.method import AutoMethod

YARD = yard()


def test_a_still_scene_is_analysed_twice_a_second():
    detector, frames = wm.Detector(), list(film(lambda t: YARD, 6))
    for frame in frames[:50]:
        detector.update(frame)
    with patch.object(
        AutoMethod, "_segment", autospec=True, side_effect=AutoMethod._segment
    ) as spy:
        for frame in frames[50:]:
            detector.update(frame)
    assert spy.call_count == pytest.approx(8, abs=1)


@pytest.mark.parametrize("first", range(60, 73, 3))
def test_a_small_thing_shows_in_its_first_frames(first):
    detector = wm.Detector()
    frames = film(lambda t: with_box(YARD, 101, 101, (7, 7)) if t * 25 > first - 0.5 else YARD, 3.2)
    seen = [moment.index for moment in map(detector.update, frames) if moment.mask.any()]
    assert seen[0] in (first, first + 1)
