"""Sharing a recording's pieces between this process and workers."""

import logging
import time
from collections import deque
from collections.abc import Callable, Collection, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import batched
from pathlib import Path
from threading import Thread

import cv2

from whatmoved.pipeline.pieces.task import PieceTask
from whatmoved.workers.pool import Workers, threads_each

log = logging.getLogger("whatmoved")

_POLL = 0.05


@dataclass(frozen=True)
class Sharing:
    """How a batch, which has workers of its own, wants a long input's pieces scanned.

    Attributes:
        hand_out: Raise `HandOut`, in place of scanning several pieces.
        answers: Those of the pieces that were handed out, by name.
    """

    hand_out: bool = False
    answers: Mapping[str, bytes] | None = None


class HandOut(Exception):
    """The pieces that remain, for the caller to have scanned before it calls again."""

    def __init__(self, tasks: Sequence[PieceTask]) -> None:
        self.tasks = tasks


class Crew:
    """This process and `at_once` − 1 workers, which each take the next piece that is free.

    Args:
        finished: The names of the pieces that are in the folder already.
        progress: Receives how many pieces are done, with fractions.
    """

    def __init__(
        self,
        tasks: Sequence[PieceTask],
        folder: Path,
        finished: Collection[str],
        progress: Callable[[float], None],
        cancel: Callable[[], bool],
    ) -> None:
        self._tasks, self._folder, self._progress, self._cancel = tasks, folder, progress, cancel
        self._files = {name: folder / name for name in finished}
        self._free = deque(task for task in tasks if task.name not in finished)
        self._under_way: dict[str, float] = {}
        self._threads: dict[str, int] = {}
        self._workers, self._is_over, self._reported = Workers(), False, 0.0

    def files(self, at_once: int) -> Generator[tuple[PieceTask, Path]]:
        """Each piece's file in order, as far as they reach if the scan is cancelled."""
        for turn in batched(self._free, at_once, strict=False):  # The last may have cores to spare.
            self._threads |= {task.name: threads_each(len(turn)) for task in turn}
        own, at_once = self._take(), min(at_once, len(self._free) + 1)
        helpers = [Thread(target=self._help, daemon=True) for _ in range(1, at_once)]
        try:
            for helper in helpers:
                helper.start()
            is_cancelled = False
            for task in self._tasks:
                while task.name not in self._files and not is_cancelled:
                    is_cancelled, own = not self._work(own or self._take()), None
                if (path := self._files.get(task.name)) is None:
                    return
                yield task, path
                if path.name != task.name:
                    return
            self._report()
        finally:
            self._is_over = True
            self._workers.close()
            for task in self._tasks:
                if (path := self._files.get(task.name)) and path.name != task.name:
                    path.unlink(missing_ok=True)

    def _take(self) -> PieceTask | None:
        with suppress(IndexError):
            return self._free.popleft()
        return None

    def _work(self, task: PieceTask | None) -> bool:
        """Scan a piece here, or wait a little for the workers. False if that was cancelled."""
        if task is None:
            time.sleep(_POLL)
            self._report()
            return not self._cancel()

        def report(share: float) -> None:
            self._under_way[task.name] = share
            self._report()

        with _threads_at_most(self._threads[task.name]):
            path = task.scan(self._folder, report, self._cancel)
        self._under_way.pop(task.name, None)
        self._files[task.name] = path
        return path.name == task.name

    def _help(self) -> None:
        """Feed one worker. If it fails, this process meets the same error or gets past it."""
        while not self._is_over and (task := self._take()):
            report = partial(self._under_way.__setitem__, task.name)
            try:
                answer = self._workers.run(task, self._threads[task.name], report)
            except Exception as error:  # No process could be started.
                answer = str(error)
            self._under_way.pop(task.name, None)
            if isinstance(answer, str):
                self._free.appendleft(task)
                if not self._is_over:
                    log.warning("%s: scanning a piece again: %s", task.excerpt.path, answer)
                return
            self._files[task.name] = self._folder / task.name

    def _report(self) -> None:
        done = len(self._files) + sum(self._under_way.copy().values())
        self._reported = max(self._reported, done)
        self._progress(self._reported)


@contextmanager
def _threads_at_most(count: int) -> Iterator[None]:
    """With more than its share, this process would finish early and leave its cores idle."""
    if is_lowered := count < (usual := cv2.getNumThreads()):
        cv2.setNumThreads(count)
    try:
        yield
    finally:
        if is_lowered:
            cv2.setNumThreads(usual)
