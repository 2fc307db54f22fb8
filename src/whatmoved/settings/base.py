"""What every group of settings shares."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from whatmoved.address import hide_passwords
from whatmoved.errors import SettingsError


class Section(BaseModel):
    """A frozen group of settings. A wrong name or value raises a `SettingsError` that names it."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="strings"
    )

    def __init__(self, /, **values: Any) -> None:
        refuse_unknown(values, type(self).model_fields)
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise SettingsError(hide_passwords(_explain(error.errors()[0]))) from None

    @classmethod
    def checked(cls, /, **values: Any) -> Self:
        """Build the settings from values of any spelling that people use, such as "1:30"."""
        return cls(**values)

    def changed(self, /, **values: Any) -> Self:
        """A copy with some settings replaced."""
        kept = {name: getattr(self, name) for name in self.model_fields_set}
        return self.checked(**kept | values)

    def part[Part: Section](self, section: type[Part]) -> Part:
        """The settings of one group alone."""
        return section.checked(**{name: getattr(self, name) for name in section.model_fields})


def refuse_unknown(names: Collection[str], known: Collection[str]) -> None:
    """Raise a `SettingsError` for the first name that is not known, with the nearest that is."""
    for name in names:
        if name not in known:
            nearest = get_close_matches(name.lower().replace("-", "_"), known, n=1)
            advice = f"did you mean {nearest[0]!r}?" if nearest else f"use {', '.join(known)}"
            raise SettingsError(f"unknown setting {quoted(name)}: {advice}")


def quoted(value: object) -> str:
    """A wrong value as a message may show it: short, and not at all if it may hold a password."""
    text = repr(value)
    if "://" in text or "@" in text:
        return "(an address)"
    return text if len(text) <= 60 else text[:57] + "..."


def _explain(problem: Mapping[str, Any]) -> str:
    place = " ".join(f"#{step + 1}" if isinstance(step, int) else step for step in problem["loc"])
    if problem["type"] == "value_error":
        cause = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        cause = "is missing"
    else:
        cause = f"{problem['msg'].removeprefix('Input ')}, not {quoted(problem['input'])}"
    return f"{place}: {cause}" if place else cause
