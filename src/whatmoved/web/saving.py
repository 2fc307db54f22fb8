"""Saving the page's settings into a file, and leaving the rest of that file as it is."""

import os
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

import tomlkit
from tomlkit.items import AoT

from whatmoved.address import Address
from whatmoved.atomic import atomic_path
from whatmoved.errors import OutputError
from whatmoved.live import plan_cameras
from whatmoved.settings import Settings
from whatmoved.settings.file import read_settings, settings_toml, settings_values
from whatmoved.web.editing import editable
from whatmoved.web.previews import Json


class SettingsFile:
    """The file that the user named or, failing that, a new one called after `stem`.

    With `camera`, changes go in that `[[cameras]]` table and leave the other cameras alone.

    Attributes:
        beside: An existing file of the usual name, which was not named and is left alone.
    """

    def __init__(self, named: Path | None, stem: str, camera: str | None = None) -> None:
        self._stem, self._camera, self._is_ours = stem, camera, named is not None
        self._saving = Lock()
        self.beside: Path | None = None
        self.path = named or self._free_path()
        self._known = self._read(self.path)

    def holds(self, settings: Settings) -> bool:
        return self._is_ours and self.path.exists() and settings_values(settings) == self._known

    def save(self, settings: Settings) -> None:
        """Write the settings that differ from the file as it was last read or written."""
        with self._saving:
            if not self._is_ours:
                self.path = self._free_path()
            wanted, stored = settings_values(settings), self._read(self.path)
            known = self._known if self.path.exists() else {}
            names = [name for name in wanted | known if wanted.get(name) != known.get(name)]
            self._refuse_clashes(names, wanted, stored, known)
            expected = {k: v for k, v in stored.items() if k not in names}
            self._write(settings, names, expected | {k: wanted[k] for k in names if k in wanted})
            self._known, self._is_ours = wanted, True

    def _free_path(self) -> Path:
        for number in count(1):
            path = Path(f"{self._stem}-{number}.toml" if number > 1 else f"{self._stem}.toml")
            if not os.path.lexists(path):
                break
            self.beside = self.beside or path
        return path

    def _read(self, path: Path) -> Json:
        settings = read_settings(path) if path.exists() else Settings()
        return settings_values(
            camera_settings(self._camera, settings)[1] if self._camera else settings
        )

    def _refuse_clashes(self, names: list[str], wanted: Json, stored: Json, known: Json) -> None:
        clashes = [n for n in names if stored.get(n) not in (known.get(n), wanted.get(n))]
        if clashes:
            self._known = known | {name: stored.get(name) for name in clashes}
            raise OutputError(
                f"Not saved: something else has changed {', '.join(clashes)} in {self.path}. "
                "Save again to replace that."
            )

    def _write(self, settings: Settings, names: list[str], expected: Json) -> None:
        target = self.path.resolve()  # Writes through a symbolic link, not over it.
        with atomic_path(target) as partial:
            exists = target.exists()
            if exists and not os.access(target, os.W_OK):
                raise OutputError(f"cannot write {self.path}: it is read-only")
            text = target.read_bytes().decode("utf-8-sig") if exists else ""
            updated = _updated(text, settings, names, self._camera)
            # It may hold passwords, so it keeps its permissions from the first byte.
            partial.touch(target.stat().st_mode if exists else 0o666)
            partial.write_text(updated, "utf-8", newline="\r\n" if "\r\n" in text else "\n")
            if target.parent.samefile(self.path.parent) and self._read(partial) != expected:
                raise OutputError(f"cannot change {self.path} without harm to its other settings")


def camera_settings(name: str, settings: Settings) -> tuple[Address | str, Settings]:
    """The address and the settings of a stream, or of a camera that the settings list."""
    [plan] = plan_cameras([name], settings)
    if plan.settings is settings:
        return plan.source, settings
    # A listed camera is waited for without end, which suits only `watch`.
    return plan.source, plan.settings.changed(cameras=(), wait=settings.wait)


def _updated(text: str, settings: Settings, names: list[str], camera: str | None) -> str:
    """The text with the named settings replaced. Comments and the order of the rest stay."""
    if not text.strip():
        return settings_toml(settings)
    document = tomlkit.parse(text.replace("\r\n", "\n").removesuffix("\n") + "\n")
    fresh = tomlkit.parse(settings_toml(settings))
    table: Any = document
    if camera:
        table = next(each for each in table["cameras"] if each["name"] == camera)
        # A default is spelled out too, or the camera would take the shared value.
        defaults = {k: v for k, v in editable(settings).items() if k not in fresh and v is not None}
        fresh.update(defaults)
    for name in names:
        old, new = table.get(name), fresh.get(name)
        if isinstance(old, AoT) and isinstance(new, AoT):
            _update_tables(old, new)
        elif new is None or isinstance(new, AoT):
            table.pop(name, None)
            if new is not None:
                table[name] = new
        else:
            table[name] = new
    return tomlkit.dumps(document)


def _update_tables(old: AoT, new: AoT) -> None:
    tables: list[Any] = list(new)
    while len(old) > len(tables):
        del old[-1]
    for table, values in zip(old, tables, strict=False):
        table.update({key: value for key, value in values.items() if table.get(key) != value})
    old.extend(tables[len(old) :])
