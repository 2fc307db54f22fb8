"""Each input's folder of results: choosing it, and replacing its content all at once."""

import logging
import os
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import chain, count
from pathlib import Path

from whatmoved.errors import OutputError

SUMMARY = "summary.json"
"""Arrives last and leaves first, so a folder that has one is whole."""

UNFINISHED = "unfinished"
REPORT = "report.html"
BATCH_TABLE = "summary.csv"

_OWNER = ".whatmoved-input"
_TABLES = ("events", "objects", "tracks", "crossings", "visits", "counts")
_RESULTS = (
    SUMMARY,
    *(table + suffix for table in _TABLES for suffix in (".csv", ".jsonl")),
    *("mot.txt", "annotated.mp4", "digest.mp4", "masks", "clips", REPORT),
    *("thumbnails", "background.jpg", "heat.jpg", "paths.jpg", "activity.json"),
)


def result_folders(inputs: Sequence[str | os.PathLike[str]], output: Path) -> list[Path]:
    """A folder in `output` for each input: the one it had before, or else a free one.

    No folder is chosen that holds an input, or that belongs to anything else.
    """
    paths = [Path(os.path.abspath(path)) for path in inputs]  # noqa: PTH100 - keeps links' names
    real_output = _real(output)
    stems = Counter(_stem(path).casefold() for path in paths)
    taken = {REPORT, BATCH_TABLE} | {
        path.relative_to(real_output).parts[0].casefold()
        for path in map(_real, paths)
        if real_output in path.parents
    }
    folders = []
    for path in paths:
        stem, key = _stem(path), _key(path, output)
        digest = sha256(key).hexdigest()[:6]
        names = [stem, f"{_stem(path.parent)}-{stem}", f"{stem}-{digest}"]
        own = [name for name in names if _owner(output / name) == key]
        fresh = names[1:] if stems[stem.casefold()] > 1 else names
        for name in chain(own, fresh, (f"{stem}-{digest}-{number}" for number in count(2))):
            folder = output / name
            if name.casefold() not in taken and (_is_free(folder) or _owner(folder) == key):
                break
        taken.add(name.casefold())
        folders.append(folder)
    return folders


def is_result_folder(path: Path) -> bool:
    """Whether a scan made this folder, finished or not."""
    return _owner(path) is not None


def input_of(folder: Path) -> Path | None:
    """Where the input of these results was, whatever the current directory."""
    key = _owner(folder)
    return None if key is None else _real(_real(folder).parent / os.fsdecode(key))


def would_replace(folder: Path, path: Path) -> bool:
    """Whether new results in `folder` would take the place of `path`."""
    return any(_real(path).is_relative_to(_real(folder) / name) for name in (*_RESULTS, UNFINISHED))


@contextmanager
def drafting(folder: Path, source: Path) -> Iterator[Path]:
    """Yield an empty folder to write in. Earlier results stay as they are until `publish`."""
    draft = folder / UNFINISHED
    try:
        _remove(draft)
        draft.mkdir(parents=True)
        (folder / _OWNER).write_bytes(_key(source, folder.parent))
        yield draft
    except KeyboardInterrupt:
        logging.getLogger("whatmoved").info("What was found so far is in %s", draft)
        raise
    except Exception as error:
        with suppress(OSError):
            _remove(draft)
            if [entry.name for entry in folder.iterdir()] == [_OWNER]:
                _remove(folder)
        if isinstance(error, OSError):
            raise OutputError(f"cannot write in {folder}: {error.strerror or error}") from error
        raise


def publish(folder: Path) -> None:
    """Put the draft in the place of all earlier results. Users' own files stay."""
    draft = folder / UNFINISHED
    for name in _RESULTS:
        _remove(folder / name)
    for entry in sorted(draft.iterdir(), key=lambda entry: entry.name == SUMMARY):
        entry.replace(folder / entry.name)
    draft.rmdir()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it does not raise on a loop of links.


def _stem(path: Path) -> str:
    name = path.name if os.path.isdir(path) else path.stem  # noqa: PTH112 - never raises
    return os.fsencode(name)[:100].decode(errors="ignore").strip(". ") or "input"


def _key(path: Path, output: Path) -> bytes:
    """The input as seen from the results, so that the two may be moved together."""
    path = _real(path)
    with suppress(ValueError):  # On Windows, another drive.
        path = Path(os.path.relpath(path, _real(output)))
    return os.fsencode(path.as_posix())


def _owner(folder: Path) -> bytes | None:
    try:
        return (folder / _OWNER).read_bytes()
    except OSError:
        return None


def _is_free(folder: Path) -> bool:
    try:
        return not any(folder.iterdir())
    except OSError:
        return not os.path.lexists(folder)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
