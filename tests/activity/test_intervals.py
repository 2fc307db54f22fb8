from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from whatmoved.activity import totals_per_interval
from whatmoved.records.activity import Crossing
from whatmoved.records.clock import ClockChange, WallClock

START = datetime(2025, 3, 30, 1, 52, 30)


def starts(clock, interval, end):
    totals = totals_per_interval([], ["a"], interval=interval, end=end, clock=clock)
    return [f"{clock.at(total.start):%H:%M:%S}" for total in totals]


def test_intervals_split_at_the_quarter_hours():
    assert starts(WallClock(START), 900, 2000) == ["01:52:30", "02:00:00", "02:15:00"]


def test_intervals_follow_a_clock_that_is_set():
    clock = WallClock(START, [ClockChange(600, datetime(2025, 3, 30, 7, 10))])
    assert starts(clock, 900, 1500) == ["01:52:30", "02:00:00", "07:10:00", "07:15:00"]


def test_days_split_at_midnight_across_daylight_saving():
    for day in datetime(2025, 3, 29, 12), datetime(2025, 10, 25, 12):
        clock = WallClock(day, (), ZoneInfo("Europe/Berlin"))
        assert starts(clock, 86400, 3 * 86400) == ["12:00:00", *["00:00:00"] * 3]


@seed(1)
@settings(max_examples=150, deadline=None, database=None)
@given(
    st.sampled_from([7.3, 60, 900, 3600, 7200]),
    st.sampled_from([START, datetime(2025, 10, 26, 1, 10, 0, 123456)]),
    st.lists(st.floats(0, 9000), max_size=9),
    st.floats(1, 9000),
    st.integers(-4000, 4000),
)
def test_intervals_tile_the_span_and_hold_each_crossing(interval, began, times, set_at, shift):
    change = ClockChange(set_at, began + timedelta(seconds=set_at + shift))
    clock = WallClock(began, [change], ZoneInfo("Europe/Berlin"))
    crossings = [Crossing(time, "a", "forward", 1, (0, 0)) for time in times]
    totals = totals_per_interval(crossings, ["a"], interval=interval, end=9001, clock=clock)
    assert [0, *(each.end for each in totals)] == [*(each.start for each in totals), 9001]
    for each in totals:
        assert each.start < each.end
        assert each.forward == sum(each.start <= time < each.end for time in times)


def test_over_years_only_the_intervals_with_crossings_are_listed():
    crossings = [Crossing(time, "a", "forward", 1, (0, 0)) for time in (5, 6e8 + 40, 6e8 + 50)]
    totals = totals_per_interval(crossings, "ab", interval=60, end=7e8, clock=WallClock(START))
    found = [(each.start, each.end, each.forward) for each in totals]
    assert found == [(0, 30, 1), (6e8 + 30, 6e8 + 90, 2)]
