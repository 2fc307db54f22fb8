"""Making of the pieces what one scan would have left: a store, a result and some files."""

import math
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from whatmoved.activity.sightings import Rows
from whatmoved.labels.boxes import overlap
from whatmoved.parameters import DEFAULTS as p
from whatmoved.pipeline.collector import Collector
from whatmoved.pipeline.pieces.notes import FRAME, Notes
from whatmoved.pipeline.pieces.tracks import TrackStitcher
from whatmoved.records.activity import Change, SetAside
from whatmoved.records.picture import Image
from whatmoved.records.result import ScanResult
from whatmoved.records.spans import Span
from whatmoved.render.report.maps import Chart
from whatmoved.results.catalogue import catalogue_of
from whatmoved.results.objects import ObjectTables
from whatmoved.results.store import Store
from whatmoved.results.tables import open_table
from whatmoved.video import Recording


class Stitcher:
    """Takes the pieces in order. Its tables close with `stack`.

    Attributes:
        gaps: As `Analysis` has them.
        set_aside: How many candidates were, by reason.
    """

    def __init__(
        self,
        source: Recording,
        result: ScanResult,
        store: Store,
        folder: Path | None,
        stack: ExitStack,
    ) -> None:
        self.gaps: list[Span] = []
        self.set_aside: Counter[str] = Counter()
        self._source, self._result, self._store, self._folder = source, result, store, folder
        self._collector = Collector(result, keep=False)
        self._tracks = TrackStitcher(store, ObjectTables(folder, stack) if folder else None)
        self._write_aside = folder and stack.enter_context(open_table(folder, SetAside, result))
        self._chart = Chart(source.size, source.pictures.pixel_aspect)
        self._heat: Image | None = None
        self._scene: Image | None = None
        self._frames, self._seam = np.empty(0, FRAME), -math.inf
        self._changes: list[Change] = []

    def add(self, piece: Store, entered_until: float) -> None:
        """See `Excerpt.entered_until`."""
        notes, seam = Notes.read(piece), self._seam
        for warning in notes.warnings:
            self._source.warn(warning)
        self._source.left_out |= {Path(path): cause for path, cause in notes.left_out.items()}
        if notes.heat is not None:
            self._heat = notes.heat if self._heat is None else self._heat + notes.heat
        frames = notes.frames
        if not len(frames) or frames["time"][-1] <= seam:  # The one before ran on past its end.
            return
        shift = self._frames_lacking(frames)
        frames["frame"] += shift * (frames["time"] < entered_until)
        self._frames, self._seam, self._scene = frames, float(frames["time"][-1]), notes.scene
        self._add_frames(frames[frames["time"] > seam])
        self.gaps += [gap for gap in notes.gaps if seam < gap[1] <= self._seam]

        # A candidate that was in view at a seam is the later piece's to judge.
        until = self._seam - p.hidden_seconds if notes.handed_over else math.inf
        aside = [each for each in notes.set_aside if seam - p.hidden_seconds <= each.end < until]
        changes = [each for each in piece.changes() if self._is_new(each, notes, seam)]
        ids = self._tracks.add(
            *(piece, seam, (shift, entered_until)),
            candidates=[each.id for each in aside],
            carriers=[each.track for each in changes],
        )
        self._tracks.settle(self._seam)
        for candidate in (each for each in aside if each.id in ids):
            self.set_aside[candidate.reason] += 1
            if self._write_aside:
                self._write_aside(replace(candidate, id=ids[candidate.id]))
        for change in changes:
            self._changes.append(
                replace(change, id=len(self._changes) + 1, track=ids[change.track])
            )
            self._store.add_change(self._changes[-1], piece.change_pictures(change.id))

    def finish(self) -> None:
        self._tracks.settle(math.inf)
        self._collector.finish(())
        if self._folder is None or self._heat is None or self._scene is None:
            return
        plain = replace(self._result, settings=self._result.settings.changed(animals=None))
        with catalogue_of(self._store, plain) as catalogue:
            for track in catalogue.ids[catalogue.ends.argsort(kind="stable")].tolist():
                self._chart.add_paths([catalogue.track(track)])
        self._chart.write(self._folder, self._heat, self._scene)

    def _frames_lacking(self, frames: Rows) -> int:
        """A file without a full index cannot tell how many frames were skipped on entering it."""
        _, here, there = np.intersect1d(self._frames["time"], frames["time"], return_indices=True)
        return int(self._frames["frame"][here[-1]] - frames["frame"][there[-1]]) if len(here) else 0

    def _add_frames(self, frames: Rows) -> None:
        for time, index, objects, scene_changed, camera_moving in frames.tolist():
            self._collector.add_frame(time, index, scene_changed, camera_moving)
            if self._scene is not None:
                self._chart.add_frame(time, objects)

    def _is_new(self, change: Change, notes: Notes, seam: float) -> bool:
        """The two pieces look at other frames, so either may be the first to be sure of it."""
        if notes.reported[change.id] < seam - p.change_seconds:
            return False
        return change.time > seam or not any(
            (known.kind == change.kind and overlap(known.box, change.box) > 0)
            and abs(known.time - change.time) < 2 * p.change_seconds
            for known in self._changes
        )
