"""Shapes that belong to some inputs and not to others."""

import os
import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import Any

from pydantic import field_validator

from whatmoved.settings.base import Section
from whatmoved.settings.shapes import Areas, Lines, Zones

SHAPE_SETTINGS = ("lines", "zones", "ignore")
_OWNED = re.compile(r"((?:.*?=)?(?:\s*circle\s*:)?[-+\d.,\se]+)@(.+)", re.DOTALL)


class InputShapes(Section):
    """One `[[inputs]]` table: shapes for the inputs that `match`, beside those that all share."""

    match: str
    lines: Lines = ()
    zones: Zones = ()
    ignore: Areas = ()
    ignore_names: tuple[str, ...] = ()

    @field_validator("match")
    @classmethod
    def _names_something(cls, match: str) -> str:
        if not match.strip("./\\ "):
            raise ValueError("should name a file or a folder, as in 'porch' or 'gate-*.mp4'")
        return match

    @field_validator("lines", "zones")
    @classmethod
    def _names_differ(cls, shapes: Any) -> Any:
        for name, uses in Counter(shape.name for shape in shapes).most_common(1):
            if uses > 1:
                raise ValueError(f"the name {name!r} is used {uses} times")
        return shapes


class InputSettings(Section):
    """What differs between recordings.

    Attributes:
        inputs: Lines, zones and ignored areas for the recordings that match a pattern.
    """

    inputs: tuple[InputShapes, ...] = ()

    @field_validator("inputs")
    @classmethod
    def _patterns_differ(cls, tables: tuple[InputShapes, ...]) -> tuple[InputShapes, ...]:
        for match, uses in Counter(table.match for table in tables).most_common(1):
            if uses > 1:
                raise ValueError(f"{uses} tables match {match!r}: join them")
        return tables


def matches(pattern: str, path: str | os.PathLike[str]) -> bool:
    """Whether the pattern names the input or a folder that it is in. `*` and `?` are wildcards."""
    whole = os.path.abspath(path).replace("\\", "/")  # noqa: PTH100 - keeps links' names
    return bool(_expression(pattern).search(whole))


@cache
def _expression(pattern: str) -> re.Pattern[str]:
    names = [name for name in re.split(r"[/\\]", pattern) if name not in ("", ".")]
    text = re.sub(r"(\\\*)+", "[^/]*", re.escape("/".join(names))).replace(r"\?", "[^/]")
    return re.compile(f"(?:^|/){text}(?:/|$)", re.IGNORECASE if os.name == "nt" else 0)


def sort_by_input(values: Mapping[str, Any], earlier: tuple[InputShapes, ...]) -> dict[str, Any]:
    """Move shapes written as `gate=0,0,9,9@PATTERN` into `inputs`.

    A kind of shape that is given replaces all of that kind in the `earlier` tables.
    """
    given = [name for name in SHAPE_SETTINGS if name in values]
    replaced = {*given, *(["ignore_names"] if "ignore" in given else [])}
    tables = {each.match: {k: v for k, v in each if k not in replaced} for each in earlier}
    shared = dict(values)
    for name in given:
        items = [values[name]] if isinstance(values[name], str) else values[name]
        if isinstance(items, list | tuple) and all(isinstance(item, str) for item in items):
            shared[name] = [item for item in items if not _OWNED.fullmatch(item)]
            for shape, match in (m.groups() for m in map(_OWNED.fullmatch, items) if m):
                tables.setdefault(match, {"match": match}).setdefault(name, []).append(shape)
    return {"inputs": list(tables.values())} | shared if tables else shared
