"""Finding inputs and their truth in the layouts that benchmarks come in."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from whatmoved.errors import InputError, SettingsError
from whatmoved.video.read.names import VIDEO_ENDINGS, entries

_TRUTH = r"(private|public)?[ _-]?(gt|(ground[ _-]?)?truth)"
_TRUTH_NAME = re.compile(_TRUTH)
_TRUTH_OF = re.compile(rf"(.+?)[ _.-]{_TRUTH}")
_INPUT_NAMES = ("input", "img1", "frames", "images")
_DEEPEST = 8
LAYOUTS = "input and groundtruth, img1 and gt/gt.txt, or NAME.mp4 and NAME_gt"


@dataclass(frozen=True, slots=True)
class Sequence:
    """A video or a folder of frames, and its truth.

    Attributes:
        input: None where only the truth is at hand, which is enough to score ready masks.
        truth: A folder of masks, a video of masks, or a MOTChallenge text file.
        folder: Where `temporalROI.txt` and `ROI.bmp` may lie.
    """

    name: str
    input: Path | None
    truth: Path | None
    folder: Path | None = None


def find_sequences(path: Path, truth: Path | None = None) -> list[Sequence]:
    """The sequences at or under `path`. An input without truth is returned as one too."""
    for each in filter(None, (path, truth)):
        if not each.exists():
            raise InputError(f"{each}: no such file or folder")
    own = path.resolve()
    if truth is not None:
        inner = _input_among(_children(path)) if path.is_dir() else None
        if inner is not None:
            return [Sequence(own.name, inner, _box_file(truth), path)]
        folder = own.parent if _stem(own) in _INPUT_NAMES else None
        return [Sequence(folder.name if folder else own.stem, path, _box_file(truth), folder)]
    if path.is_dir() and (found := list(_walk(path, "", _DEEPEST))):
        return found
    beside = _within(own.parent, "")
    return [each for each in beside if each.input == own] or [Sequence(own.stem, path, None)]


def _walk(folder: Path, name: str, depth: int) -> Iterator[Sequence]:
    found = _within(folder, name)
    yield from found
    if depth and not any(each.folder for each in found):
        used = {path for each in found for path in (each.input, each.truth)}
        for child in _children(folder):
            loops = child.is_symlink() and folder.resolve().is_relative_to(child.resolve())
            if child.is_dir() and child not in used and not loops:
                yield from _walk(child, f"{name}/{child.name}".lstrip("/"), depth - 1)


def _within(folder: Path, name: str) -> list[Sequence]:
    """The sequence that this folder is, or else those that lie in it as NAME and NAME_gt."""
    children = _children(folder)
    truths = [child for child in children if _TRUTH_NAME.fullmatch(_stem(child))]
    if truths:
        truth = min(truths, key=lambda path: _box_file(path).suffix.lower() == ".txt")
        source = _input_among([child for child in children if child not in truths])
        return [Sequence(name or folder.resolve().name, source, _box_file(truth), folder)]
    inputs = {_stem(child): child for child in children if child.suffix.lower() != ".txt"}
    pairs = [
        (inputs[match[1]], child)
        for child in children
        if (match := _TRUTH_OF.fullmatch(_stem(child))) and match[1] in inputs
    ]
    return [Sequence(f"{name}/{one.stem}".lstrip("/"), one, truth) for one, truth in pairs]


def _children(folder: Path) -> list[Path]:
    """The folders, videos and text files in a folder."""
    return [
        Path(entry.path)
        for entry in entries(folder)
        if entry.is_dir() or entry.name.lower().endswith((*VIDEO_ENDINGS, ".txt"))
    ]


def _input_among(paths: list[Path]) -> Path | None:
    paths = [path for path in paths if path.suffix.lower() != ".txt"]
    named = [path for path in paths if _stem(path) in _INPUT_NAMES]
    videos = [path for path in paths if path.is_file()]
    return named[0] if named else videos[0] if len(videos) == 1 else None


def _box_file(truth: Path) -> Path:
    return truth / "gt.txt" if (truth / "gt.txt").is_file() else truth


def _stem(path: Path) -> str:
    return (path.name if path.is_dir() else path.stem).lower()


def check_apart(output: Path, path: Path, truth: Path | None, *others: Path | None) -> None:
    """Refuse an output that would replace an input, or be taken for one of its frames or masks."""
    read = [each for found in find_sequences(path, truth) for each in (found.input, found.truth)]
    for each in filter(None, (*read, *others)):
        if each.resolve() in (output.resolve(), output.resolve().parent):
            raise SettingsError(f"{output} would be written over or into {each}: choose another")


def find_masks(root: Path, sequence: Sequence, *, alone: bool) -> Path:
    """Where a sequence's ready masks are: in a tree like the truth's, or for one, `root` itself."""
    if not root.exists():
        raise InputError(f"{root}: no such file or folder")
    names = dict.fromkeys([sequence.name, sequence.name.rpartition("/")[2]])
    places = [root / f"{name}{ending}" for name in names for ending in ("", *sorted(VIDEO_ENDINGS))]
    for place in [*places, root] if alone else places:
        if place.exists():
            return place / "masks" if (place / "masks").is_dir() else place
    raise InputError(f"there are no masks for {sequence.name}: expected the folder {places[0]}")
