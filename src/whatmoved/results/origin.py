"""Which recording a result came from, known by its content so that it can be found after a move."""

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from whatmoved.errors import InputError
from whatmoved.records.result import Origin

if TYPE_CHECKING:  # Searches use this module, and should not wait for PyAV.
    from whatmoved.video import Recording

_SAMPLE = 1 << 16


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it does not raise on a loop of links.


def files_of(source: Recording) -> list[Path]:
    from whatmoved.video.read.images import ImageFolder

    return list(source.files if isinstance(source, ImageFolder) else source.paths)


def origin_of(source: Recording) -> Origin:
    files = files_of(source)
    parts = () if set(files) == set(_files(source.path)) else files
    base = _base(source.path)
    relative = [relative_to(base, real_path(part.parent) / part.name) for part in parts]
    return Origin(real_path(source.path).as_posix(), signature(files), tuple(relative))


def parts_at(origin: Origin, path: Path) -> tuple[Path, ...]:
    """The recording's files if it now lies at `path`. Empty if it is simply `path`."""
    base = _base(path)
    return tuple(Path(os.path.normpath(base / part)) for part in origin.parts)


def _base(path: Path) -> Path:
    path = real_path(path)
    return path if os.path.isdir(path) else path.parent  # noqa: PTH112 - never raises


def is_at(origin: Origin, path: Path) -> bool:
    """Whether the recording that was scanned lies at `path`."""
    if not os.path.exists(path):  # noqa: PTH110 - never raises
        return False
    return signature(parts_at(origin, path) or _files(path)) == origin.signature


def signature_at(path: Path) -> str:
    """The signature of a video or a folder of images."""
    return signature(_files(path))


def signature(files: Sequence[Path]) -> str:
    """A hash of the files' sizes, and of three samples from the first and the last of them."""
    files = sorted(files, key=lambda path: path.name)
    digest = sha256()
    for number, path in enumerate(files):
        with suppress(OSError):
            size = path.stat().st_size
            digest.update(b"%d," % size)
            if number in (0, len(files) - 1) and path.is_file():  # Reading would drain a pipe.
                with path.open("rb") as file:
                    for offset in (0, size // 2, max(size - _SAMPLE, 0)):
                        file.seek(offset)
                        digest.update(file.read(_SAMPLE))
    return digest.hexdigest()[:32]


def relative_to(base: Path, path: Path) -> str:
    """`path` as seen from `base`, so that the two may be moved together."""
    with suppress(ValueError):  # On Windows, another drive.
        path = Path(os.path.relpath(path, base))
    return path.as_posix()


def _files(path: Path) -> Sequence[Path]:
    from whatmoved.video.read.names import image_sequence

    with suppress(InputError, OSError):
        if path.is_dir():
            return image_sequence(path)[0]
    return [path]
