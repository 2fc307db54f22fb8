"""Pickles that pass between Windows and other systems, which cannot load each other's paths."""

import pickle
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any

from whatmoved.batch.jobs import Job


def portable(job: Job) -> Job:
    """The job, with a caller's own model in a form that any process can load."""
    if not callable(model := job.settings.labels):
        return job
    return replace(job, settings=job.settings.changed(labels=_Shipped(model)))


class _Shipped:
    """A function as cloudpickle writes it, which Dask installs. It takes lambdas and closures."""

    def __init__(self, function: Any) -> None:
        import cloudpickle

        self.__name__ = getattr(function, "__name__", type(function).__name__)
        self._content = cloudpickle.dumps(function)

    def __call__(self, image: Any) -> Any:
        return _unpacked(self._content)(image)


_unpacked = lru_cache(1)(pickle.loads)


def pack(value: object) -> bytes:
    """A pickle in which each path loads as the reader's kind of `Path`."""
    content = BytesIO()
    _Pickler(content).dump(value)
    return content.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        return (_path, (value.as_posix(),)) if isinstance(value, PurePath) else NotImplemented


def _path(text: str) -> Path:
    return Path(text)
