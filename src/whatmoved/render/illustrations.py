"""The report's pictures for a result's final events and shapes, from what a scan has kept."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from whatmoved.atomic import atomic_path
from whatmoved.errors import InputError
from whatmoved.intake import Intake
from whatmoved.records.activity import Event
from whatmoved.records.result import ScanResult
from whatmoved.render.drawing import Pen, colour_of, drawable
from whatmoved.render.overlay import draw_shapes
from whatmoved.render.report.thumbnails import WIDTH, thumbnail_path
from whatmoved.results.files import decode_image, write_image
from whatmoved.results.store import Store
from whatmoved.video import Recording

_MAPS = "heat.jpg", "paths.jpg"


def keep_maps(folder: Path, store: Store) -> None:
    """Store what `Maps` wrote, which has no shapes on it yet."""
    for name in *_MAPS, "background.jpg", "activity.json":
        store.add_file(name, (folder / name).read_bytes())


def write_maps(folder: Path, store: Store, result: ScanResult) -> None:
    for name, content in store.files().items():
        if name in _MAPS:
            pen = Pen(decode_image(content), result.size)
            draw_shapes(pen, result.settings)
            write_image(folder / name, pen.image)
        else:
            with atomic_path(folder / name) as partial:
                partial.write_bytes(content)


def write_thumbnails(
    folder: Path, result: ScanResult, source: Recording, earlier: Path, events: Iterable[Event]
) -> None:
    """Each event's thumbnail. One of the `events` in the folder `earlier` may have its picture
    already; otherwise that one frame is decoded."""
    made = {(each.best_index, *sorted(each.best_boxes)): each.id for each in events}
    intake = Intake()
    for event in result.events:
        path = thumbnail_path(folder, event.id)
        known = thumbnail_path(earlier, made.get((event.best_index, *sorted(event.best_boxes)), 0))
        if known.is_file():
            path.parent.mkdir(exist_ok=True)
            shutil.copyfile(known, path)
            continue
        with suppress(InputError):  # The report shows an event without its picture too.
            picture = source.frame_at(event.best_time - 1e-4).picture
            pen = Pen(drawable(picture, intake, width=WIDTH), result.size)
            for box in event.best_boxes:
                pen.box(box, colour_of(event.objects[0]), width=4)
            write_image(path, pen.image)
