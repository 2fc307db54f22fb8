"""Finding the recording that results came from, after either has moved."""

import os
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.records.result import ScanResult
from whatmoved.results.folder import input_of
from whatmoved.results.origin import is_at, real_path, signature_at
from whatmoved.video import open_source

MAX_SEARCHED = 20_000
"""Names looked at under one folder, nearest first, in the search for a video that has moved."""


class Locator:
    """Finds results' recordings by their content.

    Args:
        named: Recordings that the user pointed at. They are tried first, under any name.
    """

    def __init__(self, named: Sequence[Path] = ()) -> None:
        self._named = named
        self._named_alike: defaultdict[str, list[Path]] = defaultdict(list)
        for path in named:
            self._named_alike[path.name].append(path)
        self._listings: dict[Path, dict[str, list[Path]]] = {}

    def find(self, result: ScanResult) -> Path:
        """Where the result's recording is now.

        Raises:
            InputError: It cannot be found, or another has taken its place.
        """
        assert result.folder is not None
        last = input_of(result.folder) or Path(result.source)
        was = Path(result.origin.path if result.origin else result.source)
        expected, others = {last, was, *self._named}, []  # Any folder nearby may hold a namesake.
        for path in self._candidates(result, result.folder, last):
            if is_source_of(result, path):
                return path
            if path in expected and os.path.exists(path):  # noqa: PTH110 - never raises
                others.append(path)
        if others:
            cause = f"{others[0]} is not the video that was scanned."
        else:
            cause = f"The video is no longer at {last}."
        raise InputError(f"{cause} Name it after the results: whatmoved view RESULTS VIDEO")

    def _candidates(self, result: ScanResult, folder: Path, last: Path) -> Iterator[Path]:
        origin = result.origin
        named = self._named_alike.get(last.name, [])
        if last in map(real_path, named):
            yield last
        yield from self._by_signature.get(origin.signature, ()) if origin else named
        yield from named if origin and origin.parts else ()
        yield last
        yield Path(origin.path if origin else result.source)
        if origin is None:
            return  # Without a signature, a namesake found nearby could be any video.
        yield from named[:1]
        was = Path(origin.path)
        for root in (real_path(folder).parent.parent, *was.parents[:2], Path.cwd()):
            yield from self._listing(root).get(last.name, ())

    @cached_property
    def _by_signature(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self._named:
            found[signature_at(path)].append(path)
        return found

    def _listing(self, root: Path) -> dict[str, list[Path]]:
        if root not in self._listings:
            found = self._listings[root] = defaultdict(list)
            folders, seen = deque([root]), 0
            while folders and seen < MAX_SEARCHED:
                with suppress(OSError), os.scandir(folders.popleft()) as entries:
                    for entry in entries:
                        seen += 1
                        found[entry.name].append(Path(entry.path))
                        if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                            folders.append(Path(entry.path))
        return self._listings[root]


def is_source_of(result: ScanResult, path: Path) -> bool:
    """Whether the recording at `path` is the one that was scanned."""
    if result.origin is not None:
        return is_at(result.origin, path)
    # Early results hold no signature. Only the picture's size and rate can be compared.
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        return True
    with suppress(InputError), open_source(path, fps=result.settings.fps) as video:
        return video.size == result.size and abs(video.fps - result.fps) < 0.01
    return False
