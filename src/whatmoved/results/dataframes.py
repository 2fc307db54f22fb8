"""Tables as pandas DataFrames. An empty one has its columns and their types too."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, get_args

from whatmoved.errors import SettingsError
from whatmoved.extras import optional_module
from whatmoved.records.activity import IntervalCount
from whatmoved.records.archive import Matches
from whatmoved.records.matches import Match
from whatmoved.records.result import ScanResult, TableName
from whatmoved.results.layout import BATCH_HEADER, TABLES
from whatmoved.results.rows import FRACTIONAL, Row, columns, to_row, to_rows
from whatmoved.results.tables import POSITION_COLUMNS, batch_rows, position_rows, records_of

if TYPE_CHECKING:
    from pandas import DataFrame

_KINDS = {name: kind for kind, name in TABLES.items()} | {
    "traffic": IntervalCount,
    "matches": Match,
}
_WHOLE = "id track animal object_count size best_index x1 y1 x2 y2 forward backward bouts entries"
_TYPES = dict.fromkeys(_WHOLE.split(), "int64") | dict.fromkeys(FRACTIONAL, "float64")
_TYPES |= {"entered": "bool", "exited": "bool"}


def dataframe(result: ScanResult, table: TableName) -> DataFrame:
    frame = joined_dataframe([result], table)
    return frame if table == "summary" else frame.drop(columns="source")


def joined_dataframe(results: Sequence[ScanResult], table: TableName) -> DataFrame:
    if table not in get_args(TableName):
        raise SettingsError(f"there is no table {table!r}: use {', '.join(get_args(TableName))}")
    if table == "summary":
        rows = batch_rows(results)
        names = dict.fromkeys([*BATCH_HEADER, *(name for row in rows for name in row)])
        frame: DataFrame = optional_module("pandas").DataFrame(rows, columns=[*names])
        return frame
    clocks = any(result.clock for result in results)
    header = POSITION_COLUMNS if table == "positions" else columns(_KINDS[table], clocks=clocks)
    return _typed(
        [{"source": each.source} | row for each in results for row in _rows(each, table)], header
    )


def matches_dataframe(found: Matches) -> DataFrame:
    rows = [{"source": each.source} | to_row(each, each.clock) for each in found]
    return _typed(rows, columns(Match, clocks=any(result.clock for result in found.results)))


def _rows(result: ScanResult, table: TableName) -> Iterable[Row]:
    if table == "positions":
        return position_rows(result)
    records = (
        records_of(result, _KINDS[table]) if table in TABLES.values() else getattr(result, table)
    )
    return to_rows(records, result.clock)


def _typed(rows: list[Row], header: Sequence[str]) -> DataFrame:
    pandas = optional_module("pandas")
    frame: DataFrame = pandas.DataFrame(rows, columns=["source", *header])
    for name in header:
        if name in _TYPES:
            frame[name] = frame[name].astype(_TYPES[name])
        elif name.endswith("clock"):
            # One column has one zone, so times with several offsets are given in UTC.
            is_mixed = frame[name].dropna().astype(str).str[23:].nunique() > 1
            frame[name] = pandas.to_datetime(frame[name], format="ISO8601", utc=is_mixed)
    return frame
