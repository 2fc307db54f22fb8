"""Putting changed settings into a file's text, each in the form in which the user wrote it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from whatmoved.geometry import Polygon, polygon
from whatmoved.settings import Settings
from whatmoved.settings.command import spell
from whatmoved.settings.file import plain, settings_values
from whatmoved.settings.model import parameter_values
from whatmoved.settings.toml_text import Address, TomlText
from whatmoved.web.shapes import KINDS, SETTINGS, Shape, chosen, ignore_names


class Version(NamedTuple):
    """The settings at one time, and their shapes with ids."""

    settings: Settings
    shapes: list[Shape]

    @property
    def values(self) -> dict[str, Any]:
        """All but the shapes, where they differ from the defaults."""
        values = settings_values(self.settings)
        return {name: value for name, value in values.items() if name not in SETTINGS}

    def differences(self, other: Version) -> list[str]:
        """The names of the `values` that differ."""
        ours, theirs = self.values, other.values
        return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]

    def equals(self, other: Version) -> bool:
        return not self.differences(other) and _drawn(self.shapes) == _drawn(other.shapes)


def rewritten(text: str, old: Version, new: Version, camera: str | None) -> str:
    """The text that holds `old`, changed to hold `new`: for one camera alone, if it is named."""
    document = TomlText(text)
    table = _find(document, "cameras", "name", camera) if camera else ()
    for name in new.differences(old):
        _set_value(document, table, name, new)
    for owner in dict.fromkeys(shape.owner for shape in (*old.shapes, *new.shapes)):
        for kind in KINDS:
            before, after = (chosen(each.shapes, kind, owner) for each in (old, new))
            if set(before) != set(after):
                place = _find(document, "inputs", "match", owner) if owner else table
                _set_shapes(document, place, kind, before, after)
        if owner and not any(shape.owner == owner for shape in new.shapes):
            document.delete(_find(document, "inputs", "match", owner))
    return document.text


def _drawn(shapes: Sequence[Shape]) -> list[tuple[Any, ...]]:
    """What the shapes are, whatever their order, their ids and the numbers of unnamed areas."""
    return sorted(
        (s.kind, s.owner, s.points, ignore_names([s]) if s.kind == "ignore" else [s.name])
        for s in shapes
    )


def _find(document: TomlText, array: str, key: str, value: str) -> Address:
    """The address of the table with this value, which is made if there is none."""
    values = [table[key] for table in document.get((array,)) or ()]
    if value not in values:
        document.append((array,), {key: value})
    return array, [*values, value].index(value)


def _set_value(document: TomlText, table: Address, name: str, new: Version) -> None:
    address, values = (*table, name), new.values
    value = values[name] if name in values else plain(getattr(new.settings, name))
    if name == "model" and value and isinstance(document.get(address), dict):
        value = plain(parameter_values(value))
    if value not in (None, []):
        document.set(address, value)
    elif table and document.get((name,)) is not None:  # The camera would take the shared value.
        document.set(address, "auto" if value is None else value)
    else:
        document.delete(address)


def _set_shapes(
    document: TomlText, table: Address, kind: str, before: list[Shape], after: list[Shape]
) -> None:
    address = (*table, KINDS[kind])
    written, wanted = document.get(address), {shape.id: shape for shape in after}
    kept = [wanted.pop(shape.id) for shape in before if shape.id in wanted]
    after = [*kept, *wanted.values()]
    if _is_lone(written, kind) and len(kept) == len(after) == 1:
        document.set(address, _like(written, after[0]))
    elif written is None or _is_lone(written, kind):
        document.set(address, [_like(written, shape) for shape in after])
    elif isinstance(written, dict):
        _set_by_name(document, address, before, after)
    else:
        _set_in_order(document, address, before, after)
    if table[:1] == ("cameras",) and document.get(address) is None and document.get(address[2:]):
        document.set(address, [])
    if kind == "ignore":
        places = [table, ()] if table[:1] == ("cameras",) else [table]
        if ignore_names(after) or any(document.get((*at, "ignore_names")) for at in places):
            document.set((*table, "ignore_names"), ignore_names(after))


def _set_in_order(
    document: TomlText, address: Address, before: list[Shape], after: list[Shape]
) -> None:
    written, wanted = document.get(address), {shape.id: shape for shape in after}
    for index, (form, old) in enumerate(zip(written, before, strict=True)):
        # A shape without a name is called after its place in the list, which may change.
        is_numbered = isinstance(form, str) and "=" not in form and old.kind != "ignore"
        if (new := wanted.pop(old.id, None)) and (new != old or is_numbered):
            document.set((*address, index), _like(form, new))
    for new in wanted.values():
        document.append(address, _like(written[-1] if written else None, new))
    ids = {shape.id for shape in after}
    for index in reversed(range(len(before))):
        if before[index].id not in ids:
            document.delete((*address, index))


def _set_by_name(
    document: TomlText, address: Address, before: list[Shape], after: list[Shape]
) -> None:
    written, wanted = document.get(address), {shape.id: shape for shape in after}
    keys = {old.id: key for key, old in zip(written, before, strict=True)}
    taken = {shape.name for shape in after}
    for old in before:  # Names may have been swapped, so those that change stand aside first.
        if old.name in taken and (old.id not in wanted or wanted[old.id].name != old.name):
            document.rename((*address, keys[old.id]), old.id)
            keys[old.id] = old.id
    for new in after:
        if keys.get(new.id, new.name) != new.name:
            document.rename((*address, keys[new.id]), new.name)
        if new not in before:
            form = document.get((*address, new.name)) or next(reversed(written.values()), [0] * 4)
            document.set((*address, new.name), _like(form, new, is_keyed=True))
    for old in before:
        if old.id not in wanted:
            document.delete((*address, keys[old.id]))


def _is_lone(written: Any, kind: str) -> bool:
    """Whether this is one shape, with no list around it."""
    if isinstance(written, list) and written and kind == "ignore":
        first = written[0]
        return isinstance(first, int | float) or (_is_flat(first) and len(first) == 2)
    name = written.get("name") if isinstance(written, dict) else written
    return isinstance(name, str)


def _like(form: Any, shape: Shape, *, is_keyed: bool = False) -> Any:
    """The shape as a TOML value of the same form as another. A key may give its name."""
    match form:
        case None if shape.kind == "ignore":
            return _points([0] * 4, shape.points)
        case None | dict():
            name = {"name": shape.name} if not is_keyed or "name" in (form or ()) else {}
            if shape.kind == "line":
                return name | dict(zip(("start", "end"), plain(shape.points), strict=True))
            return name | {"points": _points(form["points"] if form else [], shape.points)}
        case str():
            numbers = spell(
                _points(form.rpartition("=")[2].replace(",", " ").split(), shape.points)
            )
            return numbers if is_keyed or shape.kind == "ignore" else f"{shape.name}={numbers}"
        case [str(), points] if shape.kind != "ignore":
            return [shape.name, _like(points, shape, is_keyed=True)]
    return _points(form, shape.points)


def _points(form: list[Any], points: Polygon) -> Any:
    """Flat or in pairs as `form` is, and a rectangle by two corners if that was."""
    is_flat = _is_flat(form)
    if len(form) == (4 if is_flat else 2) and len(points) == 4:
        (x1, y1), (x2, y2) = corners = points[::2]
        points = corners if x1 != x2 and y1 != y2 and polygon(corners) == points else points
    return plain([value for point in points for value in point] if is_flat else points)


def _is_flat(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and not isinstance(value[0], list | dict)
