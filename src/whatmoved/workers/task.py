"""What a worker process runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol, TypeVar

Answer_co = TypeVar("Answer_co", covariant=True)

Report = Callable[[float], None]
"""Takes the share of a task that is done, from 0 to 1."""


class Task(Protocol[Answer_co]):
    """Work that can be pickled, with an answer that can be too."""

    @property
    def directory(self) -> Path:
        """Where relative paths start from."""

    def run(self, progress: Report, cancel: Callable[[], bool] | None = None) -> Answer_co: ...

    def failure(self, cause: object) -> Answer_co:
        """The answer if `run` raises, or its process dies."""
