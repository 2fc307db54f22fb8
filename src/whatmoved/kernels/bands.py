"""Running a kernel over bands of a picture on several threads.

Numba's `parallel=True` can abort a process that calls it from two threads or forks, so kernels
are serial and this pool shares them out. The number of threads is OpenCV's: `cv2.setNumThreads`.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import cv2

_pool = ThreadPoolExecutor(thread_name_prefix="whatmoved-band")


def in_bands(kernel: Callable[..., Any], count: int, *arguments: Any, least: int = 1) -> None:
    """Call `kernel(start, stop, *arguments)` over bands that cover `range(count)`.

    A band has at least `least` items, so that small jobs are not worth less than waking a thread.
    """
    bands = min(cv2.getNumThreads(), count // least)
    if bands < 2:
        kernel(0, count, *arguments)
        return
    edges = [count * band // bands for band in range(bands + 1)]
    others = [_pool.submit(kernel, edges[i], edges[i + 1], *arguments) for i in range(1, bands)]
    try:
        kernel(0, edges[1], *arguments)
    finally:
        wait(others)
    for band in others:
        band.result()


def _forget_threads() -> None:
    global _pool
    _pool = ThreadPoolExecutor(thread_name_prefix="whatmoved-band")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
