import numpy as np
import pytest

import whatmoved as wm
from tests.support.scenes import film, with_box, yard
from whatmoved.pipeline.pacing import Pacer
from whatmoved.records.picture import ArrayPicture, Frame

YARD = yard()


def paced(picture, seconds, interval=0.125):
    pacer, moments = Pacer(wm.Detector(), interval), []
    for index, image in enumerate(film(picture, seconds)):
        moments += pacer.add(Frame(ArrayPicture(image), index / 25, index))
    return moments + pacer.flush()


def walker(t):
    return with_box(YARD, 50 * (t - 1) - 24)


def test_steady_movement_is_interpolated_where_analysis_would_put_it():
    moments, full = paced(walker, 6), paced(walker, 6, 0)
    assert [each.index for each in moments] == list(range(150))
    assert not any(each.interpolated for each in [*full, *moments[:25], moments[-1]])
    assert np.mean([each.interpolated for each in moments[75:]]) > 0.6
    boxes, known = ([each.objects[0].box for each in run[75:]] for run in (moments, full))
    assert np.array(boxes) == pytest.approx(np.array(known), abs=2)


@pytest.mark.parametrize("start", [4, 4.04, 4.08])
def test_a_dash_past_a_walker_is_confirmed_too(start):
    def picture(t):
        return with_box(walker(t), 1000 * (t - start) - 40, 170, (40, 50), (200, 60, 40))

    assert len({found.id for each in paced(picture, 5) for found in each.confirmed}) == 2
