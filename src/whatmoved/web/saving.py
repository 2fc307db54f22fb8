"""The settings file that the page reads and writes."""

import os
from codecs import BOM_UTF8
from itertools import count
from pathlib import Path

from whatmoved.address import Address
from whatmoved.atomic import atomic_path
from whatmoved.errors import OutputError
from whatmoved.live import plan_cameras
from whatmoved.settings import Settings
from whatmoved.settings.file import parse_settings, read_content
from whatmoved.web.rewriting import Version, rewritten
from whatmoved.web.shapes import shapes_of


class SettingsFile:
    """The file that the user named or, failing that, a new one called after `stem`.

    With `camera`, changes go in that `[[cameras]]` table and leave the other cameras alone.

    Attributes:
        stored: What it held when it was last read or written, though it may be gone now.
        beside: An existing file of the usual name, which was not named and is left alone.
    """

    def __init__(self, named: Path | None, stem: str, camera: str | None = None) -> None:
        self._stem, self._camera, self._is_ours = stem, camera, named is not None
        self.beside: Path | None = None
        self.path = named or self._free_path()
        self._content: bytes | None = None
        self.stored = Version(Settings(), [])
        self.read()

    @property
    def exists(self) -> bool:
        return self._content is not None

    @property
    def held(self) -> Version:
        return self.stored if self.exists else Version(Settings(), [])

    def read(self) -> bool:
        """Bring `stored` up to date, and say whether the file has changed."""
        content = read_content(self.path) if self._is_ours and self.path.exists() else None
        if content == self._content:
            return False
        self.stored = self.stored if content is None else self._parse(content, self.stored)
        self._content = content
        return content is not None

    def write(self, version: Version) -> None:
        """Change what differs from `stored`, or change nothing."""
        if not self._is_ours:
            self.path = self._free_path()
        if self._camera and self._content is None:
            raise OutputError(f"cannot save the camera's settings: {self.path} is gone")
        old = self._content or b""
        text = rewritten(old.decode("utf-8-sig"), self.held, version, self._camera)
        content = BOM_UTF8 * old.startswith(BOM_UTF8) + text.encode()
        if not (stored := self._parse(content, version)).equals(version):
            raise OutputError(f"cannot change {self.path} without harm to its other settings")
        target = self.path.resolve()  # Writes through a symbolic link, not over it.
        with atomic_path(target) as partial:
            mode = target.stat().st_mode if target.exists() else 0o666
            if target.exists() and not (mode & 0o222 and os.access(target, os.W_OK)):
                raise OutputError(f"cannot write {self.path}: it is read-only")
            partial.touch(mode)  # It may hold passwords, so it has its mode from the first byte.
            partial.write_bytes(content)
        self.stored, self._content, self._is_ours = stored, content, True

    def _parse(self, content: bytes, known: Version) -> Version:
        settings = parse_settings(content, self.path)
        if self._camera:
            settings = camera_settings(self._camera, settings)[1]
        return Version(settings, shapes_of(settings, known.shapes))

    def _free_path(self) -> Path:
        for number in count(1):
            path = Path(f"{self._stem}-{number}.toml" if number > 1 else f"{self._stem}.toml")
            if not os.path.lexists(path):
                break
            self.beside = self.beside or path
        return path


def camera_settings(name: str, settings: Settings) -> tuple[Address | str, Settings]:
    """The address and the settings of a stream, or of a camera that the settings list."""
    [plan] = plan_cameras([name], settings)
    if name not in (camera.name for camera in settings.cameras):
        return plan.source, settings
    return plan.source, plan.settings.changed(cameras=(), wait=settings.wait)
