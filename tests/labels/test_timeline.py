from types import SimpleNamespace

import numpy as np
import pytest

from whatmoved.labels.subjects import Subject
from whatmoved.labels.timeline import Slot, Timeline


@pytest.mark.parametrize(("covered_at", "placed"), [(0.8, [0.8, 0.9]), (-np.inf, [])])
def test_one_found_late_is_placed_in_a_leftover_blob_but_not_over_its_own(covered_at, placed):
    subject = Subject.at(np.array([100.0, 0, 120, 60]), 1.0)
    subject.velocity, subject.covered_at = np.array([50.0, 0]), covered_at
    timeline, blob = Timeline(), SimpleNamespace(box=(85, 0, 140, 60))
    for time in 0.0, 0.8, 0.9:
        timeline.slots.append(Slot(SimpleNamespace(time=time), {subject: blob}))
    timeline.extend_back(subject, since=0.85)
    assert [slot.moment.time for slot in timeline.slots if slot.placed] == placed
