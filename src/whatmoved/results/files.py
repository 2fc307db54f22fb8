"""Writing text, tables and pictures, each under its final name only once it is whole."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import numpy as np

from whatmoved.atomic import atomic_path
from whatmoved.errors import InputError, OutputError
from whatmoved.records.picture import Image

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def open_text(path: Path, *, encoding: str = "utf-8") -> Iterator[TextIO]:
    """Yield a file to write to. Ctrl-C leaves a table's rows so far in `NAME.partial`."""
    # A file's name may hold bytes that are no text; they are spelled out.
    with (
        atomic_path(path, keep_on_interrupt=path.suffix in (".csv", ".jsonl")) as partial,
        partial.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        yield file


@contextmanager
def open_csv(
    path: Path, header: Sequence[str], *, names: Iterable[str] = (), flush: bool = False
) -> Iterator[Callable[[Iterable[object]], None]]:
    """Yield a function that writes one row, in which text never becomes a formula.

    Args:
        names: The users' names that may appear. Excel reads other than ASCII right only after a
            byte-order mark, which simpler readers trip on, so the file gets one only then.
        flush: Each row is written at once, for whoever follows the file as it grows.
    """
    encoding = "utf-8" if all(name.isascii() for name in names) else "utf-8-sig"
    with open_text(path, encoding=encoding) as file:
        table = csv.writer(file)

        def write(row: Iterable[object]) -> None:
            table.writerow(map(_as_text, row))
            if flush:
                file.flush()

        write(header)
        yield write


def encode_image(image: Image, suffix: str, *, quality: int = 82) -> bytes:
    """A picture as the bytes of a `.png` or `.jpg` file."""
    import cv2  # Searches use this module, and should not wait for OpenCV.

    options = [cv2.IMWRITE_JPEG_QUALITY, quality] if suffix == ".jpg" else []
    done, content = cv2.imencode(suffix, image, options)
    if not done:
        raise OutputError(f"a picture of shape {image.shape} cannot be stored as {suffix}")
    return content.tobytes()


def decode_image(content: bytes) -> Image:
    """The BGR picture in a file that `encode_image` made."""
    import cv2

    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR) if content else None
    if image is None:
        raise InputError("a picture among the results is damaged: scan its input again")
    return image


def write_image(path: Path, image: Image) -> None:
    with atomic_path(path) as partial:
        partial.write_bytes(encode_image(image, path.suffix))


def _as_text(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
