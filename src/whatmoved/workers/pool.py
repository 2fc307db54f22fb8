"""Running each task in a worker process, so that a crash in the decoder costs one task.

Workers are fresh interpreters, reused from task to task. Unlike `multiprocessing`, they need no
`__main__` guard in the caller's script, and a Dask worker may start them.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Lock

import cv2

from whatmoved.settings import Settings
from whatmoved.workers.task import Report, Task

logger = logging.getLogger("whatmoved")


MEMORY_A_JOB = 1 << 30
MOST_MODELS = 4
"""Labelling scans at once, by default. Each holds a copy of the model, on the GPU if it is used."""


def scans_at_once(settings: Settings) -> int:
    """`jobs`, or one a core as far as memory allows: separate scans share no lock."""
    if callable(settings.labels):  # A caller's own model may not survive a pickle.
        return 1
    usual = cv2.getNumberOfCPUs()
    if hasattr(os, "sysconf"):
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        usual = max(1, min(usual, memory // MEMORY_A_JOB))
    return settings.jobs or (min(usual, MOST_MODELS) if settings.label_model else usual)


def threads_each(at_once: int) -> int:
    return max(cv2.getNumberOfCPUs() // at_once, 1)


class Workers:
    """As many worker processes as there are threads that call `run` at once."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: list[subprocess.Popen[bytes]] = []
        self._lock = Lock()
        self._closed = False

    def run[Answer](
        self, task: Task[Answer], threads: int, progress: Report | None = None
    ) -> Answer:
        with self._lock:
            if self._closed:
                return task.failure("stopped")
            self._idle = [each for each in self._idle if each.poll() is None]
            if not self._idle:
                self._all = [each for each in self._all if each.poll() is None] + [_start()]
            process = self._idle.pop() if self._idle else self._all[-1]
        try:
            answer = _converse(process, task, threads, progress)
        except EOFError, OSError, ValueError, pickle.UnpicklingError:
            _hang_up(process)
            process.communicate()
            return task.failure(_cause_of_death(process.returncode))
        with self._lock:
            self._idle.append(process)
        return answer

    def close(self) -> None:
        """Have every worker drop its task, remove its half-written files and exit."""
        with self._lock:
            self._closed = True
            for process in self._all:
                _hang_up(process)
        for process in self._all:
            process.wait()
        for process in self._idle:
            process.communicate()


def _start() -> subprocess.Popen[bytes]:
    search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "whatmoved.workers.process"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": search_path},
        start_new_session=True,  # Ctrl-C is for the parent, which then stops its workers in order.
    )


def _converse[Answer](
    process: subprocess.Popen[bytes],
    task: Task[Answer],
    threads: int,
    progress: Report | None,
) -> Answer:
    requests, answers = process.stdin, process.stdout
    if requests is None or answers is None:
        raise EOFError
    pickle.dump((task, threads), requests)
    requests.flush()
    while not isinstance(message := pickle.load(answers), tuple):
        if isinstance(message, logging.LogRecord):
            logger.log(message.levelno, "%s", message.getMessage())
        elif progress is not None:
            progress(message)
    answer: Answer = message[0]
    return answer


def _hang_up(process: subprocess.Popen[bytes]) -> None:
    requests, process.stdin = process.stdin, None
    if requests is not None:
        with suppress(OSError):
            requests.close()


def _cause_of_death(status: int) -> str:
    name = next((each.name for each in signal.Signals if each == -status), f"status {status}")
    if name == "SIGKILL":
        return "its process was killed, perhaps for lack of memory"
    return f"the decoder or the scan crashed on it ({name})"
