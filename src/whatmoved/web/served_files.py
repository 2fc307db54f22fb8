"""The files that the page may fetch. None but those put here can be reached."""

import secrets
from collections import deque
from contextlib import suppress
from pathlib import Path

from whatmoved.errors import InputError

MAX_MADE = 24


class ServedFiles:
    """Offers files under keys, and keeps only the newest of those made for the page."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._offers: dict[str, tuple[Path, str | None]] = {}
        self._made: deque[Path] = deque()

    def new_path(self, suffix: str) -> Path:
        """Where to make a file."""
        return self._folder / (secrets.token_hex(8) + suffix)

    def offer(self, path: Path, *, download_as: str | None = None) -> str:
        """The URL of a file. Without `download_as` it is a video to play."""
        key = secrets.token_hex(8)
        self._offers[key] = path, download_as and download_as.encode(errors="replace").decode()
        if path.parent == self._folder:
            self._made.append(path)
        while len(self._made) > MAX_MADE:
            with suppress(OSError):
                self._made.popleft().unlink()
        return f"api/files/{key}"

    def find(self, key: str) -> tuple[Path, str | None]:
        """A file's path, and its name as a download."""
        if key not in self._offers or not self._offers[key][0].is_file():
            raise InputError("that file is no longer there")
        return self._offers[key]
