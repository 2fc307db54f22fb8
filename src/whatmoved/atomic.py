"""Writing a file so that its final name never holds half of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whatmoved.errors import OutputError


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
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    except KeyboardInterrupt:
        keep = keep_on_interrupt
        raise
    finally:
        if not keep:
            with suppress(OSError):
                partial.unlink()
