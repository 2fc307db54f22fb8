"""The store: one SQLite file with all that a scan saw, and nothing that lines or zones decide."""

import json
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from os import fsencode
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np

from whatmoved.activity.paths import typical
from whatmoved.activity.sightings import SIGHTING, Batch, Rows
from whatmoved.atomic import atomic_path
from whatmoved.errors import InputError, OutputError
from whatmoved.geometry import Bounds
from whatmoved.records.activity import Change, Track
from whatmoved.records.moment import Box

VERSION = 1

BATCH_ROWS = 1 << 15
"""Sightings read at a time: enough to hide NumPy's overhead, and few enough to stay in cache."""

_BOX_AT = SIGHTING.fields["box"][1]  # type: ignore[index]

_SCHEMA = f"""
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
PRAGMA user_version = {VERSION};
CREATE TABLE facts (name TEXT PRIMARY KEY, json);
CREATE TABLE tracks (id INTEGER PRIMARY KEY, start, end, width, height, x1, y1, x2, y2,
                     colours DEFAULT '', label);
CREATE TABLE pieces (id INTEGER PRIMARY KEY, track, sightings);
CREATE INDEX pieces_by_track ON pieces (track);
CREATE TABLE waypoints (piece INTEGER PRIMARY KEY, track, boxes);
CREATE VIRTUAL TABLE extents USING rtree (piece, x1, x2, y1, y2, +track);
CREATE TABLE crops (track, rank, time, jpeg, x1, y1, x2, y2, PRIMARY KEY (track, rank));
CREATE TABLE changes (id INTEGER PRIMARY KEY, kind, time, x1, y1, x2, y2, track, before, after);
CREATE TABLE files (name TEXT PRIMARY KEY, content);
"""


class Crop(NamedTuple):
    """A picture of an object. `box` is the object's place in it."""

    time: float
    jpeg: bytes
    box: Box


class Appearance(NamedTuple):
    """A track's best crops, the best first, and its main colours."""

    crops: Sequence[Crop] = ()
    colours: tuple[str, ...] = ()


class Store:
    """Tracks, their crops, and things left or removed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def add_piece(self, track: int, sightings: Rows, waypoints: Rows) -> None:
        values = track, sightings.tobytes()
        piece = self._db.execute("INSERT INTO pieces VALUES (NULL, ?, ?)", values).lastrowid
        self._add("waypoints", piece, track, waypoints.tobytes())
        (x1, y1, _, _), (_, _, x2, y2) = sightings["box"].min(0), sightings["box"].max(0)
        self._add("extents", piece, *map(float, (x1, x2, y1, y2)), track)

    def add_track(self, track: Track, crops: Sequence[Crop] = ()) -> None:
        """List a track whose pieces have been added."""
        width, height, middle = typical(track.boxes)
        earlier = self._one("SELECT start FROM tracks WHERE id = ?", track.id)
        start, colours = track.start if earlier is None else earlier, " ".join(track.colours)
        self._add(
            "tracks", track.id, start, track.end, width, height, *middle, colours, track.label
        )
        for rank, crop in enumerate(crops):
            self._add("crops", track.id, rank, crop.time, crop.jpeg, *crop.box)

    def labels(self) -> dict[int, str | None]:
        return dict(self._db.execute("SELECT id, label FROM tracks"))

    def set_labels(self, labels: Mapping[int, str | None]) -> None:
        rows = [(label, track) for track, label in labels.items()]
        self._db.executemany("UPDATE tracks SET label = ? WHERE id = ?", rows)

    def add_change(self, change: Change, pictures: Sequence[bytes | None]) -> None:
        """`pictures` are JPEG files from before and after."""
        row = change.id, change.kind, change.time, *change.box, change.track
        self._add("changes", *row, *pictures)

    def add_file(self, name: str, content: bytes) -> None:
        self._add("files", name, content)

    def add_facts(self, **facts: Any) -> None:
        for name, value in facts.items():
            self._add("facts", name, json.dumps(value))

    def fact(self, name: str) -> Any:
        return json.loads(self._one("SELECT json FROM facts WHERE name = ?", name) or "null")

    def files(self) -> dict[str, bytes]:
        return dict(self._db.execute("SELECT * FROM files"))

    def track_ids(self) -> list[int]:
        return [track for (track,) in self._db.execute("SELECT id FROM tracks ORDER BY id")]

    def tracks(self) -> list[tuple[Any, ...]]:
        """The rows of `tracks`, by id. The box is the one halfway along."""
        return self._db.execute("SELECT * FROM tracks ORDER BY id").fetchall()

    def waypoints(self) -> Iterator[tuple[Rows, Rows, Rows]]:
        """In batches: the track of each piece, its number of waypoints, and all their boxes."""
        cursor = self._db.execute("SELECT track, boxes FROM waypoints")
        while found := cursor.fetchmany(1024):
            tracks, blobs = zip(*found, strict=True)
            boxes = np.frombuffer(b"".join(blobs), "<u2").reshape(-1, 4)
            yield np.array(tracks), np.array(list(map(len, blobs))) // 8, boxes

    def tracks_meeting(self, area: Bounds) -> set[int]:
        """The tracks whose extent overlaps the area."""
        query = "SELECT track FROM extents WHERE x2 >= ? AND y2 >= ? AND x1 <= ? AND y1 <= ?"
        return {track for (track,) in self._db.execute(query, area)}

    def pieces(self, track: int) -> Iterator[Rows]:
        query = "SELECT sightings FROM pieces WHERE track = ? ORDER BY id"
        return (np.frombuffer(blob, SIGHTING) for (blob,) in self._db.execute(query, (track,)))

    def select(self, tracks: Iterable[int]) -> Selection:
        return Selection(self._db, sorted(tracks))

    def crops(self, track: int) -> list[Crop]:
        """The best first."""
        rows = self._db.execute("SELECT * FROM crops WHERE track = ? ORDER BY rank", (track,))
        return [Crop(row[2], row[3], row[4:]) for row in rows]

    def changes(self) -> list[Change]:
        """Without their pictures."""
        rows = self._db.execute("SELECT id, kind, time, x1, y1, x2, y2, track FROM changes")
        return [Change(row[0], row[1], row[2], row[3:7], row[7]) for row in rows]

    def change_pictures(self, change: int) -> tuple[bytes | None, ...]:
        query = "SELECT before, after FROM changes WHERE id = ?"
        return tuple(self._db.execute(query, (change,)).fetchone())

    def is_sound(self) -> bool:
        return bool(self._one("PRAGMA quick_check(1)") == "ok")

    def _add(self, table: str, *row: object) -> None:
        self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({','.join('?' * len(row))})", row)

    def _one(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row and row[0]


class Selection:
    """Some of a store's tracks, as `survey` reads them."""

    def __init__(self, connection: sqlite3.Connection, tracks: list[int]) -> None:
        self._db, self._tracks = connection, tracks

    def batches(self) -> Iterator[Batch]:
        found, size = [], 0
        for first in range(0, len(self._tracks), 900):  # SQLite may allow only 999 values.
            tracks = self._tracks[first : first + 900]
            query = "SELECT * FROM pieces WHERE track IN ({}) ORDER BY track, id"
            for row in self._db.execute(query.format(",".join("?" * len(tracks))), tracks):
                found.append(row)
                if (size := size + len(row[2])) >= BATCH_ROWS * SIGHTING.itemsize:
                    yield _batch(found)
                    found, size = [], 0
        if found:
            yield _batch(found)

    def box(self, piece: int, row: int) -> Box:
        query = "SELECT substr(sightings, ?, 8) FROM pieces WHERE id = ?"
        (blob,) = self._db.execute(query, (row * SIGHTING.itemsize + _BOX_AT + 1, piece)).fetchone()
        return tuple(np.frombuffer(blob, "<u2").tolist())


def _batch(found: list[tuple[int, int, bytes]]) -> Batch:
    pieces, tracks, blobs = zip(*found, strict=True)
    lengths = [len(blob) // SIGHTING.itemsize for blob in blobs]
    return Batch(np.frombuffer(b"".join(blobs), SIGHTING), pieces, tracks, lengths)


@contextmanager
def new_store(path: Path | None = None) -> Iterator[Store]:
    """An empty store, which is kept only if it has a path and the block ends well."""
    try:
        if path is None:  # SQLite keeps this one in memory, and spills into a nameless file.
            with closing(sqlite3.connect("")) as connection:
                yield Store(connection.executescript(_SCHEMA).connection)
            return
        with atomic_path(path) as partial:
            partial.write_bytes(b"")
            with closing(_connect(partial, "nolock")) as connection:
                yield Store(connection.executescript(_SCHEMA).connection)
                connection.commit()
    except sqlite3.Error as error:
        raise OutputError(f"cannot write {path or 'a temporary file'}: {error}") from error


@contextmanager
def edited_store(path: Path) -> Iterator[Store]:
    """A copy that takes the store's place if the block ends well. Readers see one or the other."""
    try:
        with atomic_path(path) as partial:
            shutil.copyfile(path, partial)
            with closing(_connect(partial, "nolock")) as connection:
                connection.execute("PRAGMA journal_mode = OFF")
                yield Store(connection)
                connection.commit()
    except sqlite3.Error as error:
        raise OutputError(f"cannot write {path}: {error}") from error


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    try:
        with closing(_connect(path, "mode=ro&immutable")) as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise InputError(f"{path} is from a newer whatmoved: upgrade to read it")
            yield Store(connection)
    except sqlite3.Error as error:
        raise InputError(f"cannot read {path}: {error}; scan its input again") from None


def _connect(path: Path, option: str) -> sqlite3.Connection:
    """A store has one writer and never changes after, so it needs none of SQLite's own locks,
    which network drives break."""
    name = quote(fsencode(path.absolute().as_posix()), safe="/:")
    return sqlite3.connect(f"file://{'/' * (name[0] != '/')}{name}?{option}=1", uri=True)
