"""Properties of the parsers of times and shapes."""

from contextlib import suppress
from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import whatmoved as wm
from whatmoved.errors import SettingsError
from whatmoved.settings.command import options_for
from whatmoved.settings.times import parse_seconds, show_clock, timecode

quick = settings(max_examples=200, deadline=None, database=None)

ZONES = st.none() | st.integers(-48, 56).map(lambda n: timezone(timedelta(minutes=15 * n)))
MOMENTS = st.datetimes(datetime(1990, 1, 1), datetime(2100, 1, 1), timezones=ZONES).map(
    lambda moment: moment.replace(microsecond=0)
)
NAMES = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)
COORDINATES = st.integers(-40_000, 40_000).map(lambda number: number / 4)
POINTS = st.tuples(COORDINATES, COORDINATES)


@seed(1)
@quick
@given(st.integers(0, 500), st.integers(0, 59), st.integers(0, 599))
def test_every_spelling_of_a_length_agrees(hours, minutes, tenths):
    rest = tenths / 10
    seconds = hours * 3600 + minutes * 60 + rest
    spellings = [f"{hours}h{minutes}m{rest}s", f"{hours} H {minutes} min {rest}", str(seconds)]
    spellings += [f"{hours * 60 + minutes}:{rest:04.1f}", timecode(seconds)]
    assert list(map(parse_seconds, spellings)) == pytest.approx([seconds] * 5)


@seed(2)
@quick
@given(MOMENTS)
def test_a_clock_time_reads_back_as_shown_stored_or_typed(at):
    loose = f"{at.year}/{at.month}/{at.day} {at.hour}:{at:%M:%S%z}"
    for spelling in at, at.isoformat(), str(at), show_clock(at), loose:
        read = wm.Settings(start=spelling, started_at=spelling)
        assert read.start.isoformat() == read.started_at.isoformat() == at.isoformat()
    assert wm.Settings(start=list(options_for(wm.Settings(start=at)))[1]).start == at


@seed(3)
@quick
@given(
    st.sampled_from(["start", "end", "started_at", "timezone", "interval"]),
    st.text("0123456789:-+/. hmsTZe٣\0", max_size=24) | st.text(max_size=24) | st.floats(),
)
def test_any_time_is_read_or_refused_by_name(name, value):
    try:
        read = wm.Settings(**{name: value})
    except SettingsError as error:
        assert str(error).startswith(name) and "\n" not in str(error)
    else:
        assert wm.Settings(**{name: read.model_dump(mode="json")[name]}) == read


def test_dates_zones_and_their_refusals():
    assert wm.Settings(end=date(2025, 3, 31)).end == datetime(2025, 3, 31)
    for name in "America/New_York", "america/new york", "-05:00", "UTC-5":
        assert wm.Settings(timezone=name).tzinfo.utcoffset(datetime(2025, 1, 1)).days == -1
    for values, message in [
        ({"start": "01/02/2025 14:05"}, "write 2025-03-31"),
        ({"start": "2025-02-02", "end": "2025-02-01"}, "must come after"),
        ({"timezone": "../../etc/passwd"}, "not a time zone"),
    ]:
        with pytest.raises(SettingsError, match=message):
            wm.Settings(**values)


@seed(4)
@quick
@given(NAMES, st.lists(POINTS, min_size=2, max_size=2, unique=True), st.sampled_from([",", " , "]))
def test_every_spelling_of_a_line_agrees(name, ends, comma):
    numbers = [*ends[0], *ends[1]]
    typed = f"{name}={comma.join(map(str, numbers))}"
    table = [{"name": name, "start": ends[0], "end": ends[1]}]
    for spelling in typed, {name: numbers}, {name: ends}, table:
        assert wm.Settings(lines=spelling).lines == (wm.Line(name, *ends),)


@seed(5)
@quick
@given(NAMES, POINTS, st.integers(1, 500), st.integers(1, 500))
def test_a_rectangle_is_the_same_from_either_corner_and_reads_back(name, corner, width, height):
    (x1, y1), x2, y2 = corner, corner[0] + width, corner[1] + height
    for numbers in f"{x1},{y1},{x2},{y2}", f"{x2} {y1} {x1} {y2}":
        read = wm.Settings(zones=f"{name}={numbers}", ignore=numbers)
        corners = {(x1, y1), (x2, y1), (x2, y2), (x1, y2)}
        assert set(read.zones[0].points) == set(read.ignore[0]) == corners
        assert wm.Settings(zones=list(options_for(wm.Settings(zones=read.zones)))[1]).zones == (
            read.zones
        )


@seed(6)
@quick
@given(
    st.sampled_from(["lines", "zones", "ignore", "ground"]),
    st.recursive(
        st.none() | st.floats() | st.integers() | st.text("a=0123456789,. -einf", max_size=20),
        lambda inner: (
            st.lists(inner, max_size=5)
            | st.dictionaries(st.sampled_from(["name", "start", "end", "points", "a"]), inner)
        ),
        max_leaves=10,
    ),
)
def test_any_shape_is_read_or_refused(name, value):
    with suppress(SettingsError):
        read = wm.Settings(**{name: value})
        assert getattr(wm.Settings(**{name: getattr(read, name)}), name) == getattr(read, name)
