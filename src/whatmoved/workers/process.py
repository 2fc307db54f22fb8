"""A worker process. It reads tasks on standard input and answers on output."""

import logging
import os
import pickle
import signal
import time
from contextlib import suppress
from logging.handlers import QueueHandler
from queue import SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, BinaryIO

from whatmoved.errors import WhatmovedError
from whatmoved.workers.task import Task

PROGRESS_INTERVAL = 0.2
GRACE = 5.0
"""Seconds allowed for removing half-written files once the parent has gone."""


class Parent:
    """The other end of the pipes. When it closes them, or dies, the worker stops."""

    def __init__(self, requests: BinaryIO, answers: BinaryIO) -> None:
        self.tasks: SimpleQueue[tuple[Task[object], int] | None] = SimpleQueue()
        self.gone = Event()
        self._answers, self._writing, self._reported = answers, Lock(), 0.0
        Thread(target=self._listen, args=(requests,), daemon=True).start()

    def put_nowait(self, message: Any) -> None:
        with self._writing, suppress(OSError):
            pickle.dump(message, self._answers)
            self._answers.flush()

    def report(self, share: float) -> None:
        if time.monotonic() - self._reported > PROGRESS_INTERVAL:
            self._reported = time.monotonic()
            self.put_nowait(float(share))

    def _listen(self, requests: BinaryIO) -> None:
        with suppress(Exception):  # Also a task that cannot be loaded ends the worker.
            while True:
                self.tasks.put(pickle.load(requests))
        self.gone.set()
        self.tasks.put(None)
        time.sleep(GRACE)
        os._exit(1)


def attempt(task: Task[object], threads: int, parent: Parent) -> object:
    """Whatever goes wrong costs only this task."""
    import cv2

    cv2.setNumThreads(threads)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # For PyTorch, when it is imported.
    try:
        # On another machine the directory may be missing, and then only absolute paths work.
        os.chdir(task.directory if task.directory.is_dir() else os.sep)
        return task.run(parent.report, parent.gone.is_set)
    except WhatmovedError as error:
        return task.failure(error)
    except Exception as error:
        return task.failure(f"unexpected {type(error).__name__}: {error}")


def take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Move the parent's pipes off standard input and output, out of the libraries' reach."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # On Windows, native libraries query standard input as they load, and so hang for as long as
    # a thread waits on it: https://github.com/numpy/numpy/issues/24290
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)  # Whatever a library prints must stay out of the answers.
    return requests, answers


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = Parent(*take_pipes())
    logger = logging.getLogger("whatmoved")
    logger.addHandler(QueueHandler(parent))  # type: ignore[arg-type]
    logger.setLevel(logging.INFO)
    while (request := parent.tasks.get()) is not None and not parent.gone.is_set():
        parent.put_nowait((attempt(*request, parent),))
    os._exit(0)  # Nothing is left to save, and unloading Numba takes long.


if __name__ == "__main__":
    main()
