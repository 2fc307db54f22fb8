"""The scan of one input, from its first frame to its folder of results."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from whatmoved.errors import InputError, SettingsError
from whatmoved.pipeline.collector import Collector
from whatmoved.pipeline.concluding import conclude, sum_up
from whatmoved.pipeline.loop import Analysis, check_shapes
from whatmoved.pipeline.pieces.folder import discard_pieces
from whatmoved.pipeline.pieces.plan import plan_pieces
from whatmoved.pipeline.pieces.scanning import piece_tasks, scan_pieces
from whatmoved.pipeline.pieces.sharing import Sharing
from whatmoved.pipeline.recorder import Recorder
from whatmoved.pipeline.reuse import basis_of, reusable, take_over
from whatmoved.pipeline.sink import Sink
from whatmoved.pipeline.timing import in_seconds, new_result
from whatmoved.records.picture import Image
from whatmoved.records.result import Failure, ScanResult
from whatmoved.records.spans import Span, merge_spans
from whatmoved.render.frames import MAX_PAUSE, AnnotatedVideo, Masks
from whatmoved.render.illustrations import keep_maps, write_maps, write_thumbnails
from whatmoved.render.overlay import Overlay
from whatmoved.render.report.maps import Maps
from whatmoved.render.report.thumbnails import Thumbnails
from whatmoved.results.folder import would_replace
from whatmoved.results.layout import STORE
from whatmoved.results.origin import origin_of
from whatmoved.results.publishing import claiming, drafting, publish
from whatmoved.results.store import Store, new_store, open_store
from whatmoved.results.tables import Tables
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
    onlookers: Iterable[Sink] = (),
    progress: Progress | None = None,
    cancel: Cancel | None = None,
    keep: bool = True,
    fingerprint: str = "",
    background: Image | None = None,
    sharing: Sharing | None = None,
) -> ScanResult:
    """Scan an open recording. If the folder's store would come out the same, it is used instead.

    Args:
        folder: Where to write the results, as `result_folders` chose it. Those of a cancelled scan
            stay in a folder `unfinished` inside it, and leave earlier results as they were.
        sinks: They are given every frame in order, so with any the scan is in one piece.
        onlookers: The same, but they are no reason to decode, if the store would do.
        keep: False leaves tracks, crossings and visits out of the result, to hold memory flat.
        fingerprint: Stored with the results, for telling later whether they are current.
        background: A picture of the empty scene.
    """
    settings = in_seconds(source, settings.for_input(source.path))
    sinks, onlookers = list(sinks), list(onlookers)
    result = new_result(source, settings)
    result.fingerprint = fingerprint

    def prepare() -> Analysis:
        collector = Collector(result, keep=False)
        every = [collector, *sinks, *onlookers]
        return Analysis(source, settings, every, background=background, paced=True)

    def fill(store: Store, analysis: Analysis, draft: Path | None) -> None:
        crops = keep or draft is not None
        if not (sinks or onlookers) and (pieces := plan_pieces(source, settings)):
            tasks = piece_tasks(source, settings, pieces, crops=crops, background=background)
            whole = scan_pieces(source, tasks, result, store, draft, sharing, progress, cancel)
            _note_reading(source, result, store, whole.gaps, whole.set_aside)
            return
        with ExitStack() as stack:
            analysis.sinks.append(Recorder(store, analysis.activity, crops=crops))
            analysis.sinks += _writers(source, analysis, result, draft, stack) if draft else ()
            _run(source, analysis, result, progress, cancel)
            _note_reading(source, result, store, analysis.gaps, analysis.activity.candidates.counts)

    if folder is None:
        analysis = prepare()
        with new_store() as store:
            fill(store, analysis, None)
            conclude(store, result, None, keep=keep)
        return result
    if settings.background and would_replace(folder, settings.background.expanduser()):
        raise SettingsError(f"the results would replace {settings.background}: copy it elsewhere")
    result.origin, basis = origin_of(source), basis_of(source, settings, background)
    # Settings that do not fit are refused before anything is written.
    check_shapes(source, settings)
    ready = None if (folder / STORE).exists() else prepare()
    with claiming(folder, source.path):
        earlier = None if sinks else reusable(folder, source, basis, settings)
        with drafting(folder) as draft:
            if earlier and not (cancel and cancel()):
                _repeat(source, earlier, result, draft, keep)
                if progress:
                    progress(result.duration, result.duration)
            else:
                with new_store(draft / STORE) as store:
                    fill(store, ready or prepare(), draft)
                    store.add_facts(basis=basis)
                    _finish(source, store, result, draft, keep)
            _cut(source, result, draft, cancel)
            sum_up(result, draft)
        if result.complete:
            discard_pieces(folder)  # A draft that is whole is not scanned again either.
            publish(folder)
    result.folder = folder if result.complete else draft
    return result


def _finish(source: Recording, store: Store, result: ScanResult, draft: Path, keep: bool) -> None:
    """Replace what was written on the way with what the store gives."""
    announced = result.events
    conclude(store, result, draft, keep=keep)
    if result.settings.report:
        keep_maps(draft, store)
        write_maps(draft, store, result)
        with TemporaryDirectory(dir=draft) as aside:
            if announced:
                (draft / "thumbnails").rename(Path(aside, "thumbnails"))
            write_thumbnails(draft, result, source, Path(aside), announced)


def _repeat(
    source: Recording, earlier: ScanResult, result: ScanResult, draft: Path, keep: bool
) -> None:
    """Make the results from an earlier scan's store."""
    assert earlier.folder is not None
    take_over(earlier, result, draft)
    with open_store(draft / STORE) as store:
        conclude(store, result, draft, keep=keep)
        if result.settings.report:
            write_maps(draft, store, result)
            write_thumbnails(draft, result, source, earlier.folder, earlier.events)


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
    analysis.finish()


def _note_reading(
    source: Recording, result: ScanResult, store: Store, gaps: list[Span], set_aside: Counter[str]
) -> None:
    """What the frames and the source tell once they have been read."""
    if not result.frames:
        start = result.settings.span[0]
        length = f", in a video of {timecode(source.duration)}" if source.duration else ""
        hint = "; a clock time needs its date, as in '2025-03-31 14:05'" * bool(result.started_at)
        hint *= start >= (source.duration or 0)
        raise InputError(f"{source.name}: no frames from {timecode(start)}{length}{hint}")
    result.unscanned = merge_spans([*result.unscanned, *gaps])
    result.set_aside = dict(sorted(set_aside.items()))
    result.warnings[:0] = source.warnings
    result.left_out = [Failure(str(path), cause) for path, cause in source.left_out.items()]
    store.add_facts(span=(result.start, result.end), warnings=result.warnings)
    store.add_facts(pixel_aspect=source.pictures.pixel_aspect)


def _writers(
    source: Recording, analysis: Analysis, result: ScanResult, folder: Path, stack: ExitStack
) -> Iterator[Sink]:
    settings = analysis.settings
    tables = Tables(folder, result, stack)
    analysis.activity.candidates.on_set_aside = tables.set_aside
    yield tables
    if settings.video:
        writer = VideoWriter(
            folder / "annotated.mp4",
            result.size,
            fps=max(result.fps, 1 / MAX_PAUSE),
            pixel_aspect=source.pictures.pixel_aspect,
            matrix=source.pictures.matrix,
        )
        overlay = Overlay(
            settings, clock=result.clock, as_planes=source.pictures.matrix is not None
        )
        yield AnnotatedVideo(stack.enter_context(writer), overlay, analysis.activity)
    if settings.masks:
        yield Masks(folder / "masks")
    if settings.report:
        yield Thumbnails(folder, analysis.activity)
        yield Maps(folder, analysis.detector)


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
