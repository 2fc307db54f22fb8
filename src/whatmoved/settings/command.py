"""Settings spelled as the command line that has the same effect."""

import os
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

from whatmoved.geometry import Line, Zone
from whatmoved.settings.activity import ActivitySettings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.flat import Settings
from whatmoved.settings.inputs import SHAPE_SETTINGS
from whatmoved.settings.labels import LabelSettings
from whatmoved.settings.scanning import BatchSettings, OutputSettings, ReadingSettings

_SECTIONS = (
    DetectionSettings,
    ActivitySettings,
    LabelSettings,
    ReadingSettings,
    OutputSettings,
    BatchSettings,
)
_FLAGS = {"lines": "line", "zones": "zone", "labels": "labels-model"}


def command_line(
    inputs: Sequence[str | os.PathLike[str]],
    settings: Settings | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    stored: Settings | None = None,
    command: str = "scan",
) -> str:
    """A `whatmoved scan` command, quoted for this system's shell.

    Args:
        settings: Spelled out as options, where they differ from `stored` or else the defaults.
        config: A settings file to name.
        stored: What that file holds.
    """
    paths = [os.fspath(path) for path in inputs]
    words = ["whatmoved", command, *(f"./{path}" if path[:1] == "-" else path for path in paths)]
    if config is not None:
        words += ["--config", os.fspath(config)]
    if settings is not None:
        words += options_for(settings, stored)
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def options_for(settings: Settings, stored: Settings | None = None) -> Iterator[str]:
    """The words of the `scan` options that turn `stored`, or the defaults, into these settings."""
    for name in (name for section in _SECTIONS for name in section.model_fields):
        value, flag = getattr(settings, name), _FLAGS.get(name, name).replace("_", "-")
        if _texts(settings, name) == _texts(stored or Settings(), name):
            continue
        if isinstance(value, bool):
            yield ("--" if value else "--no-") + name.replace("_", "-")
            continue
        for text in _texts(settings, name) or ["none"]:
            yield from (f"--{flag}", text)


def _texts(settings: Settings, name: str) -> list[str]:
    value = getattr(settings, name)
    texts = [spell(item) for item in (value if isinstance(value, tuple) else (value,))]
    for table in settings.inputs if name in SHAPE_SETTINGS else ():
        texts += [f"{spell(shape)}@{table.match}" for shape in getattr(table, name)]
    return texts


def spell(value: Any) -> str:
    """A value as an option takes it."""
    match value:
        case None:
            return "auto"
        case Line():
            return f"{value.name}={spell((value.start, value.end))}"
        case Zone():
            return f"{value.name}={spell(value.points)}"
        case tuple() | list():
            return ",".join(map(spell, value))
        case float():
            return repr(value).removesuffix(".0")
    return str(value)
