"""One piece's scan as a value that any process can run."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from uuid import uuid4

from whatmoved.atomic import write_error
from whatmoved.pipeline.loop import Analysis, prime_from
from whatmoved.pipeline.pieces.excerpt import Excerpt
from whatmoved.pipeline.pieces.handover import Handover
from whatmoved.pipeline.pieces.notes import NoteTaker
from whatmoved.pipeline.pieces.plan import Piece
from whatmoved.pipeline.pieces.warm_up import WarmUp
from whatmoved.pipeline.recorder import Recorder
from whatmoved.records.picture import Image
from whatmoved.results.store import new_store
from whatmoved.settings import Settings
from whatmoved.video import Recording
from whatmoved.workers.task import Report


@dataclass(frozen=True)
class PieceTask:
    """A piece, and all that is needed to scan it.

    Attributes:
        name: Its file's, which changes with everything that decides what is in it.
        folder: Where that goes. Without one, the file's content is the answer.
        background: A picture of the empty scene at the recording's start.
    """

    excerpt: Excerpt
    piece: Piece
    settings: Settings
    name: str
    folder: Path | None
    crops: bool
    background: Image | None = None
    directory: Path = field(default_factory=Path.cwd)

    def run(self, progress: Report, cancel: Callable[[], bool] | None = None) -> bytes | str:
        """Scan for another process. Text says why that failed."""
        if self.folder is not None:
            return self._whole(self.scan(self.folder, progress, cancel), read=False)
        with TemporaryDirectory(prefix="whatmoved-") as folder:
            return self._whole(self.scan(Path(folder), progress, cancel), read=True)

    def failure(self, cause: object) -> bytes | str:
        return str(cause)

    def scan(self, folder: Path, progress: Report, cancel: Callable[[], bool] | None) -> Path:
        """The piece's file. Only one that was not cancelled is called `name`."""
        path = folder / f"{uuid4().hex}.cut"  # A lost worker may still be writing this piece too.
        with self.excerpt.open(self.settings.fps) as source, new_store(path) as store:
            analysis = self._analysis(source)
            analysis.sinks.append(Recorder(store, analysis.activity, crops=self.crops))
            notes = NoteTaker(analysis, (self.piece.start, self.piece.end))
            analysis.sinks.append(notes)
            ending = self._follow(analysis, progress, cancel)
            analysis.finish()
            source.close()  # Some warnings come only as the reading ends.
            notes.write(store, source, handed_over=ending == "seam")
        if ending == "cancel":
            return path
        try:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
            return path.replace(folder / self.name)
        except OSError as error:
            raise write_error(folder / self.name, error) from error

    def _analysis(self, source: Recording) -> Analysis:
        piece, settings = self.piece, self.settings
        if piece.warm_from <= settings.span[0]:
            return Analysis(source, settings, background=self.background, paced=True)
        later = settings.changed(start=piece.warm_from, background=None, look_ahead=False)
        analysis = Analysis(source, later, paced=True)
        analysis.sinks.append(WarmUp(analysis.detector))
        # Looking further ahead would take what leaves there for an object that was waiting.
        prime_from(source, analysis.detector, piece.warm_from, piece.start)
        return analysis

    def _follow(
        self, analysis: Analysis, progress: Report, cancel: Callable[[], bool] | None
    ) -> Literal["seam", "cancel", "end"]:
        piece = self.piece
        handover = Handover(piece, self.settings.hold_at(1 / analysis.source.fps))
        span = piece.start - piece.warm_from + piece.length
        first, done, gaps = None, 0.0, 0
        with closing(iter(analysis)) as steps:
            for moment, _ in steps:
                after_gap = gaps < len(analysis.gaps) and analysis.gaps[gaps][1] <= moment.time
                if after_gap:
                    done, gaps = done - analysis.gaps[gaps][1] + analysis.gaps[gaps][0], gaps + 1
                first = moment.time if first is None else first
                progress(min((done + moment.time - first) / span, 1))
                if handover.is_due(moment, after_gap=after_gap):
                    return "seam"
                if cancel and cancel():
                    return "cancel"
        return "end"

    def _whole(self, path: Path, *, read: bool) -> bytes | str:
        if path.name != self.name:
            path.unlink()
            return "stopped"
        return path.read_bytes() if read else b""
