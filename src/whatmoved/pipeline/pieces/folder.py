"""Where finished pieces wait until the results are in place."""

import hashlib
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from whatmoved.errors import InputError, WhatmovedError
from whatmoved.results.layout import PIECES
from whatmoved.results.store import open_store


def piece_name(number: int, *facts: object) -> str:
    """A file name that changes with the facts."""
    return f"{number + 1}-{hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]}.sqlite"


@contextmanager
def piece_folder(folder: Path | None) -> Iterator[Path]:
    """The one in a results folder, or else one that lasts as long as the block."""
    if folder is not None:
        (folder / PIECES).mkdir(exist_ok=True)
        try:
            yield folder / PIECES
        except WhatmovedError:
            with suppress(OSError):  # Only if it is empty.
                (folder / PIECES).rmdir()
            raise
        return
    with TemporaryDirectory(prefix="whatmoved-", ignore_cleanup_errors=True) as temporary:
        yield Path(temporary)


def keep_only(pieces: Path, names: Collection[str]) -> set[str]:
    """Delete every file but these, and any that is damaged. Return those that are left."""
    kept = {name for name in names if _is_sound(pieces / name)}
    for path in pieces.iterdir():
        if path.name not in kept:
            with suppress(OSError):
                path.unlink()
    return kept


def discard_pieces(folder: Path) -> None:
    shutil.rmtree(folder / PIECES, ignore_errors=True)


def _is_sound(path: Path) -> bool:
    with suppress(InputError), open_store(path) as store:
        return store.is_sound() and store.fact("warnings") is not None
    return False
