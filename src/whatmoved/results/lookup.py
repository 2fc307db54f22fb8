"""The bulky parts of a search's answer, which are read only when somebody asks for them."""

from collections import UserList
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from whatmoved.activity.sightings import Rows
from whatmoved.errors import InputError
from whatmoved.records.activity import Track
from whatmoved.records.result import ScanResult
from whatmoved.results.catalogue import catalogue_of, whole_track
from whatmoved.results.importing import store_of
from whatmoved.results.layout import STORE
from whatmoved.results.store import open_store


def read_crop(folder: Path, track: int) -> bytes | None:
    """A track's best picture as a JPEG file, if the results hold one."""
    if not (folder / STORE).exists():
        return None
    with open_store(folder / STORE) as store:
        return next((crop.jpeg for crop in store.crops(track)), None)


class Lookup:
    """Reads from the folder of a result that was searched.

    Args:
        animals: As `Catalogue` has them.
    """

    def __init__(self, result: ScanResult, animals: dict[int, int] | None = None) -> None:
        assert result.folder is not None
        self._result = ScanResult(result.source, result.size, result.fps, result.settings)
        self._folder = self._result.folder = result.folder.absolute()
        self._longest = {animal: track for track, animal in reversed((animals or {}).items())}
        self._version = self._current_version()

    def crop(self, track: int) -> bytes | None:
        with self._unchanged():
            return read_crop(self._folder, self._longest.get(track, track))

    def sightings(self, ids: Iterable[int]) -> list[Rows]:
        """Unthinned."""
        result = self._result
        with self._unchanged(), store_of(result) as store, catalogue_of(store, result) as catalogue:
            return [whole_track(catalogue.store, track) for track in ids]

    def tracks(self, ids: Iterable[int]) -> list[Track]:
        result = self._result
        with self._unchanged(), store_of(result) as store, catalogue_of(store, result) as catalogue:
            return list(map(catalogue.track, ids))

    def _current_version(self) -> tuple[int, int] | None:
        try:
            status = (self._folder / STORE).stat()
        except OSError:
            return None
        return status.st_size, status.st_mtime_ns

    @contextmanager
    def _unchanged(self) -> Iterator[None]:
        yield
        if self._current_version() != self._version:  # Ids would now mean other objects.
            raise InputError(f"the results in {self._folder} have changed: search them again")


class Later[Item](UserList[Item]):
    """A list that is made when it is first used."""

    def __init__(self, items: Callable[[], list[Item]] | Iterable[Item] = ()) -> None:
        self._items = items

    @cached_property
    def data(self) -> list[Item]:  # type: ignore[override]
        return self._items() if callable(self._items) else list(self._items)
