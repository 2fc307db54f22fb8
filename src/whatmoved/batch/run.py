"""A batch from start to finish: find the inputs, skip what is done, and share out the rest."""

import logging
import os
import pickle
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

from whatmoved.batch.cluster import cluster_executor, run_on_worker
from whatmoved.batch.inputs import find_inputs, within_span
from whatmoved.batch.jobs import Job, Outcome
from whatmoved.batch.portable import pack, portable
from whatmoved.errors import InputError, OutputError
from whatmoved.labels.model import load_model
from whatmoved.records.result import Failure
from whatmoved.render.overview import write_overview
from whatmoved.results.folder import result_folders
from whatmoved.settings import Settings
from whatmoved.settings.inputs import matches
from whatmoved.workers.pool import Workers, scans_at_once, threads_each
from whatmoved.workers.task import Report

Progress = Callable[[float, float, str], None]
Submit = Callable[[Job, Report], Future[list[Outcome]] | Future[bytes]]


def scan_batch(
    inputs: Iterable[str | os.PathLike[str]],
    settings: Settings,
    *,
    progress: Progress | None = None,
) -> Generator[Outcome]:
    """Yield a result or a `Failure` for each recording among files and folders, in order.

    The batch's table and report are written after the last.

    Args:
        progress: Receives the work done, the work in all, and the input being waited for.
    """
    found = within_span(find_inputs(inputs, join=settings.join), settings)
    for match in (table.match for table in settings.inputs):
        if not any(matches(match, each.path) for each in found):
            logging.getLogger("whatmoved").warning("no input matches the shapes for %r", match)
    output = settings.output_folder
    folders = result_folders([each.path for each in found], output) if output else None
    jobs = [
        Job.plan(each, settings, folders[i] if folders else None) for i, each in enumerate(found)
    ]
    progress = progress or (lambda done, total, label: None)
    members = []
    with closing(_run_all(jobs, settings, progress)) as finished:
        for job, outcomes in zip(jobs, finished, strict=True):
            if output:
                first = outcomes[0]
                members.append(job.member(first.message if isinstance(first, Failure) else ""))
            yield from outcomes
    if output:
        write_overview(output, members, report=settings.report)


def _run_all(jobs: list[Job], settings: Settings, progress: Progress) -> Generator[list[Outcome]]:
    # A caller's own model lives in this process, and may not survive a pickle.
    if settings.scheduler is None and (len(jobs) == 1 or callable(settings.labels)):
        yield from (_run_here(job, progress) for job in jobs)
    elif jobs:
        if settings.label_model and not (settings.scheduler or all(map(Job.is_finished, jobs))):
            load_model(settings)  # One download, or one error, before any worker starts.
        with _submitter(settings, len(jobs)) as submit:
            yield from _share_out(jobs, submit, progress)


def _run_here(job: Job, progress: Progress) -> list[Outcome]:
    """Scan a lone input in this process: it needs no isolation, and starts sooner."""
    if job.is_finished():
        _announce_skipped(1, 1)
        return job.earlier_result()
    try:
        return job.run(lambda share: progress(share, 1, str(job.input.path)))
    except (InputError, OutputError) as error:
        return job.failure(error)


@contextmanager
def _submitter(settings: Settings, count: int) -> Iterator[Submit]:
    if settings.scheduler is not None:
        with cluster_executor(settings.scheduler) as cluster:
            yield lambda job, report: cluster.submit(_run_packed, pack(portable(job)))
        return
    at_once = min(scans_at_once(settings), count)
    threads = threads_each(at_once)
    workers, pool = Workers(), ThreadPoolExecutor(at_once, "whatmoved-batch")
    try:
        yield lambda job, report: pool.submit(workers.run, job, threads, report)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        workers.close()


def _run_packed(job: bytes) -> bytes:
    return pack(run_on_worker(pickle.loads(job)))


def _share_out(jobs: list[Job], submit: Submit, progress: Progress) -> Iterator[list[Outcome]]:
    ahead: dict[int, float] = {}  # Work done on inputs whose results have not been yielded yet.

    def report(number: int, share: float) -> None:
        ahead[number] = share * jobs[number].weight

    futures: dict[int, Future[Any]] = {}
    for number, job in enumerate(jobs):
        if not job.is_finished():
            futures[number] = submit(job, partial(report, number))
            futures[number].add_done_callback(lambda _, number=number: report(number, 1))  # type: ignore[misc]
    _announce_skipped(len(jobs) - len(futures), len(jobs))
    done, total = 0, sum(jobs[number].weight for number in futures)
    for number, job in enumerate(jobs):
        if number not in futures:
            yield job.earlier_result()
            continue
        future = futures.pop(number)
        while True:
            running = sum(work for each, work in ahead.copy().items() if each >= number)
            progress(done + running, total, str(job.input.path))
            if wait([future], timeout=0.1).done or future.cancelled():
                break
        done += job.weight
        ahead.pop(number, None)
        try:
            answer = future.result()
            outcomes = pickle.loads(answer) if isinstance(answer, bytes) else answer
        except CancelledError:
            outcomes = job.failure("not scanned: the scheduler was lost or dropped the job")
        except Exception as error:  # Dask gave up on it, or no process could be started.
            outcomes = job.failure(f"not scanned: {error}")
        yield outcomes


def _announce_skipped(skipped: int, count: int) -> None:
    if skipped:
        logging.getLogger("whatmoved").info("skipping %d of %d: finished before", skipped, count)
