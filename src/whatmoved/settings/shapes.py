"""Lines, zones and areas as people type them."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any

from pydantic import BeforeValidator

from whatmoved.errors import SettingsError
from whatmoved.geometry import Line, Polygon, Zone, is_circle, polygon
from whatmoved.settings.base import quoted, refuse_unknown

MAX_SHAPES = 1000


def parse_lines(value: Any) -> tuple[Line, ...]:
    """Lines from `Line`s, tables of their fields, `"NAME=X1,Y1,X2,Y2"`, or numbers by name."""
    return tuple(_named(Line, item, number) for number, item in enumerate(_listed(value), 1))


def parse_zones(value: Any) -> tuple[Zone, ...]:
    """Zones, in the forms that `parse_lines` takes."""
    return tuple(_named(Zone, item, number) for number, item in enumerate(_listed(value), 1))


def parse_areas(value: Any) -> tuple[Polygon, ...]:
    """Polygons from `"X1,Y1,..."`, numbers or points; one alone needs no list around it."""
    items = _listed(value)
    if items and (_is_number(items[0]) or _is_point(items[0])):
        items = [items]
    return tuple(
        item.points if isinstance(item, Zone) else polygon(_numbers(item)) for item in items
    )


def parse_ground(value: Any) -> Any:
    """Ground points, each as numbers or as `"X,Y=EAST,NORTH"`."""
    if value is None:
        return None
    if len(items := _listed(value)) != 4:
        raise SettingsError(f"give four points, not {len(items)}")
    return [_numbers(item.replace("=", ",") if isinstance(item, str) else item) for item in items]


def parse_directions(value: Any) -> tuple[str, ...]:
    """Names from `"LINE=FORWARD,BACKWARD"`, or from two names by line, as such texts."""
    texts = []
    for item in _listed(value):
        match item:
            case (str(line), str(names)):
                item = f"{line}={names}"
            case (str(line), (str(forward), str(backward))):
                item = f"{line}={forward},{backward}"
        texts.append("{}={},{}".format(*split_directions(str(item))))
    return tuple(texts)


def split_directions(text: str) -> tuple[str, str, str]:
    """The line, and its names for forward and backward."""
    line, _, rest = text.rpartition("=")
    names = [name.strip() for name in rest.split(",")]
    if not (line.strip() and len(names) == len({name.casefold() for name in names} - {""}) == 2):
        raise SettingsError(f"{quoted(text)} needs a line and two names, as in road=north,south")
    return line.strip(), names[0], names[1]


Directions = Annotated[tuple[str, ...], BeforeValidator(parse_directions)]
Lines = Annotated[tuple[Line, ...], BeforeValidator(parse_lines)]
Zones = Annotated[tuple[Zone, ...], BeforeValidator(parse_zones)]
Areas = Annotated[tuple[Polygon, ...], BeforeValidator(parse_areas)]


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Mapping) and not isinstance(value.get("name"), str):
        items: list[Any] = list(value.items())
    elif isinstance(value, str | Mapping) or not hasattr(value, "__iter__"):
        items = [] if value is None else [value]
    else:
        items = list(value)
    if len(items) > MAX_SHAPES:
        raise SettingsError(f"{len(items):,} are given, and the limit is {MAX_SHAPES:,}")
    return items


def _named(kind: type[Any], item: Any, number: int) -> Any:
    word = kind.__name__.lower()
    match item:
        case kind():
            return item
        case Mapping():
            names = [field.name for field in fields(kind)]
            try:
                refuse_unknown(item, names)
            except SettingsError as error:
                advice = f"in a file, all other settings go above the first [[{word}s]]"
                raise SettingsError(f"{word} #{number}: {error} ({advice})") from None
            if missing := [name for name in names if name not in item]:
                raise SettingsError(f"{word} #{number} has no {missing[0]}")
            return kind(**item)
        case str():
            name, _, coordinates = item.rpartition("=")
            name = name.strip() or f"{word} {number}"
        case (str(name), Mapping() as table):
            return _named(kind, {"name": name, **table}, number)
        case (str(name), coordinates):
            pass
        case _:
            raise SettingsError(f"{word} #{number} needs a name and its points")
    points = _numbers(coordinates)
    if kind is Zone:
        return Zone(name, points)
    match points:
        case (x1, y1, x2, y2) | ((x1, y1), (x2, y2)):
            return Line(name, (x1, y1), (x2, y2))
    raise SettingsError(f"line {name!r} needs four numbers: NAME=X1,Y1,X2,Y2")


def _numbers(value: Any) -> Any:
    if not isinstance(value, str):
        return value.tolist() if hasattr(value, "tolist") else value
    if is_circle(value):
        return value
    try:
        return [float(word) for word in value.replace(",", " ").split()]
    except ValueError:
        raise SettingsError(
            f"{quoted(value)} is not a list of numbers such as 0,0,320,240"
        ) from None


def _is_number(value: Any) -> bool:
    return hasattr(value, "__float__") and not hasattr(value, "__len__")


def _is_point(value: Any) -> bool:
    return hasattr(value, "__len__") and len(value) == 2 and all(map(_is_number, value))
