"""Running a kernel over bands of a picture on several threads.

Numba's `parallel=True` can abort a process that calls it from two threads or forks, so kernels
are serial and this pool shares them out. The number of threads is OpenCV's: `cv2.setNumThreads`.
"""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import cv2

_BANDS_A_THREAD = 8
_pool = ThreadPoolExecutor(thread_name_prefix="whatmoved-band")


def in_bands(kernel: Callable[..., Any], count: int, *arguments: Any, least: int = 1) -> None:
    """Call `kernel(start, stop, *arguments)` over bands that cover `range(count)`.

    Each thread needs `least` items to be worth waking. Bands go to whichever thread is free, since
    a picture's parts cost unequally, and a helper may be slow to wake.
    """
    threads = count // least > 1 and min(cv2.getNumThreads(), count // least)
    if threads < 2:
        kernel(0, count, *arguments)
        return
    parts = min(threads * _BANDS_A_THREAD, 2 * count // least, count)
    bands = deque(pairwise(count * part // parts for part in range(parts + 1)))

    def work(take: Callable[[], tuple[int, int]]) -> None:
        while True:
            try:
                band = take()
            except IndexError:
                return
            kernel(*band, *arguments)

    helpers = [_pool.submit(work, bands.pop) for _ in range(1, threads)]
    try:
        work(bands.popleft)  # From opposite ends, each thread keeps its part in its own cache.
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()


def _forget_threads() -> None:
    global _pool
    _pool = ThreadPoolExecutor(thread_name_prefix="whatmoved-band")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
