"""The steps of a morphological filter as users write them, checked without loading OpenCV."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from whatmoved.errors import SettingsError

MAX_SIDE = 255
"""The longest side of a structuring element or of a median's window, in pixels."""

_EXAMPLES = {
    "erode": "erode:3, erode:7x3, erode:5:ellipse or erode:010/111/010",
    "dilate": "dilate:3, dilate:7x3, dilate:5:ellipse or dilate:010/111/010",
    "open": "open:3, open:7x3, open:5:ellipse or open:010/111/010",
    "close": "close:3, close:7x3, close:5:ellipse or close:010/111/010",
    "median": "median:5, with an odd size",
    "fill": "fill, or fill:200 for holes of at most 200 pixels",
    "area": "area:20 to drop shapes of under 20 pixels",
}
_SHAPED = re.compile(r"([1-9]\d{0,8})(?:[x×]([1-9]\d{0,8}))?(?::(rect|ellipse|cross))?")
_DRAWN = re.compile(r"[01]+(/[01]+)*/?")
_NUMBER = re.compile(r"[1-9]\d{0,8}")


class Step(NamedTuple):
    """One step of a filter.

    Attributes:
        size: The element's width and height. `median`, `fill` and `area` use the first number.
        shape: `rect`, `ellipse`, `cross`, or the element's rows of 0 and 1, each ended by `/`.
    """

    name: str
    size: tuple[int, int] = (0, 0)
    shape: str = "rect"


def parse_step(text: str) -> Step:
    """Read a step such as `open:3`, or raise a `SettingsError` that shows how to write it."""
    name, _, argument = "".join(text.lower().split()).partition(":")
    if name not in _EXAMPLES:
        raise SettingsError(f"unknown step {text!r}: choose from {', '.join(_EXAMPLES)}")
    read = _counted if name in ("median", "fill", "area") else _with_element
    step = read(name, argument)
    if step is None:
        raise SettingsError(f"cannot read the step {text!r}: write {_EXAMPLES[name]}")
    if name not in ("fill", "area") and max(step.size) > MAX_SIDE:
        raise SettingsError(f"the step {name} is limited to {MAX_SIDE} pixels a side")
    return step


def _counted(name: str, argument: str) -> Step | None:
    if name == "fill" and not argument:
        return Step(name)
    if not _NUMBER.fullmatch(argument) or (name == "median" and int(argument) % 2 == 0):
        return None
    return Step(name, (int(argument), int(argument)))


def _with_element(name: str, argument: str) -> Step | None:
    if shaped := _SHAPED.fullmatch(argument):
        width, height, shape = shaped.groups()
        return Step(name, (int(width), int(height or width)), shape or "rect")
    rows = argument.rstrip("/").split("/")
    is_drawn = "/" in argument and "1" in argument and _DRAWN.fullmatch(argument)
    if not is_drawn or len(set(map(len, rows))) > 1:
        return None
    return Step(name, (len(rows[0]), len(rows)), argument)


def step_texts(steps: Any) -> tuple[str, ...]:
    """Checked steps as text, from `"open:3,close:7"` or a list of texts and (name, element)."""
    try:
        texts = [_as_text(step) for step in ([steps] if isinstance(steps, str) else steps)]
    except TypeError, ValueError:
        raise SettingsError(
            "a step is a text such as 'open:3', or a name and a 2-D array of 0 and 1"
        ) from None
    parts = [part.strip() for text in texts for part in text.split(",")]
    checked = tuple(part for part in parts if part.lower() not in ("", "none"))
    for text in checked:
        parse_step(text)
    return checked


def _as_text(step: Any) -> str:
    if isinstance(step, str):
        return step
    name, element = step
    rows = ("".join("1" if float(cell) else "0" for cell in row) + "/" for row in element)
    return f"{name}:{''.join(rows)}"


Steps = Annotated[tuple[str, ...], BeforeValidator(lambda steps: step_texts(steps) or ("none",))]
"""A settings field that holds a filter's steps. No steps at all are spelled `none`."""
