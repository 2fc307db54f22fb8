"""Replacing a folder's results all at once.

A scan writes in `unfinished`. Publishing moves the old results into `.replacing`, renames that to
`.replaced`, moves the new results in, and deletes the old. The name shows how far it got, so every
step can be undone after an error or a kill, until the new summary is in place.
"""

import logging
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from whatmoved.atomic import write_error
from whatmoved.errors import OutputError
from whatmoved.results.batch import withdraw_overview
from whatmoved.results.folder import assign, belongs_to, is_result_folder
from whatmoved.results.layout import OWNER, RESULTS, SUMMARY, UNFINISHED
from whatmoved.results.locks import locked_folder, locked_output
from whatmoved.results.manifest import peek_summary
from whatmoved.results.summary import FORMAT

_LEAVING, _LEFT = ".replacing", ".replaced"


@contextmanager
def claiming(folder: Path, source: Path) -> Iterator[None]:
    """Hold `folder` for the results of `source`, or refuse."""
    with locked_folder(folder):
        try:
            settle(folder)
            if is_result_folder(folder) and not belongs_to(folder, source):
                raise OutputError(f"another scan took {folder} for another input: run this again")
            stored = peek_summary(folder).get("format")
            if isinstance(stored, int) and stored > FORMAT:
                raise OutputError(
                    f"{folder} holds results of format {stored}, from a newer whatmoved: "
                    "upgrade, or choose another output folder"
                )
            assign(folder, source)
            yield
        except OSError as error:
            if isinstance(error, PermissionError) and error.filename:
                raise write_error(Path(error.filename), error) from error
            raise OutputError(f"cannot write in {folder}: {error.strerror or error}") from error


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to write in. Earlier results stay as they are until `publish`."""
    draft = folder / UNFINISHED
    try:
        _remove(draft / SUMMARY)
        _remove(draft)
        draft.mkdir()
        yield draft
    except KeyboardInterrupt:
        logging.getLogger("whatmoved").info("What was found so far is in %s", draft)
        raise
    except Exception:
        with suppress(OSError):
            _remove(draft)
            if _names(folder) == {OWNER}:
                _remove(folder)
        raise


def publish(folder: Path) -> None:
    """Put the draft in the place of all earlier results, or change nothing. Users' files stay."""
    draft = folder / UNFINISHED
    new = _names(draft)
    old = _names(folder) & {*RESULTS, *new, *(peek_summary(folder).get("files") or ())}
    with locked_output(folder.parent):
        try:
            (folder / _LEAVING).mkdir()
            _move(_summary_last(old - {UNFINISHED, OWNER})[::-1], folder, folder / _LEAVING)
            withdraw_overview(folder)
            (folder / _LEAVING).rename(folder / _LEFT)
            _move(_summary_last(new), draft, folder)
        except OutputError as error:
            raise OutputError(f"{error}. The new results are kept in {draft}") from error
        finally:
            with suppress(OSError, OutputError):  # What cannot be undone now is undone later.
                _recover(folder)


def settle(folder: Path) -> None:
    """Wait for a publication under way, or undo one that was killed."""
    if any(os.path.lexists(folder / name) for name in (_LEAVING, _LEFT)):
        with locked_output(folder.absolute().parent):
            _recover(folder)


def _recover(folder: Path) -> None:
    """Delete the old results if the new ones are in place, and otherwise put them back."""
    leaving, left, draft = folder / _LEAVING, folder / _LEFT, folder / UNFINISHED
    if left.exists() and (folder / SUMMARY).exists():
        with suppress(OSError):
            draft.rmdir()
        _remove(left)
    elif left.exists():
        arrived = _names(folder) & {*RESULTS, *(peek_summary(draft).get("files") or ())}
        draft.mkdir(exist_ok=True)
        _move(arrived, folder, draft)
        left.rename(leaving)
    if leaving.exists():
        _move(_summary_last(_names(leaving)), leaving, folder)
        leaving.rmdir()


def _move(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        try:
            (source / name).replace(target / name)
        except OSError as error:
            raise write_error(_held_file(source / name), error) from error


def _held_file(path: Path) -> Path:
    """Windows will not rename a folder while a file in it is open, nor that file itself."""
    for file in path.rglob("*") if path.is_dir() else ():
        try:
            file.replace(file)
        except OSError:
            return file
    return path


def _summary_last(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (name == SUMMARY, name))


def _names(folder: Path) -> set[str]:
    return {entry.name for entry in folder.iterdir()}


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
