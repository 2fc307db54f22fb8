"""Finding the recordings among the files and folders that a user names."""

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.pipeline.timing import OutsideSpanError, describe_span, in_seconds
from whatmoved.results.folder import is_result_folder
from whatmoved.settings import Settings
from whatmoved.video import Recording, open_source
from whatmoved.video.read import names
from whatmoved.video.read.images import ImageFolder
from whatmoved.video.read.joined import JoinedRecording
from whatmoved.video.read.tiff import is_stack

log = logging.getLogger("whatmoved")

IMAGES_A_VIDEO = 10
"""Beside videos, images are snapshots unless they outnumber the videos by more than this."""


@dataclass(frozen=True)
class Input:
    """One recording.

    Attributes:
        path: The file or folder after which it is named.
        parts: Its consecutive files or its images, if it is not simply `path`.
        problem: Why it cannot be scanned, if that is known already.
    """

    path: Path
    parts: tuple[Path, ...] = ()
    problem: str | None = None

    def open(self, *, fps: float | None = None) -> Recording:
        if self.problem is not None:
            raise InputError(self.problem)
        if not self.parts:
            return open_source(self.path, fps=fps)
        if all(map(_is_image, self.parts)) and not is_stack(self.parts[0]):
            return ImageFolder(self.path, fps=fps, files=self.parts)
        return JoinedRecording(self.path, self.parts, lambda path: open_source(path, fps=fps))

    def files(self) -> list[Path]:
        """Every file that is read."""
        paths = self.parts or (self.path,)
        return [
            file
            for path in paths
            for file in (names.image_sequence(path)[0] if path.is_dir() else [path])
        ]


def find_inputs(named: Iterable[str | os.PathLike[str]], *, join: bool = False) -> list[Input]:
    """Search folders recursively, in natural order. A file reached twice counts once.

    Images of one folder that are named one by one, as by `frames/*.png`, make one sequence.

    Args:
        join: The videos of each folder are one recording, and so are all the files named.
    """
    seen: set[str] = set()
    found: list[Input] = []
    paths = [Path(each) for each in named]
    stacks = names.tiff_stacks(paths)
    for kind, group in groupby(paths, lambda path: "file" if path in stacks else _kind(path)):
        if kind == "folder":
            for folder in group:
                if _is_new(folder, seen):
                    found += _search_named(folder, seen, join)
            continue
        files = _in_order([path for path in group if _is_new(path, seen)], join or kind != "file")
        if len(files) > 1 and kind != "file":
            found.append(Input(files[0].parent, tuple(files)))
        elif len(files) > 1 and join:
            found.append(Input(files[0], tuple(files)))
        else:
            found += map(Input, files)
    return found


def within_span(inputs: list[Input], settings: Settings) -> list[Input]:
    """Leave out the recordings that lie wholly outside a span of clock times."""
    if len(inputs) < 2 or not settings.spans_clock_times:
        return inputs
    kept = [each for each in inputs if not _is_outside(each, settings)]
    span = describe_span(settings)
    if not kept:
        raise InputError(f"none of the {len(inputs)} inputs has frames {span}")
    if skipped := len(inputs) - len(kept):
        log.info("skipping %d of %d: no frames %s", skipped, len(inputs), span)
    return kept


def _is_outside(input: Input, settings: Settings) -> bool:
    try:
        with input.open(fps=settings.fps) as source:
            in_seconds(source, settings)
    except InputError as error:  # The scan reports any other.
        return isinstance(error, OutsideSpanError)
    return False


def _kind(path: Path) -> str | Path:
    if os.path.isdir(path):  # noqa: PTH112 - never raises
        return "folder"
    return path.parent if _is_image(path) else "file"


def _is_image(path: Path) -> bool:
    return names.ending(path.name) in names.IMAGE_ENDINGS


def _is_new(path: Path, seen: set[str]) -> bool:
    count = len(seen)
    seen.add(os.path.normcase(os.path.realpath(path)))
    return len(seen) > count


def _in_order(files: list[Path], order_matters: bool) -> list[Path]:
    """The order given, unless that is a shell's, which puts `part10` before `part2`."""
    texts = [str(file) for file in files]
    collated = ["".join(filter(str.isalnum, text.casefold())) for text in texts]
    if order_matters and (texts == sorted(texts) or collated == sorted(collated)):
        return sorted(files, key=lambda file: names.natural_key(str(file)))
    return files


def _search_named(folder: Path, seen: set[str], join: bool) -> list[Input]:
    found = list(_search(folder, seen, join))
    if found or any(_search(folder, set(), join)):  # All may have been named before.
        return found
    if names.image_sequence(folder)[0]:
        return [Input(folder)]
    return [Input(folder, problem=f"{folder}: holds no videos or image sequences")]


def _search(folder: Path, seen: set[str], join: bool) -> Iterator[Input]:
    try:
        entries = names.entries(folder)
        frames = names.image_sequence(folder)[0]
    except InputError as error:
        yield Input(folder, problem=str(error))
        return
    folders = [folder / entry.name for entry in entries if entry.is_dir()]
    files = {folder / entry.name: entry for entry in entries}
    stacks = names.tiff_stacks(list(files))
    videos = [file for file, entry in files.items() if file in stacks or names.is_video(entry)]
    numbered = sum(bool(names.NUMBER.search(frame.stem)) for frame in frames)
    if numbered > max(1, IMAGES_A_VIDEO * len(videos)):
        yield Input(folder)
    videos = [video for video in videos if _is_new(video, seen)]
    if join and len(videos) > 1:
        yield Input(folder, tuple(videos))
    else:
        yield from map(Input, videos)
    for inner in folders:
        if (
            inner.name not in names.SYSTEM_FOLDERS
            and not is_result_folder(inner)
            and _is_new(inner, seen)
        ):
            yield from _search(inner, seen, join)
