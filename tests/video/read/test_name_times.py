import re
from datetime import datetime
from pathlib import PurePath

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from whatmoved.video.read.name_times import hints_at_time, name_times

MOMENTS = st.datetimes(datetime(2001, 1, 1), datetime(2026, 12, 31)).map(
    lambda moment: moment.replace(microsecond=0)
)
FORMS = [
    "VID_%Y%m%d_%H%M%S",
    "%Y%m%d%H%M%S",
    "NVR_ch12_main_%Y%m%d%H%M%S_20260101000000",
    "RecM01_%Y%m%d_%H%M%S_235959_6732808_1A468F9",
    "%Y_%m%d_%H%M%S_001F",
    "cam_%Y-%m-%d_%H-%M-%S",
    "%Y-%m-%d %H.%M.%S-0100",
    "%Y.%m.%d-%Hh%Mm%Ss",
    "%Y-%m-%dT%H:%M:%S",
    "192.168.1.64_01_%Y%m%d%H%M%S000",
    "WhatsApp Video %Y-%m-%d at %H.%M.%S (2)",
    "Screen Recording %Y-%m-%d at %I.%M.%S\u202f%p",
    "%Y-%m-%d/%H-%M-%S",
    "%Y-%m-%d/001/dav/%H/%H.%M.%S-23.59.59[M][0@0][0]",
]
quick = settings(max_examples=300, deadline=None, database=None)


def times(name):
    return [each.at for each in name_times(PurePath(f"{name}.mp4")) if each.has_time]


@seed(1)
@quick
@given(MOMENTS, st.sampled_from(FORMS))
def test_year_first_names_are_read(moment, form):
    name = re.sub("%.", lambda code: moment.strftime(code[0]), form)  # Windows takes only ASCII.
    assert times(name) == [moment]


@seed(2)
@quick
@given(MOMENTS, st.sampled_from(["%d-%m-%Y_%H-%M-%S", "gate %m.%d.%Y %H%M%S"]))
def test_year_last_names_give_every_possible_date(moment, form):
    swapped = [moment.replace(day=moment.month, month=moment.day)] if moment.day <= 12 else []
    assert set(times(moment.strftime(form))) == {moment, *swapped}


@seed(3)
@quick
@given(st.text("0123456789-_.: TZ+apm年٣²", max_size=30) | st.text(max_size=30), st.booleans())
def test_no_name_raises(text, is_dated):
    path = PurePath(f"{'2025-06-01' * is_dated}{text}.mp4")
    assert all(each.at.year > 2000 for each in name_times(path))
    assert hints_at_time(path) in (True, False)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("PXL_20250601_200000123.TS", "2025-06-01T20:00:00.123000+00:00"),
        ("20250601T100000Z", "2025-06-01T10:00:00+00:00"),
        ("2025-06-01T10-00-00-0400", "2025-06-01T10:00:00-04:00"),
        ("2025-6-1 9.30", "2025-06-01T09:30:00"),
    ],
)
def test_zones_and_short_forms(name, expected):
    assert times(name)[0].isoformat() == expected


@pytest.mark.parametrize(
    "name",
    [
        *("GX010001", "IMG_0001", "VID-20250601-WA0001", "20250601_0001", "2025-06-01_3"),
        *("20000101_000000", "20251301_100000", "20250601_250000", "7202506011000001234"),
    ],
)
def test_counters_and_unset_clocks_are_no_times(name):
    assert times(name) == []
