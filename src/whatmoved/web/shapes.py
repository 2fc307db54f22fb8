"""Lines, zones and ignored areas as the page has them: one list, in which each keeps an id."""

import re
import secrets
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from whatmoved.errors import SettingsError
from whatmoved.geometry import Line, Polygon, Zone, check_polygon_within, polygon
from whatmoved.records.picture import Size
from whatmoved.settings import Settings
from whatmoved.settings.base import quoted
from whatmoved.settings.inputs import InputShapes
from whatmoved.settings.shapes import split_directions

KINDS = {"ignore": "ignore", "zone": "zones", "line": "lines"}
"""Each kind of shape, and the setting that lists it."""

SETTINGS = (*KINDS.values(), "ignore_names", "inputs")


class Shape(NamedTuple):
    """`owner` is the pattern of an `[[inputs]]` table, or empty if all inputs share the shape."""

    id: str
    kind: str
    name: str
    points: Polygon
    owner: str = ""

    def check_within(self, size: Size) -> None:
        if self.kind == "line":
            Line(self.name, *self.points).check_within(size)
        else:
            check_polygon_within(self.points, size, self.name)


def shapes_of(settings: Settings, known: Sequence[Shape] = ()) -> list[Shape]:
    """The shapes in the file's order. One takes the id of a `known` shape that it resembles."""
    shapes = list(_listed(settings, ""))
    shapes += [shape for table in settings.inputs for shape in _listed(table, table.match)]
    free = {shape.id: shape for shape in known}
    for feature in ("points", "name"):
        ids = {(s.kind, s.owner, getattr(s, feature)): s.id for s in reversed(free.values())}
        for index, shape in enumerate(shapes):
            key = shape.kind, shape.owner, getattr(shape, feature)
            if not shape.id and (id := ids.pop(key, None)):
                shapes[index] = shape._replace(id=free.pop(id).id)
    return [shape._replace(id=shape.id or secrets.token_hex(4)) for shape in shapes]


def with_shapes(settings: Settings, shapes: Sequence[Shape]) -> Settings:
    """The settings with these shapes and no others."""
    owners = dict.fromkeys(shape.owner for shape in shapes if shape.owner)
    inputs = [{"match": owner} | _table(shapes, owner) for owner in owners]
    return settings.changed(**_table(shapes, ""), inputs=inputs)


def chosen(shapes: Sequence[Shape], kind: str, owner: str) -> list[Shape]:
    return [shape for shape in shapes if (shape.kind, shape.owner) == (kind, owner)]


def ignore_names(areas: Sequence[Shape]) -> list[str]:
    """Names that only number the areas are not kept."""
    names = [area.name for area in areas]
    return [] if all(re.fullmatch(r"ignore \d+", name) for name in names) else names


def named_directions(settings: Settings) -> dict[str, list[str]]:
    return {line: ways for line, *ways in map(split_directions, settings.directions)}


def from_page(rows: Any) -> list[Shape]:
    try:
        shapes = [Shape(**row) for row in rows]
        texts = [text for shape in shapes for text in (*shape[:3], shape.owner)]
        if not all(isinstance(text, str) for text in texts):
            raise TypeError
        shapes = [shape._replace(points=_checked_points(shape)) for shape in shapes]
    except TypeError, KeyError:
        raise SettingsError("a shape needs an id, a kind, a name and points") from None
    for text in texts:
        if re.search("[\0\ud800-\udfff]", text):
            raise SettingsError(f"a settings file cannot hold the name {quoted(text)}")
    if len({shape.id for shape in shapes}) < len(shapes):
        raise SettingsError("two shapes have the same id")
    return shapes


def to_page(shapes: Sequence[Shape]) -> list[dict[str, Any]]:
    return [shape._asdict() for shape in shapes]


def _checked_points(shape: Shape) -> Polygon:
    if KINDS[shape.kind] != "lines":
        return Zone(shape.name, polygon(shape.points)).points
    line = Line(shape.name, *shape.points)
    return line.start, line.end


def _listed(table: Settings | InputShapes, owner: str) -> Iterator[Shape]:
    names = dict(enumerate(table.ignore_names))
    for index, area in enumerate(table.ignore):
        yield Shape(
            "", "ignore", names.get(index, "").strip() or f"ignore {index + 1}", area, owner
        )
    for zone in table.zones:
        yield Shape("", "zone", zone.name, zone.points, owner)
    for line in table.lines:
        yield Shape("", "line", line.name, (line.start, line.end), owner)


def _table(shapes: Sequence[Shape], owner: str) -> dict[str, Any]:
    areas = chosen(shapes, "ignore", owner)
    return {
        "lines": [Line(each.name, *each.points) for each in chosen(shapes, "line", owner)],
        "zones": [Zone(each.name, each.points) for each in chosen(shapes, "zone", owner)],
        "ignore": [area.points for area in areas],
        "ignore_names": ignore_names(areas),
    }
