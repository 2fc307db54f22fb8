"""A folder or a video of masks, paired with the input's frames."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.evaluation.labels import Labels, as_labels, read_labels
from whatmoved.video.read.names import NUMBER, image_sequence
from whatmoved.video.source import Recording


@dataclass(frozen=True, slots=True)
class Numbering:
    """How the numbers in masks' names stand for frames.

    Attributes:
        frames: The input's images, if it has any.
        first: The number of the first frame, if the user has stated it.
    """

    frames: list[Path] | None = None
    first: int | None = None

    def indices(self, masks: list[Path]) -> list[int]:
        """The index of each mask's frame."""
        by_name = {frame.stem: index for index, frame in enumerate(self.frames or ())}
        if self.first is None and all(mask.stem in by_name for mask in masks):
            return [by_name[mask.stem] for mask in masks]
        numbers = file_numbers(masks)
        if self.first is None and self.frames:
            return _by_number(masks, numbers, self.frames)
        first = min(1, *numbers) if self.first is None else self.first
        if min(numbers) < first:
            raise InputError(f"{masks[0]} comes before the first frame, which is number {first}")
        return [number - first for number in numbers]


def _by_number(masks: list[Path], numbers: list[int], frames: list[Path]) -> list[int]:
    index_of = {number: index for index, number in enumerate(file_numbers(frames))}
    shift = 0
    if min(numbers) == 0 and min(index_of) == 1:
        shift = 1
    elif min(index_of) == 0 and min(numbers) > 0 and max(numbers) == max(index_of) + 1:
        shift = -1
    for mask, number in zip(masks, numbers, strict=True):
        if number + shift not in index_of:
            raise InputError(
                f"{mask} has no frame: the {len(frames)} frames run from {frames[0].name} to "
                f"{frames[-1].name}, and the {len(masks)} masks from {masks[0].name} to "
                f"{masks[-1].name}"
            )
    return [index_of[number + shift] for number in numbers]


def file_numbers(files: list[Path]) -> list[int]:
    """Each file's number: the last one in its name that tells the files apart."""
    found = [[int(number) for number in NUMBER.findall(file.stem)] for file in files]
    for column in zip(*map(reversed, found), strict=False):
        if len(set(column)) == len(files):
            return list(column)
    seen: dict[int, Path] = {}
    for file, numbers in zip(files, found, strict=True):
        if not numbers:
            raise InputError(f"{file} has no frame number in its name")
        if (twin := seen.setdefault(numbers[-1], file)) != file:
            break
    raise InputError(f"{twin} and {file.name} have the same frame number")


class MaskFolder:
    """Masks for some or all frames, one picture each.

    Attributes:
        files: The masks by their frames' indices, in rising order.
    """

    def __init__(self, path: Path, numbering: Numbering) -> None:
        self.path = path
        masks = image_sequence(path)[0]
        if not masks:
            raise InputError(f"{path} holds no masks")
        self.files: Mapping[int, Path] = dict(
            sorted(zip(numbering.indices(masks), masks, strict=True))
        )

    def at(self, index: int) -> Labels | None:
        return read_labels(self.files[index]) if index in self.files else None

    def indices(self) -> Iterator[int]:
        return iter(self.files)

    def check_length(self, frames: int, of: object) -> None:
        """Refuse masks of frames past the end."""
        if (last := max(self.files)) >= frames:
            raise InputError(f"{self.files[last]} is for frame {last + 1}, but {of} has {frames}")


class MaskVideo:
    """Masks for all frames, to be asked for in rising order."""

    def __init__(self, video: Recording) -> None:
        self.path = video.path
        self._frames = video.frames()
        self._next = next(self._frames, None)
        self._length = 0

    def at(self, index: int) -> Labels | None:
        self._skip_to(index)
        if self._next is None or self._next.index != index:
            return None
        return as_labels(self._next.picture.array(), lossy=True)

    def indices(self) -> Iterator[int]:
        while self._next is not None:
            yield (index := self._next.index)
            self._skip_to(index + 1)

    def check_length(self, frames: int, of: object) -> None:
        """Refuse another length, since nothing then says which frames belong together."""
        self._skip_to(float("inf"))
        if self._length != frames:
            raise InputError(f"{self.path} has {self._length} frames, but {of} has {frames}")

    def _skip_to(self, index: float) -> None:
        while self._next is not None and self._next.index < index:
            self._length = self._next.index + 1
            self._next = next(self._frames, None)


MaskSeries = MaskFolder | MaskVideo
