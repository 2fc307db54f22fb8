"""A batch from start to finish: find the inputs, skip what is done, and share out the rest."""

import logging
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing
from functools import partial
from typing import Any, cast

from whatmoved.batch.executors import Runner, answer_of, runner_for
from whatmoved.batch.inputs import find_inputs, within_span
from whatmoved.batch.jobs import Job, Outcome
from whatmoved.batch.portable import portable
from whatmoved.batch.spreading import submit_spread, submit_whole, worth_spreading
from whatmoved.errors import InputError, OutputError
from whatmoved.labels.model import load_model
from whatmoved.records.result import Failure
from whatmoved.render.overview import write_overview
from whatmoved.results.folder import result_folders
from whatmoved.settings import Settings
from whatmoved.settings.inputs import matches

Progress = Callable[[float, float, str], None]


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
        with runner_for(settings, len(jobs)) as runner:
            yield from _share_out(jobs, runner, progress)


def _run_here(job: Job, progress: Progress) -> list[Outcome]:
    """Scan a lone input in this process: it needs no isolation, and starts sooner."""
    if job.is_finished():
        _announce_skipped(1, 1)
        return job.earlier_result()
    try:
        return cast(list[Outcome], job.run(lambda share: progress(share, 1, str(job.input.path))))
    except (InputError, OutputError) as error:
        return job.failure(error)


def _share_out(jobs: list[Job], runner: Runner, progress: Progress) -> Iterator[list[Outcome]]:
    ahead: dict[int, float] = {}  # Work done on inputs whose results have not been yielded yet.

    def report(number: int, share: float) -> None:
        ahead[number] = share * jobs[number].weight

    futures: dict[int, Future[Any]] = {}
    waiting = {number: job for number, job in enumerate(jobs) if not job.is_finished()}
    spreads = worth_spreading(list(waiting.values()), runner.places)
    for (number, job), is_spread in zip(waiting.items(), spreads, strict=True):
        submit = submit_spread if is_spread else submit_whole
        futures[number] = submit(portable(job), runner, partial(report, number))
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
        yield cast(list[Outcome], answer_of(job, future))


def _announce_skipped(skipped: int, count: int) -> None:
    if skipped:
        logging.getLogger("whatmoved").info("skipping %d of %d: finished before", skipped, count)
