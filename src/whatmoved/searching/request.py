"""A search's keywords, and how they are laid over the settings of each scan."""

import shlex
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

from whatmoved.errors import SettingsError
from whatmoved.settings import Settings
from whatmoved.settings.activity import ActivitySettings
from whatmoved.settings.base import refuse_unknown
from whatmoved.settings.command import options_for
from whatmoved.settings.file import gather_settings
from whatmoved.settings.query import Query
from whatmoved.settings.scanning import OutputSettings
from whatmoved.settings.shapes import split_directions

DEFAULT_OUTPUT = Path("whatmoved-matches")

_KEPT = {*ActivitySettings.model_fields, "interval", "timezone"}
"""The settings that stay those of the scan unless they are given."""

_WRITTEN = OutputSettings.model_fields.keys() - {"interval", "masks"}
_OWN = {*_KEPT, *_WRITTEN, "start", "end", "started_at", "inputs"}


@dataclass(frozen=True)
class Request:
    """What a search was given.

    Attributes:
        settings: Those that were given are in its `model_fields_set`.
        words: The question as options, for whoever is handed the answer.
        events: Whether the answer needs them, besides its matches and totals.
    """

    settings: Settings
    query: Query
    words: str = ""
    events: bool = True

    @classmethod
    def of(cls, config: Settings | str | PathLike[str] | None = None, **keywords: Any) -> Self:
        """Of `config`, only what a search can change is used. Its outputs are a scan's."""
        if "color" in keywords:
            keywords["colour"] = keywords.pop("color")
        known = {*_OWN, *Query.model_fields}
        if fixed := sorted(keywords.keys() & Settings.model_fields.keys() - known):
            raise SettingsError(f"a search cannot use {fixed[0]!r}: that takes a new scan")
        refuse_unknown(keywords, sorted(known))
        asked = {name: keywords.pop(name) for name in Query.model_fields if name in keywords}
        base = gather_settings(config)
        filed = {name: getattr(base, name) for name in base.model_fields_set - _WRITTEN}
        settings = gather_settings(Settings.checked(**filed), **keywords)
        shown = settings.model_fields_set & (_OWN - _WRITTEN)
        words = [
            *options_for(Settings.checked(**{name: getattr(settings, name) for name in shown}))
        ]
        for name, value in asked.items():
            for item in value if isinstance(value, list | set) else [value] * (value is not None):
                words += f"--{name.replace('_', '-')}", str(item)
        return cls(settings, Query.checked(**asked), shlex.join(words))

    @property
    def has_shapes(self) -> bool:
        """Whether it brings lines or zones of its own, which replace all those of the scans."""
        given = self.settings
        return bool(given.lines or given.zones) or any(t.lines or t.zones for t in given.inputs)

    @property
    def output(self) -> Path | None:
        """Where the answer goes, or None if nothing is to be written."""
        folder = self.settings.output_folder
        return DEFAULT_OUTPUT if folder and self.settings.output is None else folder

    def laid_over(self, scanned: Settings, path: Path) -> Settings:
        """The settings under which a fresh scan of the input at `path` would give the answer."""
        given = self.settings.for_input(path)
        names = (given.model_fields_set & _KEPT) | _WRITTEN
        if self.has_shapes:
            names |= {"lines", "zones"}
        if names & {"metres_per_pixel", "ground"}:
            names |= {"metres_per_pixel", "ground"}
        values = {name: getattr(given, name) for name in names} | {"masks": False}
        if "directions" not in names:  # They hold only for a line that is where it was.
            lines = given.lines if "lines" in names else scanned.lines
            same = {line.name for line in scanned.lines if line in lines}
            values["directions"] = tuple(
                each for each in scanned.directions if split_directions(each)[0] in same
            )
        return scanned.model_copy(update=values)
