"""The settings file, which is TOML."""

import re
import tomllib
import unicodedata
from os import PathLike
from pathlib import Path
from typing import Any

from whatmoved.atomic import atomic_path
from whatmoved.errors import SettingsError
from whatmoved.settings.flat import Settings
from whatmoved.settings.inputs import SHAPE_SETTINGS, sort_by_input
from whatmoved.settings.live import WITH_PASSWORDS, is_fingerprint

MAX_BYTES = 2**20
_PATHS = ("background", "output")
_LISTS = (*SHAPE_SETTINGS, "model", "only")
_BACKSLASHES = "put a path with backslashes in single quotes"


def read_settings(path: str | PathLike[str]) -> Settings:
    """Read a settings file. Paths in it count from the file's own folder."""
    return parse_settings(read_content(Path(path)), Path(path))


def read_content(path: Path) -> bytes:
    """A settings file's bytes, or enough of them to tell that there are too many."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"{path}: cannot read it: {error.strerror or error}") from None


def parse_settings(content: bytes, path: Path) -> Settings:
    """The settings that a file at `path` would give with this content."""
    try:
        if len(content) > MAX_BYTES:
            raise SettingsError("a settings file may hold 1 MiB at most")
        text = content.decode("utf-8-sig")
        values = tomllib.loads(text)
        cameras = values.get("cameras")
        for table in [values, *(cameras if isinstance(cameras, list) else ())]:
            _place_paths(table, path.parent)
        return Settings.checked(**values)
    except UnicodeDecodeError:
        cause = "it is not UTF-8 text: save it again as UTF-8"
    except RecursionError:
        cause = "its brackets are nested too deeply"
    except tomllib.TOMLDecodeError as error:
        cause = f"it is not valid TOML: {error}{_advice(str(error), text)}"
    except ValueError as error:
        cause = str(error)
    raise SettingsError(f"{path}: {cause}")


def _place_paths(table: Any, folder: Path) -> None:
    def place(name: str, text: Any) -> Any:
        if not isinstance(text, str):
            return text
        if re.search(r"[\0-\x1f]", text):
            raise SettingsError(f"{name}: {_BACKSLASHES}")
        return folder / Path(text).expanduser()

    if not isinstance(table, dict):
        return
    table.update({name: place(name, table[name]) for name in _PATHS if name in table})
    if trust := table.get("trust"):
        named = trust if isinstance(trust, list) else [trust]
        table["trust"] = [each if is_fingerprint(each) else place("trust", each) for each in named]


def _advice(message: str, text: str) -> str:
    """What the parser's message leaves unsaid. The line is not shown: it may hold a password."""
    if re.match("Unescaped|Invalid hex", message):
        return f"; {_BACKSLASHES}"
    if place := re.search(r"line (\d+), column (\d+)", message):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f"; found a {unicodedata.name(found, 'strange character').lower()}"
    return "; text and timecodes need quotes" if message.startswith("Invalid value") else ""


def gather_settings(base: Settings | str | PathLike[str] | None, /, **values: Any) -> Settings:
    """Settings from a model, a file or the defaults, with `values` laid over them."""
    values |= {name: () for name in _LISTS if _is_none(values.get(name))}
    if base is None:
        return Settings.checked(**sort_by_input(values, ()))
    settings = base if isinstance(base, Settings) else read_settings(base)
    return settings.changed(**sort_by_input(values, settings.inputs)) if values else settings


def _is_none(value: Any) -> bool:
    """Whether a repeatable option was given as `none`, which empties the file's list."""
    return isinstance(value, list) and list(map(str, value)) == ["none"]


def write_settings(settings: Settings, path: str | PathLike[str]) -> None:
    """Write a file that `read_settings` reads back."""
    with atomic_path(Path(path)) as partial:
        if settings.cameras or settings.mqtt or settings.webhook:
            partial.touch(mode=0o600)  # Their addresses may hold passwords.
        partial.write_text(settings_toml(settings), encoding="utf-8")


def settings_toml(settings: Settings) -> str:
    """The settings that differ from the defaults, as the text of a settings file."""
    import tomlkit  # Scans only read settings, and should not wait for this.

    return tomlkit.dumps(settings_values(settings))


def settings_values(settings: Settings) -> dict[str, Any]:
    """The settings that differ from the defaults, as TOML values."""
    return dict(plain(settings.model_dump(exclude_defaults=True, context=WITH_PASSWORDS)))


def plain(value: Any) -> Any:
    """A value as TOML holds it."""
    match value:
        case float() if repr(value).endswith(".0"):
            return int(value)
        case Path():
            return value.expanduser().absolute().as_posix()
        case tuple() | list():
            return [plain(each) for each in value]
        case dict():
            return {name: plain(each) for name, each in value.items() if each is not None}
    return value
