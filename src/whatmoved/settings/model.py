"""The papers' parameters as a setting. The models' docstrings say what each does."""

import math
from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator

from whatmoved.errors import SettingsError
from whatmoved.settings.base import refuse_unknown

_SINGLE = ("learning_rate", "threshold", "initial_variance", "min_variance")
_CLASSIC = (*_SINGLE, "components", "background_ratio", "initial_weight")
_PRUNING = (
    *_SINGLE,
    *("components", "background_ratio", "match_threshold", "max_variance", "prior"),
    *("shadows", "shadow_threshold"),
)
PARAMETERS: Mapping[str, tuple[str, ...]] = {
    "single": _SINGLE,
    "gmm": _CLASSIC,
    "adaptive": (*_PRUNING, "history"),
    "morph": _PRUNING,
    "contour": _CLASSIC,
}
"""The parameters that each published method takes."""


def parameter_values(texts: Iterable[str]) -> dict[str, float]:
    """Read texts such as `components=5`."""
    values = {}
    for text in texts:
        name, _, spelled = "".join(text.lower().split()).partition("=")
        name = name.replace("-", "_")
        refuse_unknown([name], sorted({*_CLASSIC, *PARAMETERS["adaptive"]}))
        try:
            values[name] = float({"true": "1", "false": "0"}.get(spelled, spelled))
        except ValueError:
            values[name] = math.nan
        if not math.isfinite(values[name]):
            raise SettingsError(f"{name} needs a number, as in {name}=1, not {spelled[:60]!r}")
    return values


def parameters_for(method: str, texts: Iterable[str]) -> dict[str, float]:
    """The values for one method, which must take them all."""
    values, known = parameter_values(texts), PARAMETERS.get(method)
    for name in values:
        if known is None:
            raise SettingsError(f"model: {name} is for the methods {', '.join(PARAMETERS)}")
        if name not in known:
            raise SettingsError(f"model: {method} has no {name}; it takes {', '.join(known)}")
    return values


def parameter_texts(given: Any) -> tuple[str, ...]:
    """A mapping, a text or several texts, as checked `name=value` texts."""
    if isinstance(given, Mapping):
        given = [f"{name}={value}" for name, value in given.items()]
    elif not isinstance(given, list | tuple):
        given = [given]
    texts = [part for text in given for part in str(text).split(",")]
    return tuple(f"{n}={v}".removesuffix(".0") for n, v in parameter_values(texts).items())


ModelParameters = Annotated[tuple[str, ...], BeforeValidator(parameter_texts)]
"""A settings field that takes a mapping or `name=value` texts, and holds such texts."""
