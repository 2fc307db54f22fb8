"""An answer as one folder to hand to a colleague: a gallery, tables and, if asked, video."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from whatmoved.records.activity import Track
from whatmoved.records.archive import Matches
from whatmoved.records.matches import Gap, Match
from whatmoved.render.gallery import gallery_page
from whatmoved.results.files import open_csv, open_text
from whatmoved.results.importing import store_of
from whatmoved.results.layout import BATCH_TABLE, REPORT, TABLES
from whatmoved.results.lookup import Lookup
from whatmoved.results.rows import Row, columns, gap_row, to_row, to_rows
from whatmoved.results.tables import (
    POSITION_COLUMNS,
    kinds_of,
    position_rows,
    records_of,
    user_names,
    write_batch_table,
)
from whatmoved.searching.destination import answering_in
from whatmoved.searching.request import Request


def hand_over(found: Matches, request: Request, output: Path, videos: Sequence[Path]) -> None:
    """Write the answer. A video that is wanted and cannot be read is added to its failures."""
    settings, digits = request.settings, max(len(str(len(found))), 4)
    stems = [f"{number:0{digits}}" for number in range(1, len(found) + 1)]
    with answering_in(output) as draft:
        pictures = [
            _write_crop(draft, stem, match.crop) for stem, match in zip(stems, found, strict=True)
        ]
        if settings.wants_clips or settings.digest or settings.video or not all(pictures):
            from whatmoved.searching.footage import Footage  # It needs OpenCV and PyAV.

            with Footage(found, settings, videos) as footage:
                for number, (stem, match) in enumerate(zip(stems, found, strict=True)):
                    if not pictures[number]:
                        pictures[number] = _write_crop(draft, stem, footage.crop(match))
                    if settings.wants_clips:
                        match.clip = footage.write_clip(match, draft, stem)
                if settings.digest:
                    footage.write_digest(draft / "digest.mp4")
                if settings.video:
                    footage.write_annotated(draft / "annotated")
        write_tables(found, draft)
        scenes = [
            list(_write_changes(found, match, draft, stem)) if match.change else []
            for stem, match in zip(stems, found, strict=True)
        ]
        links = sorted(path.name for path in draft.iterdir() if path.is_file())
        with open_text(draft / REPORT) as page:
            page.write(gallery_page(found, pictures, request.words, links, scenes))
    found.folder = output


def _write_crop(folder: Path, stem: str, crop: bytes | None) -> str:
    if crop is None:
        return ""
    (folder / "crops").mkdir(exist_ok=True)
    (folder / (name := f"crops/{stem}.jpg")).write_bytes(crop)
    return name


def _write_changes(found: Matches, match: Match, folder: Path, stem: str) -> Iterator[str]:
    """The scene before and after each thing that an object left or removed."""
    from whatmoved.render.changes import write_change_pictures  # It needs OpenCV.

    result = next(each for each in found.results if each.folder == match.folder)
    own = [change for change in result.changes if change.track == match.track]
    with store_of(result) as store:
        stored = {(each.time, each.box): each.id for each in store.changes()}
        for change in own:
            names = [f"changes/{stem}-{change.id}-{when}.jpg" for when in ("before", "after")]
            pictures = store.change_pictures(stored[change.time, change.box])
            paths, aspect = [folder / name for name in names], store.fact("pixel_aspect")
            write_change_pictures(change, pictures, paths, result.size, aspect)
            yield from (name for name, each in zip(names, pictures, strict=True) if each)


def write_tables(found: Matches, folder: Path) -> None:
    """Each over all inputs, with a column `source`."""
    results = found.results
    clocks = any(result.clock for result in results)
    names = [name for result in results for name in (result.source, *user_names(result))]

    def write(name: str, header: Sequence[str], rows: Iterable[Row]) -> None:
        with open_csv(folder / f"{name}.csv", header, names=names) as write_row:
            for row in rows:
                write_row(map(row.get, header))

    def rows_of(kind: type) -> Iterator[Row]:
        for result in results:
            ids = [match.track for match in result.matches]  # An archive's would not fit in memory.
            records = Lookup(result).tracks(ids) if kind is Track else records_of(result, kind)
            for row in to_rows(records, result.clock):
                yield row | {"source": result.source}

    numbered = (
        to_row(match, match.clock) | {"match": number, "source": match.source}
        for number, match in enumerate(found, 1)
    )
    write("matches", ["match", "source", *columns(Match, clocks=clocks)], numbered)
    write("unscanned", Gap._fields, map(gap_row, found.unscanned))
    for kind in dict.fromkeys(kind for result in results for kind in kinds_of(result)):
        rows = rows_of(kind)
        if first := next(rows, None):
            write(TABLES[kind], ["source", *columns(kind, clocks=clocks)], chain([first], rows))
    if any(result.animals for result in results):
        rows = (row | {"source": each.source} for each in results for row in position_rows(each))
        write("positions", ["source", *POSITION_COLUMNS], rows)
    write_batch_table(folder / BATCH_TABLE, results, found.failures)
