"""Locks between runs that share an output folder. They end with their process."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from whatmoved.errors import OutputError
from whatmoved.results.layout import STATE
from whatmoved.results.origin import real_path

PATIENCE = 6.0
"""Seconds to wait for a results folder. The workers of a killed run take up to 5 to leave."""


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Be the only scan that writes in one input's folder."""
    with _locked(folder.parent / STATE / f"{folder.name}.lock", folder, timeout=PATIENCE):
        yield


@contextmanager
def locked_output(output: Path) -> Iterator[None]:
    """Keep other runs from replacing any results in `output`. One thread may take it again."""
    with _locked(real_path(output) / STATE / "lock", output, is_singleton=True):
        yield


@contextmanager
def _locked(path: Path, guarded: Path, **options: Any) -> Iterator[None]:
    from filelock import FileLock, Timeout  # Scans that write nothing should not wait for this.

    with ExitStack() as stack:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(path, **options))
        except Timeout:
            raise OutputError(f"another scan is writing in {guarded}") from None
        except OSError as error:
            raise OutputError(f"cannot write in {guarded}: {error.strerror or error}") from error
        yield
