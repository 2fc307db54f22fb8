"""A scan in pieces, from its plan to a full store."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from whatmoved.pipeline.pieces.excerpt import Excerpt
from whatmoved.pipeline.pieces.folder import keep_only, piece_folder, piece_name
from whatmoved.pipeline.pieces.plan import Piece
from whatmoved.pipeline.pieces.sharing import Crew, HandOut, Sharing
from whatmoved.pipeline.pieces.stitching import Stitcher
from whatmoved.pipeline.pieces.task import PieceTask
from whatmoved.pipeline.reuse import basis_of
from whatmoved.records.picture import Image
from whatmoved.records.result import ScanResult
from whatmoved.results.store import Store, open_store
from whatmoved.settings import Settings
from whatmoved.video import Recording
from whatmoved.workers.pool import scans_at_once


def piece_tasks(
    source: Recording,
    settings: Settings,
    pieces: list[Piece],
    *,
    crops: bool,
    background: Image | None,
) -> list[PieceTask]:
    basis, tasks = basis_of(source, settings, background), []
    for number, piece in enumerate(pieces):
        excerpt = Excerpt.of(source, piece.warm_from, settings.span[1])
        name = piece_name(number, basis, piece, crops, settings.report)
        scene = background if piece.warm_from <= settings.span[0] else None
        tasks.append(PieceTask(excerpt, piece, settings, name, None, crops, scene))
    return tasks


def scan_pieces(
    source: Recording,
    tasks: list[PieceTask],
    result: ScanResult,
    store: Store,
    draft: Path | None,
    sharing: Sharing | None,
    progress: Callable[[float, float | None], None] | None,
    cancel: Callable[[], bool] | None,
) -> Stitcher:
    """Scan the pieces that are not finished yet, and stitch them all into the store.

    Args:
        draft: Where the results are being written. Finished pieces are kept beside it.

    Raises:
        HandOut: If `sharing` asks for that.
    """
    settings, length = result.settings, tasks[0].piece.length
    answers = sharing.answers if sharing else None

    def report(done: float) -> None:
        if progress:
            progress(min(done, len(tasks)) * length, len(tasks) * length)

    with ExitStack() as stack:
        folder = stack.enter_context(piece_folder(draft and draft.parent))
        for name, content in (answers or {}).items():
            if content:
                (folder / name).write_bytes(content)
        wanted = [task.name for task in tasks] if settings.resume else answers or ()
        finished = keep_only(folder, {task.name for task in tasks}.intersection(wanted))
        if finished and answers is None:
            message = "%s: resuming, with %d of %d pieces finished before"
            logging.getLogger("whatmoved").info(message, source.name, len(finished), len(tasks))
        if sharing and sharing.hand_out and len(tasks) - len(finished) > 1:
            left = (task for task in tasks if task.name not in finished)
            raise HandOut([replace(task, folder=draft and folder) for task in left])
        tasks = [replace(task, folder=folder) for task in tasks]
        crew = Crew(tasks, folder, finished, report, cancel or (lambda: False))
        files = stack.enter_context(closing(crew.files(1 if sharing else scans_at_once(settings))))
        stitcher, result.complete = Stitcher(source, result, store, draft, stack), False
        for task, path in files:
            with open_store(path) as piece:
                stitcher.add(piece, task.excerpt.entered_until)
            result.complete = task is tasks[-1] and path.name == task.name
        stitcher.finish()
    return stitcher
