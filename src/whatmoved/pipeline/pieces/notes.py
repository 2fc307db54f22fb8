"""A piece's file: a store, with notes of all else that a scan takes from the frames."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from io import BytesIO

import numpy as np

from whatmoved.activity.sightings import Rows
from whatmoved.pipeline.loop import Analysis
from whatmoved.records.activity import Change, Happening, SetAside
from whatmoved.records.moment import Moment
from whatmoved.records.picture import Image
from whatmoved.records.spans import Span
from whatmoved.render.report.maps import Heat
from whatmoved.results.store import Store
from whatmoved.video import Recording

FRAME = np.dtype(
    [
        ("time", "<f8"),
        ("frame", "<i8"),
        ("objects", "<u4"),
        ("scene_changed", "?"),
        ("camera_moving", "?"),
    ]
)


@dataclass
class Notes:
    """As `NoteTaker` stored them.

    Attributes:
        frames: One `FRAME` for each that was analysed.
        reported: When each change became certain, by its id.
        handed_over: It ends at a seam, and not with the recording or a cancel.
        heat, scene: For the report's maps, if one is wanted.
    """

    frames: Rows
    gaps: list[Span]
    set_aside: list[SetAside]
    reported: dict[int, float]
    warnings: list[str]
    left_out: dict[str, str]
    handed_over: bool
    heat: Image | None
    scene: Image | None

    @classmethod
    def read(cls, store: Store) -> Notes:
        with np.load(BytesIO(store.files()["notes"])) as arrays:
            frames, heat, scene = (arrays.get(name) for name in ("frames", "heat", "scene"))
        return cls(
            frames,
            [(start, end) for start, end in store.fact("gaps")],
            [
                SetAside(id, at, end, why, tuple(box))
                for id, at, end, why, box in store.fact("set_aside")
            ],
            dict(store.fact("reported")),
            store.fact("warnings"),
            store.fact("left_out"),
            store.fact("handed_over"),
            heat,
            scene,
        )


class NoteTaker:
    """The sink that takes a piece's notes.

    Args:
        share: The span that counts in the heat map.
    """

    def __init__(self, analysis: Analysis, share: Span) -> None:
        self._analysis, self._share = analysis, share
        self._heat = Heat(analysis.detector) if analysis.settings.report else None
        self._frames: list[tuple[float, int, int, bool, bool]] = []
        self._set_aside: list[SetAside] = []
        self._changes: list[int] = []
        self._reported: dict[int, float] = {}
        activity, store_change = analysis.activity, analysis.activity.on_change

        def on_change(change: Change) -> None:
            self._changes.append(change.id)
            store_change(change)

        activity.candidates.on_set_aside, activity.on_change = self._set_aside.append, on_change

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        flags = moment.scene_changed, moment.camera_moving
        self._frames.append((moment.time, moment.index, len(moment.confirmed), *flags))
        while self._changes:
            self._reported[self._changes.pop()] = moment.time
        if self._heat:
            self._heat.add(moment, counts=self._share[0] <= moment.time < self._share[1])

    def finish(self, happenings: Sequence[Happening]) -> None:
        pass

    def write(self, store: Store, source: Recording, *, handed_over: bool) -> None:
        content, frames = BytesIO(), np.array(self._frames, FRAME)
        if self._heat and self._frames:
            np.savez(content, frames=frames, heat=self._heat.seconds, scene=self._heat.scene())
        else:
            np.savez(content, frames=frames)
        store.add_file("notes", content.getvalue())
        store.add_facts(gaps=self._analysis.gaps, set_aside=list(map(astuple, self._set_aside)))
        store.add_facts(reported=list(self._reported.items()), handed_over=handed_over)
        left_out = {path.as_posix(): cause for path, cause in source.left_out.items()}
        store.add_facts(warnings=source.warnings, left_out=left_out)
