"""What a worker process runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

Report = Callable[[float], None]
"""Takes the share of a task that is done, from 0 to 1."""


class Task[Answer](Protocol):
    """Work that can be pickled, with an answer that can be too."""

    @property
    def directory(self) -> Path:
        """Where relative paths start from."""

    def run(self, progress: Report, cancel: Callable[[], bool] | None = None) -> Answer: ...

    def failure(self, cause: object) -> Answer:
        """The answer if `run` raises, or its process dies."""
