"""The results of many inputs, and the objects that a search found in them."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whatmoved.records.activity import Change, Counts, Crossing, Event, Track, ZoneTotals, ZoneVisit
from whatmoved.records.matches import Gap, Match
from whatmoved.records.result import Failure, ScanResult, TableName

if TYPE_CHECKING:
    from pandas import DataFrame


class _Totals:
    """A `ScanResult`'s lists and totals over several inputs. Ids and times are each input's own.

    Attributes:
        failures: The inputs that are not among the results, and why.
    """

    failures: list[Failure]

    @property
    def results(self) -> list[ScanResult]:
        raise NotImplementedError

    @property
    def events(self) -> list[Event]:
        return self._joined("events")

    @property
    def tracks(self) -> list[Track]:
        return self._joined("tracks")

    @property
    def crossings(self) -> list[Crossing]:
        return self._joined("crossings")

    @property
    def visits(self) -> list[ZoneVisit]:
        return self._joined("visits")

    @property
    def changes(self) -> list[Change]:
        return self._joined("changes")

    @property
    def counts(self) -> Counts:
        counts: Counts = {}
        for result in self.results:
            for line, own in result.counts.items():
                total = counts.setdefault(line, {"forward": 0, "backward": 0})
                total.update({direction: total[direction] + own[direction] for direction in own})
        return counts

    @property
    def zones(self) -> dict[str, ZoneTotals]:
        zones: dict[str, ZoneTotals] = {}
        for result in self.results:
            for name, own in result.zones.items():
                zones[name] = zones.get(name, ZoneTotals()) + own
        return zones

    def _joined(self, name: str) -> list[Any]:
        return list(chain.from_iterable(getattr(result, name) for result in self.results))

    def _table(self, name: TableName) -> DataFrame:
        from whatmoved.results.dataframes import joined_dataframe

        return joined_dataframe(self.results, name)


class Results(_Totals, list[ScanResult]):
    """A batch: one result an input."""

    def __init__(self, results: Iterable[ScanResult] = ()) -> None:
        super().__init__(results)
        self.failures = []

    def __repr__(self) -> str:
        return f"<Results: inputs={len(self)}, failures={len(self.failures)}>"

    @property
    def results(self) -> list[ScanResult]:
        return list(self)

    def to_pandas(self, table: TableName = "summary") -> DataFrame:
        """One table over all inputs, with a column `source`. The summary has one row an input."""
        return self._table(table)


class Matches(_Totals, list[Match]):
    """The objects that a search found, in the order of time.

    Attributes:
        unscanned: The spans in which nothing could be found.
        folder: Where the answer was written, if anywhere.
    """

    def __init__(self, matches: Iterable[Match], results: list[ScanResult]) -> None:
        super().__init__(matches)
        self._results, self.failures = results, []
        self.unscanned: list[Gap] = []
        self.folder: Path | None = None

    def __repr__(self) -> str:
        facts = f"inputs={len(self.results)}, unscanned={len(self.unscanned)}"
        return f"<Matches: objects={len(self)}, {facts}, failures={len(self.failures)}>"

    def _repr_html_(self) -> str:
        from whatmoved.render.notebook import matches_html

        return matches_html(self)

    @property
    def results(self) -> list[ScanResult]:
        """For each input, what a scan with these lines and zones gives of these objects."""
        return self._results

    def to_pandas(self, table: TableName = "matches") -> DataFrame:
        """One table over all inputs, with a column `source`."""
        if table != "matches":
            return self._table(table)
        from whatmoved.results.dataframes import matches_dataframe

        return matches_dataframe(self)
