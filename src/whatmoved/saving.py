"""The file that holds a saved detector: named arrays in an `.npz`, with no pickle."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from whatmoved.atomic import atomic_path
from whatmoved.errors import InputError
from whatmoved.records.picture import State

FORMAT = 2
_DAMAGE = (ValueError, KeyError, IndexError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)


def nest(part: str, state: State) -> State:
    """One stage's state under its own names, to be merged with the others."""
    return {f"{part}.{name}": array for name, array in state.items()}


def pick(part: str, state: State) -> State:
    """The reverse of `nest`."""
    prefix = f"{part}."
    return {name[len(prefix) :]: array for name, array in state.items() if name.startswith(prefix)}


def refill(arrays: State, state: State) -> None:
    """Copy saved arrays into these, refusing any of another shape."""
    for name, array in arrays.items():
        if state[name].shape != array.shape:
            raise ValueError(f"{name} has shape {state[name].shape}, not {array.shape}")
        array[...] = state[name]


def write_state(path: Path, state: State) -> None:
    with atomic_path(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, format=FORMAT, **state)


@contextmanager
def reading_state(path: Path) -> Iterator[State]:
    """Yield a file's arrays. If they fail to fit inside the block, the file is named as damaged."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file) as archive:
            if (found := int(archive["format"])) not in range(1, FORMAT + 1):
                raise InputError(
                    f"{path} has format {found}, and this release reads up to {FORMAT}:"
                    " upgrade whatmoved"
                )
            state = dict(archive)
        yield state
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except (*_DAMAGE, NotImplementedError, RuntimeError) as error:
        raise InputError(f"{path} is damaged, or is not a saved detector ({error})") from None
