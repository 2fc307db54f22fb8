"""`scan`: one input, one call, one result."""

from os import PathLike
from typing import Unpack

from whatmoved.errors import SettingsError
from whatmoved.pipeline.background import split_background
from whatmoved.pipeline.job import Cancel, Progress, scan_path
from whatmoved.records.result import ScanResult
from whatmoved.render.overview import write_overview
from whatmoved.render.report.page import write_report
from whatmoved.results.batch import Member
from whatmoved.results.folder import result_folders
from whatmoved.results.layout import REPORT
from whatmoved.settings import Settings
from whatmoved.settings.keywords import ScanKeywords
from whatmoved.settings.scanning import BatchSettings

_ALSO_FOR_ONE = {"jobs", "piece_length"}


def scan(
    source: str | PathLike[str],
    config: Settings | str | PathLike[str] | None = None,
    *,
    progress: Progress | None = None,
    cancel: Cancel | None = None,
    **options: Unpack[ScanKeywords],
) -> ScanResult:
    """Find the events, tracks and counts in a video file or a folder of images.

    A long video is scanned in pieces, `jobs` at once, and resumes from those in `output`.

    Args:
        config: `Settings`, or the path of a settings file.
        progress: Called after each frame with the seconds scanned, and the total or None.
        cancel: Asked after each frame. True ends the scan, and its result is not `complete`.
        options: Any setting by name, such as `lines`, `sensitivity`, `start` or `output`. Nothing
            is written unless `output` or an output such as `video=True` is given.

    Raises:
        SettingsError: A setting is wrong, or does not fit this source.
        InputError: The source cannot be read.
        OutputError: A result cannot be written.

    Example:
        >>> result = scan("street.mp4", lines=[Line("gate", (384, 0), (384, 576))])
        >>> result.counts
        {'gate': {'forward': 14, 'backward': 18}}
    """
    if unused := sorted(options.keys() & BatchSettings.model_fields.keys() - _ALSO_FOR_ONE):
        raise SettingsError(f"{unused[0]!r} is for many inputs: use whatmoved.batch.scan_batch")
    settings, background = split_background(config, options)
    output = settings.output_folder
    folder = None if output is None else result_folders([source], output)[0]
    result = scan_path(
        source, settings, folder, progress=progress, cancel=cancel, background=background
    )
    if folder is not None and result.complete:
        write_overview(folder.parent, [Member(result.source, folder.name)], report=settings.report)
    elif result.folder is not None and settings.report:
        write_report([result], result.folder / REPORT)
    return result
