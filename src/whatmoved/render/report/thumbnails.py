"""A picture of each event's best frame."""

from collections.abc import Sequence
from pathlib import Path

from whatmoved.activity import Activity
from whatmoved.intake import Intake
from whatmoved.records.activity import Event, Happening
from whatmoved.records.moment import Moment
from whatmoved.render.drawing import Pen, colour_of, drawable
from whatmoved.results.files import write_image

WIDTH = 640


def thumbnail_path(folder: Path, event: int) -> Path:
    return folder / "thumbnails" / f"{event}.jpg"


class Thumbnails:
    """Holds each open event's best moment, and converts only the one that wins."""

    def __init__(self, folder: Path, activity: Activity) -> None:
        self._folder, self._activity = folder, activity
        self._intake = Intake()
        self._best: dict[str | None, Moment] = {}

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self.finish(happenings)
        for zone in self._activity.best_for:
            self._best[zone] = moment

    def finish(self, happenings: Sequence[Happening]) -> None:
        for event in happenings:
            if isinstance(event, Event):
                best = self._best.pop(event.zone)
                pen = Pen(drawable(best.picture, self._intake, width=WIDTH), best.picture.size)
                for found in best.objects:
                    if found.box in event.best_boxes:
                        pen.box(found.box, colour_of(found.id), width=4)
                write_image(thumbnail_path(self._folder, event.id), pen.image)
