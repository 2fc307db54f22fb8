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
from whatmoved.settings.scanning import BatchSettings, OutputSettings, ReadingSettings

_SECTIONS = (DetectionSettings, ActivitySettings, ReadingSettings, OutputSettings, BatchSettings)
_FLAGS = {"lines": "line", "zones": "zone"}


def command_line(
    inputs: Sequence[str | os.PathLike[str]],
    settings: Settings | None = None,
    *,
    config: str | os.PathLike[str] | None = None,
    command: str = "scan",
) -> str:
    """A `whatmoved scan` command, quoted for this system's shell.

    Args:
        settings: Spelled out as options, where they differ from the defaults.
        config: A settings file to name.
    """
    paths = [os.fspath(path) for path in inputs]
    words = ["whatmoved", command, *(f"./{path}" if path[:1] == "-" else path for path in paths)]
    if config is not None:
        words += ["--config", os.fspath(config)]
    if settings is not None:
        words += options_for(settings)
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def options_for(settings: Settings) -> Iterator[str]:
    """The words of `scan` options for the settings that differ from the defaults."""
    changed = settings.model_dump(exclude_defaults=True)
    for name in (name for section in _SECTIONS for name in section.model_fields if name in changed):
        value, flag = getattr(settings, name), _FLAGS.get(name, name).replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
            continue
        for item in value if isinstance(value, tuple) else (value,):
            yield from (f"--{flag}", _spell(item))


def _spell(value: Any) -> str:
    match value:
        case Line():
            return f"{value.name}={_spell((value.start, value.end))}"
        case Zone():
            return f"{value.name}={_spell(value.points)}"
        case tuple():
            return ",".join(map(_spell, value))
        case float():
            return repr(value).removesuffix(".0")
    return str(value)
