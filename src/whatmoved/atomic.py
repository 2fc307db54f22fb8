"""Writing a file so that its final name never holds half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whatmoved.errors import OutputError


def write_error(path: Path, error: OSError) -> OutputError:
    """Windows refuses to replace a file that is open, and says only that access is denied."""
    is_held = isinstance(error, PermissionError) and os.path.lexists(path)
    advice = " (if another program has it open, close it and run this again)" if is_held else ""
    return OutputError(f"cannot write {path}: {error.strerror or error}{advice}")


@contextmanager
def atomic_path(path: Path, *, keep_on_interrupt: bool = False) -> Iterator[Path]:
    """Yield `NAME.partial` to write to; it takes the name `path` if the block ends well.

    Args:
        keep_on_interrupt: Ctrl-C leaves the partial file, since half of it is still of use.
    """
    keep = False
    partial = path.with_name(path.name + ".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise write_error(path, error) from error
    except KeyboardInterrupt:
        keep = keep_on_interrupt
        raise
    finally:
        if not keep:
            with suppress(OSError):
                partial.unlink()
