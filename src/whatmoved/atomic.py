"""Writing a file so that its final name never holds half of it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whatmoved.errors import OutputError


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield `NAME.partial` to write to; it takes the name `path` if the block ends well."""
    partial = path.with_name(path.name + ".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(path)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        with suppress(OSError):
            partial.unlink()
