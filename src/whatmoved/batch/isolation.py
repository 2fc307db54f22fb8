"""Running each job in a worker process, so that a crash in the decoder costs one input.

Workers are fresh interpreters, reused from job to job. Unlike `multiprocessing`, they need no
`__main__` guard in the caller's script, and a Dask worker may start them.
"""

import logging
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import Lock

from whatmoved.batch.jobs import Job, Outcome

logger = logging.getLogger("whatmoved")


class Workers:
    """As many worker processes as there are threads that call `run` at once."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: list[subprocess.Popen[bytes]] = []
        self._lock = Lock()
        self._closed = False

    def run(
        self, job: Job, threads: int, progress: Callable[[float], None] | None = None
    ) -> list[Outcome]:
        with self._lock:
            if self._closed:
                return job.failure("stopped")
            self._idle = [each for each in self._idle if each.poll() is None]
            if not self._idle:
                self._all = [each for each in self._all if each.poll() is None] + [_start()]
            process = self._idle.pop() if self._idle else self._all[-1]
        try:
            outcomes = _converse(process, job, threads, progress)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            _hang_up(process)
            process.communicate()
            return job.failure(_cause_of_death(process.returncode))
        with self._lock:
            self._idle.append(process)
        return outcomes

    def close(self) -> None:
        """Have every worker drop its job, remove its half-written files and exit."""
        with self._lock:
            self._closed = True
            for process in self._all:
                _hang_up(process)
        for process in self._all:
            process.wait()
        for process in self._idle:
            process.communicate()


def _start() -> "subprocess.Popen[bytes]":
    search_path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)  # noqa: PTH100
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "whatmoved.batch.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": search_path},
        start_new_session=True,  # Ctrl-C is for the parent, which then stops its workers in order.
    )


def _converse(
    process: "subprocess.Popen[bytes]",
    job: Job,
    threads: int,
    progress: Callable[[float], None] | None,
) -> list[Outcome]:
    requests, answers = process.stdin, process.stdout
    if requests is None or answers is None:
        raise EOFError
    pickle.dump((job, threads), requests)
    requests.flush()
    while not isinstance(message := pickle.load(answers), list):
        if isinstance(message, logging.LogRecord):
            logger.log(message.levelno, "%s", message.getMessage())
        elif progress is not None:
            progress(message)
    return message


def _hang_up(process: "subprocess.Popen[bytes]") -> None:
    requests, process.stdin = process.stdin, None
    if requests is not None:
        with suppress(OSError):
            requests.close()


def _cause_of_death(status: int) -> str:
    name = next((each.name for each in signal.Signals if each == -status), f"status {status}")
    if name == "SIGKILL":
        return "its process was killed, perhaps for lack of memory"
    return f"the decoder or the scan crashed on it ({name})"
