"""Which folder of results belongs to which input."""

import os
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from itertools import chain, count
from pathlib import Path

from whatmoved.atomic import atomic_path
from whatmoved.records.result import Origin
from whatmoved.results.layout import BATCH_TABLE, OWNER, REPORT, RESULTS, UNFINISHED
from whatmoved.results.manifest import peek_summary
from whatmoved.results.origin import is_at, real_path, relative_to, signature_at
from whatmoved.results.summary import stored_origin


def result_folders(inputs: Sequence[str | os.PathLike[str]], output: Path) -> list[Path]:
    """A folder in `output` for each input: the one it had before, or else a free one.

    No folder is chosen that holds an input, or that belongs to anything else.
    """
    paths = [Path(os.path.abspath(path)) for path in inputs]  # noqa: PTH100 - keeps links' names
    real_output = real_path(output)
    stems = Counter(_stem(path).casefold() for path in paths)
    taken = {REPORT, BATCH_TABLE} | {
        path.relative_to(real_output).parts[0].casefold()
        for path in map(real_path, paths)
        if real_output in path.parents
    }
    folders, orphans = [], _orphans(output, {path.name for path in paths})
    for path in paths:
        stem = _stem(path)
        digest = sha256(key_of(path, output)).hexdigest()[:6]
        names = [stem, f"{_stem(path.parent)}-{stem}", f"{stem}-{digest}"]
        own = [name for name in names if belongs_to(output / name, path)]
        if not own and path.name in orphans:
            alike = orphans[path.name].get(signature_at(path), [])
            own = [name for name in alike if belongs_to(output / name, path)]
        fresh = names[1:] if stems[stem.casefold()] > 1 else names
        for name in chain(own, fresh, (f"{stem}-{digest}-{number}" for number in count(2))):
            folder = output / name
            if name.casefold() not in taken and (
                name in own or _is_free(folder) or belongs_to(folder, path)
            ):
                break
        taken.add(name.casefold())
        folders.append(folder)
    return folders


def belongs_to(folder: Path, path: Path) -> bool:
    """Whether these are the results of the input at `path`, though either may have moved."""
    pointed_at, path = input_of(folder), real_path(path)
    if pointed_at is None:
        return False
    origin = _origin(folder)
    if origin is None:
        return pointed_at == path
    if pointed_at == path:
        # An input that changed in place is the same input. A namesake beside moved results is not.
        return Path(origin.path) == path or is_at(origin, path)
    earlier_places = {pointed_at, Path(origin.path)} - {path}
    return not any(is_at(origin, place) for place in earlier_places) and is_at(origin, path)


def assign(folder: Path, path: Path) -> None:
    """Record that the folder holds the results of the input at `path`."""
    if _owner(folder) != (key := key_of(path, folder.parent)):
        with atomic_path(folder / OWNER) as partial:
            partial.write_bytes(key)


def is_result_folder(path: Path) -> bool:
    """Whether a scan made this folder, finished or not."""
    return _owner(path) is not None


def input_of(folder: Path) -> Path | None:
    """Where the input of these results was, whatever the current directory."""
    key = _owner(folder)
    return None if key is None else real_path(real_path(folder).parent / os.fsdecode(key))


def would_replace(folder: Path, path: Path) -> bool:
    """Whether new results in `folder` would take the place of `path`."""
    path, folder = real_path(path), real_path(folder)
    return any(path.is_relative_to(folder / name) for name in (*RESULTS, UNFINISHED))


def key_of(path: Path, output: Path) -> bytes:
    """The input as seen from the output folder."""
    return os.fsencode(relative_to(real_path(output), real_path(path)))


def _orphans(output: Path, names: set[str]) -> dict[str, dict[str, list[str]]]:
    """The folders whose input is gone, by that input's name and then by its signature."""
    found: dict[str, dict[str, list[str]]] = {}
    for folder in sorted(output.glob("*/")):
        key = os.fsdecode(_owner(folder) or b"")
        name = key.rpartition("/")[2]
        if name in names and not os.path.exists(output / key) and (origin := _origin(folder)):  # noqa: PTH110
            found.setdefault(name, {}).setdefault(origin.signature, []).append(folder.name)
    return found


def _origin(folder: Path) -> Origin | None:
    try:
        return stored_origin(peek_summary(folder))
    except LookupError, TypeError:
        return None


def _stem(path: Path) -> str:
    name = path.name if os.path.isdir(path) else path.stem  # noqa: PTH112 - never raises
    return os.fsencode(name)[:100].decode(errors="ignore").strip(". ") or "input"


def _owner(folder: Path) -> bytes | None:
    try:
        return (folder / OWNER).read_bytes()
    except OSError:
        return None


def _is_free(folder: Path) -> bool:
    try:
        return all(entry.name == f"{OWNER}.partial" for entry in folder.iterdir())
    except OSError:
        return not os.path.lexists(folder)
