"""The scan of one input, from its first frame to its folder of results."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

from whatmoved.errors import InputError, SettingsError
from whatmoved.pipeline.collector import Collector
from whatmoved.pipeline.loop import Analysis
from whatmoved.pipeline.sink import Sink
from whatmoved.pipeline.timing import in_seconds, new_result
from whatmoved.records.activity import IntervalCount
from whatmoved.records.result import Failure, ScanResult
from whatmoved.render.changes import ChangePictures
from whatmoved.render.frames import MAX_PAUSE, AnnotatedVideo, Masks
from whatmoved.render.overlay import Overlay
from whatmoved.render.report.maps import Maps
from whatmoved.render.report.thumbnails import Thumbnails
from whatmoved.results.files import open_text
from whatmoved.results.folder import would_replace
from whatmoved.results.layout import SUMMARY
from whatmoved.results.loading import count_intervals
from whatmoved.results.manifest import list_files
from whatmoved.results.origin import origin_of
from whatmoved.results.publishing import claiming, drafting, publish
from whatmoved.results.summary import to_stored
from whatmoved.results.tables import Tables, open_table
from whatmoved.settings import Settings
from whatmoved.settings.times import timecode
from whatmoved.video import Recording, VideoWriter, open_source

Progress = Callable[[float, float | None], None]
"""Takes the seconds scanned, and the seconds to scan in all if those are known."""

Cancel = Callable[[], bool]
"""Asked after every frame; True stops the scan."""


def scan_path(
    path: str | PathLike[str], settings: Settings, folder: Path | None = None, **options: Any
) -> ScanResult:
    """Open a file or a folder of images, and run `scan_source` on it."""
    with open_source(path, fps=settings.fps) as source:
        return scan_source(source, settings, folder, **options)


def scan_source(
    source: Recording,
    settings: Settings,
    folder: Path | None = None,
    *,
    sinks: Iterable[Sink] = (),
    progress: Progress | None = None,
    cancel: Cancel | None = None,
    keep: bool = True,
    fingerprint: str = "",
) -> ScanResult:
    """Scan an open recording.

    Args:
        folder: Where to write the results, as `result_folders` chose it. Those of a cancelled scan
            stay in a folder `unfinished` inside it, and leave earlier results as they were.
        keep: False leaves tracks, crossings and visits out of the result, to hold memory flat.
        fingerprint: Stored with the results, for telling later whether they are current.
    """
    settings = in_seconds(source, settings)
    result = new_result(source, settings)
    result.fingerprint = fingerprint
    analysis = Analysis(source, settings, [Collector(result, keep=keep), *sinks])
    if folder is None:
        _run(source, analysis, result, progress, cancel)
        return result
    if settings.background and would_replace(folder, settings.background.expanduser()):
        raise SettingsError(f"the results would replace {settings.background}: copy it elsewhere")
    result.origin = origin_of(source)
    with claiming(folder, source.path):
        with drafting(folder) as draft:
            with ExitStack() as stack:
                analysis.sinks += _writers(source, analysis, result, draft, stack)
                _run(source, analysis, result, progress, cancel)
            _cut(source, result, draft, cancel)
            _sum_up(result, draft)
        if result.complete:
            publish(folder)
    result.folder = folder if result.complete else draft
    return result


def _run(
    source: Recording,
    analysis: Analysis,
    result: ScanResult,
    progress: Progress | None,
    cancel: Cancel | None,
) -> None:
    start, end = analysis.settings.span
    ends = [each for each in (end, source.duration) if each is not None]
    total = max(min(ends) - start, 0.0) if ends else None
    for _ in analysis:
        if progress:
            done = result.end - start
            progress(done, total and max(total, done))
        if cancel and cancel():
            result.complete = False
            break
    if not result.frames:
        length = f", in a video of {timecode(source.duration)}" if source.duration else ""
        hint = "; a clock time needs its date, as in '2025-03-31 14:05'" * bool(result.started_at)
        hint *= start >= (source.duration or 0)
        raise InputError(f"{source.name}: no frames from {timecode(start)}{length}{hint}")
    analysis.finish()
    result.counts, result.zones = analysis.activity.counts, analysis.activity.zone_totals
    result.set_aside = dict(sorted(analysis.activity.candidates.counts.items()))
    result.warnings[:0] = analysis.source.warnings
    result.left_out = [Failure(str(path), cause) for path, cause in source.left_out.items()]


def _writers(
    source: Recording, analysis: Analysis, result: ScanResult, folder: Path, stack: ExitStack
) -> Iterator[Sink]:
    settings = analysis.settings
    tables = Tables(folder, result, stack)
    analysis.activity.candidates.on_set_aside = tables.set_aside
    yield from (tables, ChangePictures(folder))
    if settings.video:
        writer = VideoWriter(
            folder / "annotated.mp4",
            result.size,
            fps=max(result.fps, 1 / MAX_PAUSE),
            pixel_aspect=source.pictures.pixel_aspect,
        )
        overlay = Overlay(settings, clock=result.clock)
        yield AnnotatedVideo(stack.enter_context(writer), overlay, analysis.activity)
    if settings.masks:
        yield Masks(folder / "masks")
    if settings.report:
        yield Thumbnails(folder, analysis.activity)
        yield Maps(folder, settings, analysis.detector)


def _cut(source: Recording, result: ScanResult, folder: Path, cancel: Cancel | None) -> None:
    settings = result.settings
    if not (result.complete and result.events and (settings.wants_clips or settings.digest)):
        return
    from whatmoved.render.clips import write_clips, write_digest

    for clip in write_clips(source, result, folder) if settings.wants_clips else ():
        result.clips.append(clip)
        if cancel and cancel():
            result.complete = False
            return
    if settings.digest:
        write_digest(source, result, folder)


def _sum_up(result: ScanResult, folder: Path) -> None:
    with open_table(folder, IntervalCount, result) as write:
        for total in count_intervals(folder, result, result.settings.interval):
            write(total)
    stored = to_stored(result) | {"files": list_files(folder)}
    with open_text(folder / SUMMARY) as file:
        file.write(json.dumps(stored) + "\n")
