"""Copying the pieces' tracks into one store, joined across the seams."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from whatmoved.activity.paths import Samples, waypoints
from whatmoved.activity.sightings import EARLY, SIGHTING, Rows
from whatmoved.parameters import DEFAULTS as p
from whatmoved.pipeline.pieces.matching import WINDOW, match_tracks
from whatmoved.records.activity import Track
from whatmoved.results.objects import ObjectTables
from whatmoved.results.store import Crop, Store


@dataclass
class _Open:
    """A track that the next piece may carry on. Its looks are from the piece that saw most."""

    recent: Rows = field(default_factory=lambda: np.empty(0, SIGHTING))
    samples: Samples = field(default_factory=Samples)
    seen: int = 0
    crops: list[Crop] = field(default_factory=list)
    colours: tuple[str, ...] = ()
    label: str | None = None


class TrackStitcher:
    """Takes pieces in order. Ids count on from piece to piece.

    Args:
        objects: The tables that get a row for each sighting.
    """

    def __init__(self, store: Store, objects: ObjectTables | None) -> None:
        self._store, self._objects = store, objects
        self._open: dict[int, _Open] = {}
        self._unwritten: list[tuple[Rows, Rows]] = []
        self._last_id = 0

    def add(
        self,
        piece: Store,
        seam: float,
        shift: tuple[int, float],
        *,
        candidates: Collection[int],
        carriers: Collection[int],
    ) -> dict[int, int]:
        """Add what a piece saw after the seam, and return the new id for each of its own.

        Args:
            shift: What its frame numbers lack, and until when.
            candidates: Those that were set aside, and need ids too.
            carriers: Tracks that left or removed something, and so need one even if they end early.
        """
        looks = {row[0]: row[-2:] for row in piece.tracks()}
        runs = {track: [_shifted(run, *shift) for run in piece.pieces(track)] for track in looks}
        later = {track: _joined(each) for track, each in runs.items()}
        continued, covered = match_tracks({k: v.recent for k, v in self._open.items()}, later, seam)
        ids = covered | continued
        for track in sorted({*later, *candidates}):
            since = seam
            if track in later and track not in ids:
                since = -math.inf if track in carriers else _unseen_since(later[track], seam)
            is_kept = track in later and later[track]["time"][-1] > since
            if track not in continued and (is_kept or track not in later):
                ids[track] = self._last_id = self._last_id + 1
            if is_kept:
                whole = self._extend(ids[track], runs[track], since)
                if len(later[track]) >= whole.seen:
                    whole.seen, (colours, label) = len(later[track]), looks[track]
                    whole.crops, whole.label = (
                        piece.crops(track) or whole.crops,
                        label or whole.label,
                    )
                    whole.colours = tuple(colours.split()) or whole.colours
        return ids

    def settle(self, seam: float) -> None:
        """Write all that no piece after this seam can change."""
        self._close(seam - WINDOW)
        self._write_objects(seam - p.backlog_seconds - WINDOW)

    def _extend(self, identity: int, runs: list[Rows], since: float) -> _Open:
        whole = self._open.setdefault(identity, _Open())
        before = whole.recent[-1:]
        runs = [kept for run in runs if len(kept := run[run["time"] > since])]
        rows = _joined(runs)
        for run in np.concatenate([before, runs[0]]), *runs[1:]:
            self._store.add_piece(identity, run, waypoints(run))
            whole.samples.add(run)
        if self._objects:
            self._unwritten.append((np.full(len(rows), identity), rows))
        recent = np.concatenate([whole.recent, rows])
        whole.recent = recent[recent["time"] >= recent["time"][-1] - WINDOW]
        return whole

    def _close(self, unseen_since: float) -> None:
        for identity, whole in list(self._open.items()):
            if whole.recent["time"][-1] < unseen_since:
                del self._open[identity]
                times, boxes = whole.samples.finish()
                track = Track(identity, times, boxes, (0, 0), 0, "px", whole.colours, whole.label)
                crops = [crop for crop in whole.crops if crop.time >= track.start]
                self._store.add_track(track, crops or whole.crops)

    def _write_objects(self, until: float) -> None:
        if not (self._objects and self._unwritten):
            return
        ids, rows = (np.concatenate(each) for each in zip(*self._unwritten, strict=True))
        is_due = rows["time"] < until
        self._unwritten = [(ids[~is_due], rows[~is_due])]
        order = np.lexsort((ids, rows["time"]))[: is_due.sum()]
        for some in np.array_split(order, len(order) // 10_000 + 1):
            due = rows[some]
            columns = due["frame"], due["time"], ids[some], *due["box"].T, due["area"]
            for row in zip(
                *(each.tolist() for each in (*columns, *due["centroid"].T)), strict=True
            ):
                self._objects.write_row(row)


def _unseen_since(rows: Rows, seam: float) -> float:
    """From when a track counts that the earlier piece lacks: it was not confirmed there yet."""
    if rows["time"][-1] <= seam:
        return seam
    confirmed_at = rows["time"][np.argmin(rows["flags"] & EARLY)]
    return -math.inf if confirmed_at > seam - WINDOW else seam - WINDOW


def _shifted(run: Rows, frames: int, until: float) -> Rows:
    run = run.copy()
    run["frame"] = (run["frame"] + frames * (run["time"] < until)).clip(0)
    return run


def _joined(runs: list[Rows]) -> Rows:
    rows = np.concatenate(runs)
    return np.asarray(rows[np.diff(rows["time"], prepend=-math.inf) > 0])
