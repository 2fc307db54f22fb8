"""The end of a scan: its findings and their files, all made from the store."""

import json
from dataclasses import replace
from pathlib import Path

from whatmoved.records.result import ScanResult
from whatmoved.render.changes import write_change_pictures
from whatmoved.results.answering import answer
from whatmoved.results.catalogue import catalogue_of
from whatmoved.results.files import decode_image, open_text
from whatmoved.results.layout import SUMMARY, change_picture
from whatmoved.results.manifest import list_files
from whatmoved.results.store import Store
from whatmoved.results.summary import to_stored
from whatmoved.results.tables import write_tables


def conclude(store: Store, result: ScanResult, folder: Path | None, *, keep: bool) -> None:
    """Fill in the result, and write its tables in `folder`.

    Args:
        keep: False leaves the long lists out of the result.
    """
    with catalogue_of(store, result) as catalogue:
        found = answer(catalogue, result)
        if keep:
            result.tracks = [catalogue.track(track) for track in found.tracks]
        if folder is not None:
            by_end = catalogue.ids[catalogue.ends.argsort(kind="stable")].tolist()
            write_tables(folder, result, map(catalogue.track, by_end))
    for number, change in enumerate(result.changes):
        pictures = store.change_pictures(found.changes[change.id])
        if folder is not None:
            paths = [folder / change_picture(change.id, when) for when in ("before", "after")]
            write_change_pictures(change, pictures, paths, result.size, store.fact("pixel_aspect"))
        if keep:
            before, after = (decode_image(each) if each else None for each in pictures)
            result.changes[number] = replace(change, before=before, after=after)
    if not keep:
        result.drop_long_lists()


def sum_up(result: ScanResult, folder: Path) -> None:
    """Write the summary, which lists every other file and so comes last."""
    stored = to_stored(result) | {"files": list_files(folder)}
    with open_text(folder / SUMMARY) as file:
        file.write(json.dumps(stored) + "\n")
