"""Spreading the pieces of a batch's longest inputs over all its workers."""

from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from itertools import accumulate
from threading import Thread
from typing import Any

from whatmoved.batch.executors import Runner, answer_of
from whatmoved.batch.jobs import Answer, Job
from whatmoved.pipeline.pieces.sharing import HandOut, Sharing
from whatmoved.workers.task import Report


def worth_spreading(jobs: Sequence[Job], places: int) -> list[bool]:
    """Those that could leave workers idle. One worker scans all the pieces of any other."""
    left = list(accumulate(job.weight for job in reversed(jobs)))[::-1]
    return [
        places > 1 and 2 * places * job.weight > rest and not callable(job.settings.labels)
        for job, rest in zip(jobs, left, strict=True)
    ]


def submit_whole(job: Job, runner: Runner, report: Report) -> Future[Any]:
    return runner.submit(replace(job, sharing=Sharing()), report)


def submit_spread(job: Job, runner: Runner, report: Report) -> Future[Any]:
    """A worker opens the input and, if it is long, hands out its pieces. Another stitches them."""
    outcome: Future[Answer] = Future()
    opening = runner.submit(replace(job, sharing=Sharing(hand_out=True)), report)

    def follow() -> None:
        try:
            answer = answer_of(job, opening)
            if isinstance(answer, HandOut):
                answer = _scan_and_stitch(job, answer, runner, report)
            outcome.set_result(answer)
        except Exception as error:  # The batch has been stopped, or the cluster lost.
            outcome.set_exception(error)

    Thread(target=follow, name="whatmoved-spread", daemon=True).start()
    return outcome


def _scan_and_stitch(job: Job, pieces: HandOut, runner: Runner, report: Report) -> Answer:
    shares = [0.0] * len(pieces.tasks)

    def report_piece(number: int, share: float) -> None:
        shares[number] = share
        report(sum(shares) / len(shares))

    futures = [runner.submit(task, partial(report_piece, n)) for n, task in enumerate(pieces.tasks)]
    answers = {}
    for number, (task, future) in enumerate(zip(pieces.tasks, futures, strict=True)):
        # The last step scans any piece that failed, and so names the cause if there still is one.
        if isinstance(answer := answer_of(task, future), bytes):
            answers[task.name] = answer
        report_piece(number, 1)
    last = replace(job, sharing=Sharing(answers=answers))
    return answer_of(last, runner.submit(last, lambda share: None))
