"""Handing jobs to a Dask scheduler."""

import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from whatmoved.batch.isolation import Workers
from whatmoved.batch.jobs import Job, Outcome
from whatmoved.errors import SettingsError
from whatmoved.extras import missing_extra

CONNECT_TIMEOUT = 10

_workers = Workers()  # They exit with the Dask worker that started them.


def run_on_worker(job: Job) -> list[Outcome]:
    """One Dask thread stands for one core."""
    return _workers.run(job, threads=1)


@contextmanager
def cluster_executor(address: str) -> Iterator[Executor]:
    """The cluster as an executor. Dask runs a job again elsewhere if its worker is lost."""
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError(missing_extra("scheduler", "cluster")) from None
    # It logs a traceback for a lost scheduler, which the batch reports in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():  # type: ignore[no-untyped-call]
            logging.getLogger("whatmoved").warning("waiting for workers to join %s", address)
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
