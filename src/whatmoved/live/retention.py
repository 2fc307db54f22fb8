"""Deleting the oldest clips, to keep within the limits that the user has set."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from time import time
from typing import NamedTuple

log = logging.getLogger("whatmoved")

_OUR_NAME = re.compile(r"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_event-\d+(_.+|~\d+)?\.(mp4|mkv)")


class _File(NamedTuple):
    modified: float
    size: int
    path: Path


class Retention:
    """Touches only finished clips, by the names that `watch` gives them, in these folders.

    Args:
        folders: Each camera's folder, and the age at which its clips go.
        max_size: Bytes that all of them may take together. The newest clip stays in any case.
    """

    def __init__(self, folders: Mapping[Path, timedelta | None], max_size: int | None) -> None:
        self._folders = {path: age for path, age in folders.items() if age or max_size}
        self._max_size = max_size
        self._reported: set[Path] = set()

    def enforce(self) -> None:
        kept = []
        for folder, age in self._folders.items():
            for file in _clips_in(folder):
                is_old = age is not None and time() - file.modified > age.total_seconds()
                if not (is_old and self._delete(file.path)):
                    kept.append(file)
        excess = sum(file.size for file in kept) - self._max_size if self._max_size else 0
        for file in sorted(kept)[:-1]:
            if excess > 0 and self._delete(file.path):
                excess -= file.size

    def _delete(self, path: Path) -> bool:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:  # On Windows, a player has it open.
            if path not in self._reported:
                self._reported.add(path)
                log.warning("cannot delete %s: %s", path, error.strerror)
            return False
        return True


def _clips_in(folder: Path) -> Iterator[_File]:
    with suppress(OSError):  # The folder is made with its first clip.
        for path in folder.iterdir():
            if _OUR_NAME.fullmatch(path.name):
                with suppress(FileNotFoundError):
                    status = path.lstat()
                    yield _File(status.st_mtime, status.st_size, path)
