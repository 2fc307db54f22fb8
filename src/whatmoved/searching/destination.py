"""The folder that an answer is written in. Only files that an earlier search wrote are replaced."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from whatmoved.atomic import write_error
from whatmoved.errors import OutputError
from whatmoved.results.files import open_text
from whatmoved.results.folder import is_result_folder

LIST = ".whatmoved-search"
"""Names the files of the answer."""


@contextmanager
def answering_in(output: Path) -> Iterator[Path]:
    """Yield an empty folder, whose files replace the last answer if the block ends well."""
    if is_result_folder(output) or any(map(is_result_folder, output.glob("*/"))):
        raise OutputError(f"{output} holds the results of a scan: choose another output folder")
    try:
        output.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished-", dir=output) as draft:
            yield Path(draft)
            _replace(Path(draft), output)
    except OSError as error:
        raise write_error(Path(error.filename2 or error.filename or output), error) from error


def _replace(draft: Path, output: Path) -> None:
    old, new = _listed(output), _files(draft)
    for name in sorted(new - old):
        if os.path.lexists(output / name):
            raise OutputError(f"{output / name} is not from a search: choose another output folder")
    _list(output, old | new)  # Whatever a kill leaves is then replaced next time.
    for name in old:  # All go first, so that two answers never mix.
        (output / name).unlink(missing_ok=True)
    for folder in {(output / name).parent for name in old} - {output}:
        with suppress(OSError):
            folder.rmdir()
    for name in sorted(new, key=lambda name: name.endswith(".html")):
        (output / name).parent.mkdir(exist_ok=True)
        (draft / name).replace(output / name)
    _list(output, new)


def _files(folder: Path) -> set[str]:
    """At most one folder deep."""
    paths = [*folder.glob("*"), *folder.glob("[!.]*/*")]
    return {path.relative_to(folder).as_posix() for path in paths if path.is_file()}


def _listed(output: Path) -> set[str]:
    with suppress(OSError, ValueError, TypeError):
        return set(json.loads((output / LIST).read_bytes())) & _files(output)
    return set()


def _list(output: Path, names: set[str]) -> None:
    with open_text(output / LIST) as file:
        json.dump(sorted(names), file)
