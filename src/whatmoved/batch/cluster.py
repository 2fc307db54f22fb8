"""Handing jobs to a Dask scheduler."""

import asyncio
import logging
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from whatmoved.errors import SettingsError
from whatmoved.extras import missing_extra
from whatmoved.workers.pool import Workers
from whatmoved.workers.task import Task

CONNECT_TIMEOUT = 10

_workers = Workers()  # They exit with the Dask worker that started them.


def run_on_worker[Answer](task: Task[Answer]) -> Answer:
    """One Dask thread stands for one core."""
    return _workers.run(task, threads=1)


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, int]]:
    """The cluster as an executor, and its threads. Dask runs a lost worker's tasks elsewhere."""
    try:
        from distributed import Client
    except ImportError:
        raise SettingsError(missing_extra("scheduler", "cluster")) from None
    # It logs a traceback for a lost scheduler, which the batch reports in a line.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        with ThreadPoolExecutor(1) as thread:  # This one may have an event loop, as in Jupyter.
            thread.submit(asyncio.run, _check_versions(address)).result()
        client = Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)  # type: ignore[no-untyped-call]
    except SettingsError:
        raise
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not (threads := sum(client.nthreads().values())):  # type: ignore[no-untyped-call]
            logging.getLogger("whatmoved").warning("waiting for workers to join %s", address)
        yield client.get_executor(pure=False), threads  # type: ignore[no-untyped-call]


async def _check_versions(address: str) -> None:
    """Dask's protocol changes between versions, so much that a `Client` may not even connect."""
    import distributed

    dask: Any = distributed
    security = dask.Security().get_connection_args("client")
    async with dask.rpc(address, timeout=CONNECT_TIMEOUT, connection_args=security) as scheduler:
        places = {"the scheduler": await scheduler.versions()}
        workers = await scheduler.broadcast(msg={"op": "versions"}, on_error="ignore")
    places |= {f"the worker {name}": versions for name, versions in workers.items()}
    for place, versions in places.items():
        if (theirs := versions["packages"]["distributed"]) != dask.__version__:
            raise SettingsError(
                f"{place} runs Dask {theirs}, and this machine {dask.__version__}: install one"
                f' version everywhere, as with pip install "dask[distributed]=={dask.__version__}"'
            )
