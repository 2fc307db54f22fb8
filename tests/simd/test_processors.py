"""Kernels compiled for the plainest processor give the same bits."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

import whatmoved as wm
from tests.support.scenes import walk
from whatmoved.opencv import createBackgroundSubtractorMOG2


def fingerprint():
    digest, detector = hashlib.sha256(), wm.Detector()
    models = createBackgroundSubtractorMOG2(), wm.GaussianMixture(), wm.SingleGaussian()
    for frame in walk():
        moment = detector.update(frame)
        digest.update(moment.mask.tobytes() + repr([o.box for o in moment.objects]).encode())
        for model in models:
            digest.update(model.apply(frame))
    assert moment.objects
    return digest.hexdigest()


def test_a_processor_without_avx_gives_the_same_results():
    generic = subprocess.run(
        [sys.executable, "-c", "from tests.simd.test_processors import *; print(fingerprint())"],
        env=os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""},
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert generic.stdout.strip() == fingerprint(), generic.stderr
