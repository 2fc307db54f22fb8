"""`label`: naming the tracks of stored results from their crops."""

import logging
from collections.abc import Callable, Iterator
from os import PathLike
from pathlib import Path

from whatmoved.errors import InputError, OutputError, SettingsError
from whatmoved.labels.crops import View, name_tracks
from whatmoved.labels.model import load_model
from whatmoved.pipeline.relabelling import write_labels
from whatmoved.records.archive import Results
from whatmoved.records.result import Failure, ScanResult
from whatmoved.results.files import decode_image
from whatmoved.results.folder import input_of
from whatmoved.results.layout import STORE
from whatmoved.results.loading import load_scan
from whatmoved.results.store import Store, open_store
from whatmoved.searching.run import Paths, find_folders
from whatmoved.settings.labels import Label, LabelSettings, Model

Progress = Callable[[float, float, str], None]

_TRACKS_AT_ONCE = 16


def label(
    results: Paths | ScanResult, labels: bool | str | PathLike[str] | Model = True
) -> Results:
    """Give stored results their labels, without the videos. Crowds are not parted.

    Args:
        results: As `search` takes them.
        labels: True for the default model, a detector's hub name or folder, or a function.

    Raises:
        InputError: None of the results could be labelled. If only some, see `failures`.
    """
    done = label_folders(results, LabelSettings.checked(labels=labels))
    for failure in done.failures:
        logging.getLogger("whatmoved").warning("%s", failure.message)
    return done


def label_folders(
    named: Paths | ScanResult, settings: LabelSettings, progress: Progress | None = None
) -> Results:
    folders, failures = find_folders(named)
    if (model := load_model(settings)) is None:
        raise SettingsError("labels: give true, a model's name or folder, or a function")
    done, errors = Results(), []
    for number, folder in enumerate(folders):
        labels: dict[int, Label] = {}
        try:
            for share, some in _name(folder, model):
                labels |= some
                if progress:
                    progress(number + share, len(folders), folder.name)
            write_labels(folder, labels)
            done.append(load_scan(folder))
        except (InputError, OutputError) as error:
            errors.append(error)
            failures.append(Failure(str(input_of(folder)), str(error)))
    if not done:
        raise errors[0]
    done.failures = failures
    return done


def _name(folder: Path, model: Model) -> Iterator[tuple[float, dict[int, Label]]]:
    """The labels of a few tracks at a time, with the share that is done."""
    if not (folder / STORE).exists():
        raise InputError(f"{folder} holds no pictures of its tracks: scan again with --labels")
    with open_store(folder / STORE) as store:
        tracks = [*store.labels()]
        for first in range(0, len(tracks), _TRACKS_AT_ONCE):
            some = tracks[first : first + _TRACKS_AT_ONCE]
            names = name_tracks(model, [_views(store, track) for track in some])
            yield (first + len(some)) / len(tracks), dict(zip(some, names, strict=True))


def _views(store: Store, track: int) -> list[View]:
    return [(decode_image(crop.jpeg), crop.box) for crop in store.crops(track)]
