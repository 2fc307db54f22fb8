"""Editing TOML in place, so that every other character stays.

tomlkit gathers interleaved arrays of tables, and gives a comment to the table before it. Here a
comment belongs to the line that it ends, or to the one right below it, and goes only with that.
"""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

Address = tuple[str | int, ...]
"""Keys and indices, from the top of the document down."""

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"|'''
    r"""'''.*?'{3,5}|'[^']*'|#[^\r\n]*|[][{},=\n]|[^][{},=#"'\s]+""",
    re.DOTALL,
)
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_REST_OF_LINE = re.compile(r"[ \t]*,?[ \t]*(?:#[^\r\n]*)?\r?\n")
_LOOSE_COMMENTS = re.compile(r"(?:[ \t]*#[^\n]*\n)+(?=[ \t]*\r?\n|\Z)")


@dataclass
class _Node:
    """A `table` with its heading, a `line` of key and value, or an `item` within brackets.

    Attributes:
        key: Where its key is written, which spells the address from index `depth` on.
        value: Where its value starts.
    """

    kind: Literal["table", "line", "item"]
    address: Address
    start: int
    key: tuple[int, int] = (0, 0)
    depth: int = 0
    value: int = 0
    end: int = 0


class TomlText:
    """Valid TOML, which stays valid through every change."""

    def __init__(self, text: str) -> None:
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._read(text if text.endswith("\n") or not text else text + self._newline)

    def get(self, address: Address) -> Any:
        """The value there, or None."""
        value: Any = self._values
        try:
            for step in address:
                value = value[step]
        except LookupError:
            return None
        return value

    def set(self, address: Address, new: Any) -> None:
        """Change as little as will give this value."""
        old, node = self.get(address), self._nodes.get(address)
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            for key in new:
                self.set((*address, key), new[key])
            for key in old.keys() - new.keys():
                self.delete((*address, key))
        elif isinstance(old, list) and isinstance(new, list) and node:
            self._set_items(address, old, new)
        elif node and node.kind != "table":
            self._splice(node.value, node.end, _spell(new))
        else:
            self.delete(address)
            self._add(address, new)

    def append(self, address: Address, value: Any) -> None:
        """Add to an array of either kind, which need not exist."""
        if (items := self.get(address)) is None:
            self._add(address, [value])
        elif address in self._nodes:
            self._insert(self._nodes[address], len(items), _spell(value))
        else:
            self._add_tables(address, "[[{}]]", [value], after=address)

    def delete(self, address: Address) -> None:
        """Remove a value with its own comments."""
        while nodes := self._under(address):
            # From the end, so that the indices of the others hold.
            tables = [node for node in nodes if node.kind == "table"]
            node = tables[-1] if tables else nodes[0]
            self._cut(node)
            if node.address == address and isinstance(address[-1], int):
                break

    def rename(self, address: Address, key: str) -> None:
        last = len(address) - 1
        for node in reversed(self._under(address)):
            if node.depth <= last:
                renamed = (*address[:last], key, *node.address[last + 1 :])
                self._splice(*node.key, _dotted(renamed[node.depth :]))

    def _set_items(self, address: Address, old: list[Any], new: list[Any]) -> None:
        shared = min(len(old), len(new))
        tail = next((n for n in range(shared) if old[-1 - n] != new[-1 - n]), shared)
        for index in range(shared - tail):
            self.set((*address, index), new[index])
        for _ in range(len(old) - shared):
            self.delete((*address, shared - tail))
        for index in range(shared - tail, len(new) - tail):
            self._insert(self._nodes[address], index, _spell(new[index]))

    def _add(self, address: Address, value: Any) -> None:
        parent = address[:-1]
        above = (self._nodes.get(parent[:n]) for n in range(len(parent), -1, -1))
        holder = next(filter(None, above))
        entry = f"{_dotted(address[len(holder.address) :])} = {_spell(value)}"
        if holder.kind != "table":
            self._insert(holder, len(self._items(holder)), entry)
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            self._add_tables(address, "[[{}]]", value, after=parent)
        elif holder.address != parent and self._under(parent)[0].kind == "table":
            self._add_tables(address, "[{}]", [value], after=parent)
        elif holder.end:
            at = self._below(holder.end)
            self._splice(at, at, f"{entry}\n")
        else:
            headings = (self._top(node) for node in self._nodes.values() if node.address)
            at = next(headings, len(self.text))
            self._splice(at, at, f"{entry}\n" + "\n" * (at < len(self.text)))

    def _add_tables(self, address: Address, form: str, tables: list[Any], after: Address) -> None:
        at = self._below(max(n.end for n in self._under(after))) if after else len(self.text)
        text = "".join(
            f"\n{form.format(_dotted(address))}\n"
            + "".join(f"{_dotted((key,))} = {_spell(value)}\n" for key, value in table.items())
            for table in tables
        )
        self._splice(at, at, text if at else text.lstrip())

    def _insert(self, holder: _Node, index: int, entry: str) -> None:
        """Put an entry within brackets, on a line of its own if its neighbour has one."""
        items = self._items(holder)
        if not items:
            self._splice(holder.value + 1, holder.value + 1, entry)
            return
        beside = items[min(index, len(items) - 1)]
        indent = self.text[self._line_start(beside.start) : beside.start]
        if not self._is_alone(beside):
            at, text = (beside.start, "{}, ") if index < len(items) else (beside.end, ", {}")
            self._splice(at, at, text.format(entry))
        elif index < len(items):
            self._splice(self._top(beside), self._top(beside), f"{indent}{entry},\n")
        else:
            end = self._line_end(beside.end)
            rest = self.text[beside.end : end]
            comma = "" if rest.lstrip().startswith(",") else ","
            self._splice(beside.end, end, f"{comma}{rest}{indent}{entry},\n")

    def _cut(self, node: _Node) -> None:
        if node.kind == "table":
            start, end = self._top(node), self._line_end(node.end)
            if not self.text[end : self._line_end(end)].strip():  # Leave one gap, and not two.
                before = self.text[:start].rstrip()
                start, end = (self._line_end(len(before)), end) if before else (0, end)
                end = end if before else len(self.text) - len(self.text[end:].lstrip())
        elif self._is_alone(node):
            # The comment that opens a file is its title.
            start, end = self._top(node) or self._line_start(node.start), self._line_end(node.end)
        elif comma := re.compile(r"(?:\s|#[^\n]*\n)*,[ \t]*").match(self.text, node.end):
            start, end = node.start, comma.end()
        else:
            start, end = len(self.text[: node.start].rstrip(" \t").removesuffix(",")), node.end
        self._splice(start, end, "")

    def _under(self, address: Address) -> list[_Node]:
        return [node for node in self._nodes.values() if node.address[: len(address)] == address]

    def _items(self, holder: _Node) -> list[_Node]:
        nodes = self._under(holder.address)[1:]
        return [node for node in nodes if node.depth == len(holder.address)]

    def _is_alone(self, node: _Node) -> bool:
        before = self.text[self._line_start(node.start) : node.start]
        rest = _REST_OF_LINE.match(self.text, node.end)
        has_comma_below = rest and self.text[rest.end() :].lstrip().startswith(",")
        return bool(rest) and not before.strip() and not has_comma_below

    def _line_start(self, at: int) -> int:
        return self.text.rfind("\n", 0, at) + 1

    def _line_end(self, at: int) -> int:
        return self.text.find("\n", at) + 1 or len(self.text)

    def _top(self, node: _Node) -> int:
        """Where the comments right above a node start."""
        at = self._line_start(node.start)
        while at and self.text[self._line_start(at - 1) : at].lstrip().startswith("#"):
            at = self._line_start(at - 1)
        return at

    def _below(self, at: int) -> int:
        """The end of a line, and of any comments under it that introduce nothing."""
        comments = _LOOSE_COMMENTS.match(self.text, self._line_end(at))
        return comments.end() if comments else self._line_end(at)

    def _splice(self, start: int, end: int, text: str) -> None:
        self._read(self.text[:start] + re.sub(r"\r?\n", self._newline, text) + self.text[end:])

    def _read(self, text: str) -> None:
        self.text, self._values = text, tomllib.loads(text)
        self._nodes = _Scanner(text).nodes


class _Scanner:
    """Finds where each value of valid TOML is written."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [token for token in _TOKEN.finditer(text) if token[0][0] != "#"][::-1]
        self._lengths: Counter[Address] = Counter()
        table = _Node("table", (), 0)
        self.nodes: dict[Address, _Node] = {(): table}
        while self._skip("\n"):
            if self._tokens[-1][0] == "[":
                table = self._heading()
            else:
                table.end = self._entry("line", table.address).end

    def _heading(self) -> _Node:
        start = self._tokens.pop().start()
        is_array = self._tokens[-1][0] == "["
        self._skip("[")
        key = self._until("]")
        address: Address = ()
        for name in _names(self._text[slice(*key)]):
            if address in self._lengths:
                address += (self._lengths[address] - 1,)
            address += (name,)
        if is_array:
            self._lengths[address] += 1
            address += (self._lengths[address] - 1,)
        self.nodes[address] = _Node("table", address, start, key, end=self._until("\n")[1])
        return self.nodes[address]

    def _entry(self, kind: Literal["line", "item"], holder: Address) -> _Node:
        key = self._until("=")
        self._tokens.pop()
        address = (*holder, *_names(self._text[slice(*key)]))
        return self._value(_Node(kind, address, key[0], key, len(holder)))

    def _value(self, node: _Node) -> _Node:
        self.nodes[node.address] = node
        node.value, opening = self._tokens[-1].start(), self._tokens[-1][0]
        if opening not in ("[", "{"):
            node.end = self._until(",", "]", "}", "\n")[1]
            return node
        self._tokens.pop()
        index = 0
        while self._skip(",", "\n") and self._tokens[-1][0] not in ("]", "}"):
            if opening == "{":
                self._entry("item", node.address)
            else:
                start, depth = self._tokens[-1].start(), len(node.address)
                self._value(_Node("item", (*node.address, index), start, depth=depth))
            index += 1
        node.end = self._tokens.pop().end()
        return node

    def _skip(self, *texts: str) -> bool:
        while self._tokens and self._tokens[-1][0] in texts:
            self._tokens.pop()
        return bool(self._tokens)

    def _until(self, *texts: str) -> tuple[int, int]:
        start = end = self._tokens[-1].start()
        while self._tokens[-1][0] not in texts:
            end = self._tokens.pop().end()
        return start, end


def _names(key: str) -> list[str]:
    if _BARE_KEY.fullmatch(key):
        return [key]
    names, table = [], tomllib.loads(f"{key} = 0")
    while table:
        [(name, table)] = table.items()
        names.append(name)
    return names


def _dotted(address: Address) -> str:
    names = (step for step in address if isinstance(step, str))
    return ".".join(name if _BARE_KEY.fullmatch(name) else _spell(name) for name in names)


def _spell(value: Any) -> str:
    import tomlkit

    if isinstance(value, list):
        return f"[{', '.join(map(_spell, value))}]"
    if isinstance(value, dict):
        pairs = (f"{_dotted((key,))} = {_spell(each)}" for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}"
    return str(tomlkit.item(value).as_string())
