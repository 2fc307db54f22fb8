import pickle
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import whatmoved as wm
from whatmoved.batch.inputs import Input
from whatmoved.batch.jobs import Job
from whatmoved.batch.portable import pack


def test_jobs_and_results_travel_without_this_systems_paths(street, tmp_path):
    settings = wm.Settings(output=tmp_path, end=1)
    job = Job.plan(Input(street), settings, tmp_path / "street")
    for value in (job, job.run(lambda share: None)):
        assert b"pathlib" not in pack(value)
        assert pickle.loads(pack(value)) == value


def test_a_windows_path_arrives_with_forward_slashes():
    assert pickle.loads(pack(PureWindowsPath(r"\\nas\in\a.mp4"))) == Path("//nas/in/a.mp4")


def test_a_worker_does_not_wait_on_its_standard_input():
    worker = (
        "import os; from whatmoved.workers.process import take_pipes; i, o = take_pipes();"
        "print('noise', flush=True); o.write(os.read(0, 9) + b'|' + i.read()); o.flush()"
    )
    ran = subprocess.run([sys.executable, "-c", worker], input=b"job", capture_output=True)
    assert ran.stdout == b"|job"
