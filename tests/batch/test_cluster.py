import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil
import pytest

from tests.support.programs import UNDER_WINE
from tests.support.videos import scene, write_video
from whatmoved.batch import scan_batch
from whatmoved.errors import SettingsError
from whatmoved.settings import Settings

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.skipif(UNDER_WINE, reason="Dask never finishes setting its clock there")

WORKER = """
import asyncio, sys, distributed
async def serve():
    options = dict(nthreads=1, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    async with distributed.Worker(sys.argv[1], local_directory=sys.argv[2], **options) as worker:
        await worker.finished()
asyncio.run(serve())
"""


@contextmanager
def worker_process(address, folder):
    with psutil.Popen(
        [sys.executable, "-c", WORKER, address, folder],
        cwd=folder,
        stderr=subprocess.DEVNULL,
    ) as process:
        try:
            yield process
        finally:
            with suppress(psutil.Error):
                process.kill()


def test_a_batch_survives_the_loss_of_a_worker(archive, tmp_path):
    long = write_video(tmp_path / "long.mp4", [*scene(6, moving=[(1, 3)])] + [*scene(0.04)] * 3000)
    killed = []

    def kill_the_worker_on_it(*_):
        for worker in [] if killed else workers:
            with suppress(psutil.Error):
                if any(
                    f.path == str(long) for each in worker.children() for f in each.open_files()
                ):
                    worker.kill()
                    killed.append(worker)

    with ExitStack() as stack:
        cluster = distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50
        )
        address = stack.enter_context(cluster).scheduler_address
        workers = [stack.enter_context(worker_process(address, tmp_path)) for _ in range(2)]
        cluster.wait_for_workers(2, timeout=120)
        settings = Settings(scheduler=address, output=tmp_path / "out")
        inputs = [long, tmp_path / "gone.mp4", archive]
        outcomes = list(scan_batch(inputs, settings, progress=kill_the_worker_on_it))
    assert len(killed) == 1
    assert "gone.mp4: no such file" in outcomes.pop(1).message
    assert [[round(e.start) for e in each.events] for each in outcomes] == [[1], [2], [3], [4], [5]]
    assert len(list((tmp_path / "out").glob("*/summary.json"))) == 5


def test_another_version_of_dask_is_named_before_any_work(archive, tmp_path):
    (older := tmp_path / "distributed-2025.0.dist-info").mkdir()  # The worker finds this first.
    (older / "METADATA").write_text("Name: distributed\nVersion: 2025.0\n")
    settings = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(**settings, silence_logs=50) as cluster,
        worker_process(cluster.scheduler_address, tmp_path),
    ):
        cluster.wait_for_workers(1, timeout=120)
        with pytest.raises(SettingsError, match=r"the worker tcp://\S+ runs Dask 2025\.0, and"):
            next(scan_batch([archive], Settings(scheduler=cluster.scheduler_address)))
