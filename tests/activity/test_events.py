import tracemalloc

import pytest
from pytest import approx

from tests.support.stage import SIZE, moment, play, thing
from whatmoved.activity import Activity, events
from whatmoved.geometry import Line, Zone
from whatmoved.settings.activity import ActivitySettings


def during(*spans):
    def objects(t):
        return [thing(i, 100) for i, (a, b) in enumerate(spans, 1) if a - 1e-9 <= t < b - 1e-9]

    return objects


def spans(happenings):
    return [(round(event.start, 6), round(event.end, 6)) for event in happenings["event"]]


@pytest.mark.parametrize("fps", [5, 25, 60])
@pytest.mark.parametrize(
    "moving, settings, expected",
    [
        ([(1, 3)], {}, [(1, 3)]),
        ([(0, 10)], {}, [(0, 10)]),
        ([(1, 2), (3, 4), (7, 8)], {}, [(1, 4), (7, 8)]),
        ([(1, 2), (3, 4)], {"merge_gap": 1}, [(1, 4)]),
        ([(1, 2), (3, 4)], {"merge_gap": 0.8}, [(1, 2), (3, 4)]),
        ([(1, 2), (3, 4)], {"merge_gap": 0}, [(1, 2), (3, 4)]),
        ([(1, 2), (5, 7)], {"min_event": 2}, [(5, 7)]),
        ([(1, 2), (3, 4)], {"min_event": 2.5}, [(1, 4)]),
    ],
)
def test_length_and_gap_are_in_seconds(fps, moving, settings, expected):
    assert spans(play(during(*moving), 10, fps, **settings)[1]) == expected


@pytest.mark.parametrize("fps", [1, 5, 25])
def test_candidates_neither_start_nor_prolong_an_event(fps):
    def objects(t):
        return [*during((4, 7))(t), thing(10 + int(t), 200, doubt="brief")]

    activity, happenings = play(objects, 12, fps)
    assert spans(happenings) == [(4, 7)]
    assert [track.id for track in happenings["track"]] == [1]
    assert activity.candidates.counts == {"brief": 12}


@pytest.mark.parametrize("appears, expected", [(4, [(1, 6)]), (5, [(1, 3), (5, 7)])])
def test_a_confirmed_object_counts_from_its_first_sighting(appears, expected):
    def objects(t):
        age = round(t - appears, 6)
        late = thing(2, 100 + 100 * age, doubt="brief" if age < 0.8 else None)
        return during((1, 3))(t) + [late] * (0 <= age < 2)

    activity, happenings = play(objects, 10, lines=[Line("a", (130, 0), (130, 240))])
    assert spans(happenings) == expected
    assert happenings["track"][1].start == approx(appears)
    assert [crossing.time for crossing in happenings["crossing"]] == [approx(appears + 0.3)]
    assert not activity.candidates.counts


def test_an_object_at_rest_keeps_its_track_and_ends_its_event():
    _, happenings = play(lambda t: [thing(1, 100, moving=not 2 <= t < 7)], 9)
    assert spans(happenings) == [(0, 2), (7, 9)]
    assert [track.id for track in happenings["track"]] == [1]


def test_an_object_missed_in_every_third_frame_is_an_event():
    _, happenings = play(lambda t: [thing(1, 100)] * (round(t * 25) % 3 != 2), 4)
    assert spans(happenings) == [(0, 4)]


def test_the_start_is_announced_as_the_minimum_length_is_reached():
    activity = Activity(ActivitySettings(min_event=1), SIZE)
    told = [activity.update(moment(i / 10, [thing(1, 99)] * (i >= 20))) for i in range(40)]
    assert [(i, [each.start for each in news]) for i, news in enumerate(told) if news] == [
        (29, [2])
    ]
    assert [event.end for event in activity.open_events] == [approx(4)]


def test_a_scene_change_raises_no_event():
    activity = Activity(ActivitySettings(), SIZE)
    for i in range(50):
        assert not activity.update(
            moment(i / 25, [thing(i, 99, doubt="brief")], scene_changed=i % 4 == 3)
        )
    assert not activity.open_events


@pytest.mark.parametrize("frames_before", [3, 50])
def test_an_event_does_not_span_an_outage(frames_before):
    activity = Activity(ActivitySettings(min_event=0.3), SIZE)
    times = [i / 25 for i in range(frames_before)] + [600 + i / 25 for i in range(50)]
    happenings = [each for t in times for each in activity.update(moment(t, [thing(1, 99)]))]
    found = [each for each in happenings + activity.finish() if each.kind == "event"]
    assert [round(each.duration, 6) for each in found] == [2] * (1 + (frames_before > 3))


def test_a_time_lapse_has_one_event():
    assert spans(play(during((20, 80)), 100, fps=0.1)[1]) == [(20, 80)]


def test_an_event_names_its_objects_and_its_best_frame():
    def objects(t):
        return [thing(7, 100), *[thing(9, 200, side=40)] * (2 <= t < 3)]

    (event,) = play(objects, 4)[1]["event"]
    assert (event.objects, event.object_count, event.size) == ((7, 9), 2, 40)
    assert (event.best_time, event.best_index) == (2, 50)
    assert event.best_boxes == ((90, 90, 110, 110), (180, 80, 220, 120))


def test_best_for_marks_the_frame_that_the_event_reports():
    activity, kept = Activity(ActivitySettings(), SIZE), None
    for i, side in enumerate([20] * 20 + [0] * 5 + [90] + [0] * 5 + [60] * 2 + [30] * 20):
        activity.update(moment(i / 25, [thing(1, 99, side=side)] * (side > 0), i))
        kept = i if activity.best_for == [None] else kept
    assert activity.finish()[-1].best_index == kept


def test_memory_is_flat_through_an_endless_event(monkeypatch):
    monkeypatch.setattr(events, "MAX_LISTED", 50)
    monkeypatch.setattr("whatmoved.activity.paths.MAX_SAMPLES", 64)
    settings = ActivitySettings(
        lines=[Line("a", (150, 0), (150, 240))], zones=[Zone("b", (0, 0, 320, 240))]
    )
    activity, used = Activity(settings, SIZE), []
    tracemalloc.start()
    for i in range(4000):
        activity.update(moment(i / 5, [thing(1, 50), thing(2 + i // 4, 120 + i % 4 * 20)]))
        if i in (999, 3999):
            used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert used[1] - used[0] < 20_000
    event = activity.finish()[-1]
    assert (len(event.objects), event.object_count) == (50, 1001)
