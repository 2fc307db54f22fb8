import random
from datetime import UTC, datetime, time, timedelta
from inspect import isroutine

import numpy as np
import pytest

import whatmoved as wm
from whatmoved.errors import SettingsError
from whatmoved.settings.times import parse_seconds, timecode

GATE = wm.Line("gate", (1, 2), (3, 4))
SQUARE = ((0, 0), (8, 0), (8, 6), (0, 6))


@pytest.mark.parametrize(
    "spelling",
    [
        *(90, "90", " 90.0 ", "1:30", "01:30.0", "0:01:30", "90s", "1m30s", "1.5 min", "0.025H"),
        *(time(0, 1, 30), timedelta(seconds=90)),
    ],
)
def test_spellings_of_a_time(spelling):
    assert wm.Settings(start=spelling).start == pytest.approx(90)


@pytest.mark.parametrize(
    "spelling", ["", "soon", "1:75", "1:75:00", "1,5", "-3", "1:2:3:4", "nan", "inf", -1, True]
)
def test_what_is_no_time_is_refused(spelling):
    with pytest.raises(SettingsError, match=r"^start: "):
        wm.Settings(start=spelling)


def test_timecodes_read_back():
    chance = random.Random(0)
    for seconds in [0, 59.96, 3599.99, *(chance.uniform(0, 2e5) for _ in range(500))]:
        assert parse_seconds(timecode(seconds)) == pytest.approx(seconds, abs=0.0501)


def test_wall_clock_start_is_year_first():
    assert wm.Settings(started_at="2025-03-31 14:05").started_at == datetime(2025, 3, 31, 14, 5)
    assert wm.Settings(started_at="2025-03-31T14:05:00Z").started_at.tzinfo == UTC
    for ambiguous in ("01/02/2025 14:05", "14:05", 1743429900):
        with pytest.raises(SettingsError, match="write 2025-03-31"):
            wm.Settings(started_at=ambiguous)


@pytest.mark.parametrize(
    "lines",
    [
        [GATE],
        GATE,
        "gate=1,2,3,4",
        [" gate = 1, 2  3, 4"],
        {"gate": (1, 2, 3, 4)},
        {"gate": np.array([[1, 2], [3, 4]])},
        {"gate": {"start": [1, 2], "end": [3, 4]}},
        [{"name": "gate", "start": [1, 2], "end": [3, 4]}],
    ],
)
def test_spellings_of_a_line(lines):
    assert wm.Settings(lines=lines).lines == (GATE,)


@pytest.mark.parametrize("name", ["name", "a=b", "Tür 1", "2"])
def test_any_name_will_do(name):
    assert wm.Settings(zones=f"{name}=0,0,8,6").zones == (wm.Zone(name, SQUARE),)
    assert wm.Settings(zones={name: [0, 0, 8, 6]}).zones == (wm.Zone(name, SQUARE),)


@pytest.mark.parametrize(
    "ignore", ["0,0,8,6", ["0,0,8,6"], [0, 0, 8, 6], [[0, 0, 8, 6]], SQUARE, [np.array(SQUARE)]]
)
def test_spellings_of_an_ignored_area(ignore):
    assert wm.Settings(ignore=ignore).ignore == (SQUARE,)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"sensitivty": 1}, "unknown setting 'sensitivty': did you mean 'sensitivity'"),
        ({"Min-Size": 1}, "did you mean 'min_size'"),
        ({"line": []}, "did you mean 'lines'"),
        ({"sensitivity": 5}, "sensitivity: should be less than or equal to 1, not 5"),
        ({"method": "mog"}, "method: should be 'auto', "),
        ({"start": 5, "end": 2}, r"end \(2 s\) must come after start \(5 s\)"),
        ({"lines": "gate=1,2,3"}, "line 'gate' needs four numbers"),
        ({"lines": "gate=1;2;3;4"}, "'1;2;3;4' is not a list of numbers"),
        ({"lines": [{"name": "a", "strat": [0, 0]}]}, "line #1: .* did you mean 'start'"),
        ({"lines": [{"name": "a", "start": [0, 0]}]}, "line #1 has no end"),
        ({"lines": ["a=1,2,3,4", "a=4,3,2,1"]}, "the name 'a' is used 2 times"),
        ({"lines": 7}, "line #1 needs a name and its points"),
        ({"zones": "a=1,2,3"}, "zone 'a' needs pairs of numbers"),
        ({"zones": ["0,0,1,1"] * 1001}, "the limit is 1,000"),
        ({"ground": ["0,0=0,0"]}, "ground: give four points, not 1"),
    ],
)
def test_a_wrong_setting_is_named(values, message):
    with pytest.raises(SettingsError, match=message):
        wm.Settings(**values)


def test_no_group_hides_a_name_or_a_check_of_another():
    names = [
        name
        for group in wm.Settings.__bases__
        for name in (*group.model_fields, *vars(group))
        if name in group.model_fields or (isroutine(vars(group)[name]) and name[:2] != "__")
    ]
    assert len(names) == len(set(names))


def test_no_junk_escapes_as_another_error_or_shows_a_password():
    url = "rtsp://admin:hunter2" + "x" * 80 + "@camera/live"
    junk = [None, True, -1, 1e400, "", "x", [], [[]], [[[]]], {}, {"a": 1}, {1: 2}, [None], url]
    for name in wm.Settings.model_fields:
        for value in [*junk, [url], {"url": url}]:
            try:
                wm.Settings(**{name: value})
            except SettingsError as error:
                assert "hunter2" not in str(error), name
