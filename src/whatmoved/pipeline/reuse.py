"""Starting from an earlier scan's store, when nothing has changed that decides what is detected."""

import hashlib
import logging
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.records.picture import Image
from whatmoved.records.result import ScanResult
from whatmoved.results.layout import STORE, TABLE_ENDINGS
from whatmoved.results.loading import load_scan
from whatmoved.results.manifest import find_damage, peek_summary
from whatmoved.results.origin import files_of, signature
from whatmoved.results.store import open_store
from whatmoved.settings import Settings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.scanning import ReadingSettings
from whatmoved.video import Recording

_UNCHANGED = (
    *(STORE, "mot.txt"),
    *(table + ending for table in ("objects", "set_aside") for ending in TABLE_ENDINGS),
)
"""The files that no line, zone, event rule or calibration has a say in."""


def basis_of(source: Recording, settings: Settings, background: Image | None) -> str:
    """A hash of all that decides what a scan stores."""
    files = [*files_of(source), *source.left_out]
    facts = (
        version(),
        settings.model_dump_json(
            include={*DetectionSettings.model_fields, *ReadingSettings.model_fields, "piece_length"}
        ),
        settings.label_stamp(),
        settings.fast and settings.shortest_sure,
        settings.background and stamp(settings.background.expanduser()),
        background is not None and hashlib.sha256(background.tobytes()).hexdigest(),
        [stamp(file) for file in files],
        signature(files),
    )
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def reusable(folder: Path, source: Recording, basis: str, settings: Settings) -> ScanResult | None:
    """The results in the folder, if they have this basis and all that the settings ask for."""
    if settings.video or not settings.resume or source.path.is_fifo():
        return None
    with suppress(InputError), open_store(folder / STORE) as store:
        if store.fact("basis") != basis or (settings.report and not store.files()):
            return None
        earlier = load_scan(folder, tables=False, partial=True)
        damaged = {name for name, _ in find_damage(folder, peek_summary(folder))}
        has_masks = earlier.settings.masks and "masks" not in damaged
        is_whole = earlier.complete and damaged.isdisjoint(_UNCHANGED) and store.is_sound()
        return earlier if is_whole and (has_masks or not settings.masks) else None
    return None


def take_over(earlier: ScanResult, result: ScanResult, draft: Path) -> None:
    """Give the new result and its folder what the earlier scan saw."""
    assert earlier.folder is not None
    logging.getLogger("whatmoved").info("%s: using the tracks of its last scan", result.source)
    for name in "frames", "start", "end", "set_aside", "unscanned", "left_out", "clock_changes":
        setattr(result, name, getattr(earlier, name))
    for name in _UNCHANGED:
        share_file(earlier.folder / name, draft / name)
    if result.settings.masks:
        shutil.copytree(earlier.folder / "masks", draft / "masks", copy_function=share_file)


def share_file(path: str | Path, copy: str | Path) -> None:
    """A hard link, or a copy where the drive has none."""
    try:
        os.link(path, copy)
    except OSError:
        shutil.copyfile(path, copy)


def stamp(file: Path) -> tuple[str, int, int]:
    try:
        status = file.stat()
    except OSError:
        return "", 0, 0
    return file.name, status.st_size, status.st_mtime_ns


@cache
def version() -> str:
    from importlib import metadata

    try:
        return metadata.version("whatmoved")
    except metadata.PackageNotFoundError:
        return ""
