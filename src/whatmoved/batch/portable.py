"""Pickles that pass between Windows and other systems, which cannot load each other's paths."""

import pickle
from io import BytesIO
from pathlib import Path, PurePath
from typing import Any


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
