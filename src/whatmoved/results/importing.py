"""Opening the store of a results folder, or making one for results from before there were any."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import numpy as np

from whatmoved.activity.paths import MAX_SAMPLES, Samples, waypoints
from whatmoved.activity.sightings import MOVING, Rows, as_sightings
from whatmoved.errors import InputError, OutputError
from whatmoved.records.activity import Change, Track
from whatmoved.records.result import ScanResult
from whatmoved.results.layout import IMPORTED, STORE
from whatmoved.results.loading import read_table, reading
from whatmoved.results.store import Store, new_store, open_store

_WORTH_KEEPING = 1 << 20
"""Bytes. A smaller table is imported again faster than anyone notices."""

_NOT_NUMBERS = bytes(set(range(256)) - set(b"0123456789.-,\n"))


@contextmanager
def store_of(result: ScanResult) -> Iterator[Store]:
    """The store in the result's folder."""
    assert result.folder is not None
    if (result.folder / STORE).exists():
        with open_store(result.folder / STORE) as store:
            yield store
        return
    with reading(result.folder / "objects.jsonl") as table:
        status = table.stat()
    kept, stamp = result.folder / IMPORTED, [status.st_size, status.st_mtime_ns]
    if status.st_size > _WORTH_KEEPING and _stamp_of(kept) != stamp:
        own = kept.with_name(f"{kept.name}.{os.getpid()}")  # Two searches may do this at once.
        with suppress(OutputError, OSError):  # The results may be read-only.
            with new_store(own) as store:
                _import(table, result, store)
                store.add_facts(table=stamp)
            own.replace(kept)
    is_kept = _stamp_of(kept) == stamp
    with open_store(kept) if is_kept else new_store() as store:
        if not is_kept:
            _import(table, result, store)
        yield store


def add_whole(
    store: Store,
    identity: int,
    sightings: Rows,
    colours: Sequence[str] = (),
    label: str | None = None,
) -> None:
    """Add a track whose sightings are all at hand."""
    samples = Samples()
    for first in range(0, max(len(sightings) - 1, 1), MAX_SAMPLES - 1):
        piece = sightings[first : first + MAX_SAMPLES]
        samples.add(piece)
        store.add_piece(identity, piece, waypoints(piece))
    store.add_track(Track(identity, *samples.finish(), (0, 0), 0, "px", (*colours,), label))


def _stamp_of(path: Path) -> object:
    with suppress(InputError), open_store(path) as store:
        return store.fact("table")
    return None


def _import(table: Path, result: ScanResult, store: Store) -> None:
    """Those releases raised an event for every object in view, so each counts as moving."""
    ids, parts = [], []
    with reading(table), table.open("rb") as file:
        while lines := b"".join(islice(file, 1 << 16)):
            for name in b'"x1"', b'"y1"', b'"x2"', b'"y2"':
                lines = lines.replace(name, b"")
            text = lines.translate(None, _NOT_NUMBERS).decode().splitlines()
            frame, time, identity, *box, area, x, y = np.loadtxt(text, delimiter=",", ndmin=2).T
            step, flags = np.full(len(time), 1 / result.fps), np.full(len(time), MOVING)
            parts.append(
                as_sightings(np.column_stack([time, frame, step, *box, x, y, area, flags]))
            )
            ids.append(identity.astype(np.int64))
    if parts:
        identities, rows = np.concatenate(ids), np.concatenate(parts)
        order = np.argsort(identities, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(identities[order])) + 1):
            add_whole(store, int(identities[own[0]]), rows[own])
    for change in read_table(table.parent, Change):
        store.add_change(change, (None, None))
