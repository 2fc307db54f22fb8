"""Printing: results to standard output, messages to standard error, and names as plain text."""

import json
import logging
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TextIO
from unicodedata import combining, east_asian_width

from whatmoved.address import hide_passwords

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """Text with control characters spelled out, so that a name cannot steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def show(line: object = "") -> None:
    """Print one line of results."""
    _write(line, sys.stdout)


def say(message: object = "") -> None:
    """Print one line that is no result, on standard error."""
    _write(message, sys.stderr)


def complain(message: str) -> None:
    say(f"whatmoved: {hide_passwords(message)}")


def print_json(record: Any) -> None:
    """Print a record as one line, at once."""
    print(json.dumps(record), flush=True)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, left: Collection[int] = (0,)
) -> None:
    """Print aligned columns, never wrapped or cut; those numbered in `left` align left."""
    table = [[plain(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * width for width in widths])
    for row in table:
        cells = []
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            padding = " " * (width - _width(cell))
            cells.append(cell + padding if column in left else padding + cell)
        show("  ".join(cells).rstrip())


@contextmanager
def showing_log() -> Iterator[None]:
    """Show the library's notices and warnings on standard error."""
    log, handler = logging.getLogger("whatmoved"), _LogToStandardError()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


class _LogToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage())


def _write(line: object, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(plain(line).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if combining(c) else 2 if east_asian_width(c) in "WF" else 1 for c in text)
