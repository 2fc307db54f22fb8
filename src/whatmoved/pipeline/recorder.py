"""Filling the store during a scan."""

from collections.abc import Sequence
from dataclasses import replace

from whatmoved.activity import Activity
from whatmoved.records.activity import Change, Happening, Track
from whatmoved.records.moment import Moment
from whatmoved.render.crops import CropKeeper
from whatmoved.results.files import encode_image
from whatmoved.results.store import Appearance, Store


class Recorder:
    """The sink that stores every confirmed track, and everything left or removed.

    Args:
        crops: Also keep each track's best crops and main colours.
    """

    def __init__(self, store: Store, activity: Activity, *, crops: bool) -> None:
        self._store, self._crops = store, CropKeeper() if crops else None
        activity.on_piece, activity.on_change = store.add_piece, self._add_change

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        if happenings:
            self.finish(happenings)
        if self._crops and moment.objects:
            self._crops.add(moment)

    def finish(self, happenings: Sequence[Happening]) -> None:
        for track in happenings:
            if isinstance(track, Track):
                crops, colours = self._crops.take(track.id) if self._crops else Appearance()
                self._store.add_track(replace(track, colours=colours), crops)

    def _add_change(self, change: Change) -> None:
        images = change.before, change.after
        self._store.add_change(
            change,
            [None if each is None else encode_image(each, ".jpg", quality=95) for each in images],
        )
