"""Where a batch's tasks run: in this machine's worker processes, or on a cluster."""

import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

from whatmoved.batch.cluster import cluster_executor, run_on_worker
from whatmoved.batch.portable import pack
from whatmoved.pipeline.pieces.task import PieceTask
from whatmoved.settings import Settings
from whatmoved.workers.pool import Workers, scans_at_once, threads_each
from whatmoved.workers.task import Report, Task

FEWEST_CLUSTER_PLACES = 8
"""More workers may join a cluster after the batch has begun."""


class Runner(NamedTuple):
    """Starts tasks.

    Attributes:
        submit: Its future is for `answer_of`.
        places: About how many tasks run at once.
    """

    submit: Callable[[Task[Any], Report], Future[Any]]
    places: int


class _Packed(NamedTuple):
    content: bytes


@contextmanager
def runner_for(settings: Settings, inputs: int) -> Iterator[Runner]:
    if settings.scheduler is not None:
        with cluster_executor(settings.scheduler) as (cluster, threads):
            places = max(threads, FEWEST_CLUSTER_PLACES)
            yield Runner(lambda task, _: cluster.submit(_run_packed, pack(task)), places)
        return
    places = scans_at_once(settings)
    workers, pool = Workers(), ThreadPoolExecutor(places, "whatmoved-batch")

    def submit(task: Task[Any], report: Report) -> Future[Any]:
        at_once = places if isinstance(task, PieceTask) else min(places, inputs)
        return pool.submit(workers.run, task, threads_each(at_once), report)

    try:
        yield Runner(submit, places)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        workers.close()


def answer_of[Answer](task: Task[Answer], future: Future[Any]) -> Answer:
    """Wait for a task's answer, which is its `failure` if it could not be run."""
    try:
        given = future.result()
        answer: Answer = pickle.loads(given.content) if isinstance(given, _Packed) else given
    except CancelledError:
        return task.failure("not scanned: the scheduler was lost or dropped the job")
    except Exception as error:  # Dask gave up on it, or no process could be started.
        return task.failure(f"not scanned: {error}")
    return answer


def _run_packed(task: bytes) -> _Packed:
    return _Packed(pack(run_on_worker(pickle.loads(task))))
