"""A sequence's truth, frame by frame, within its regions of interest."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from whatmoved.errors import InputError
from whatmoved.evaluation.labels import OUTSIDE, STATIC, Labels, read_labels
from whatmoved.evaluation.series import MaskFolder, MaskSeries, file_numbers
from whatmoved.evaluation.tracking import Rows, read_mot_labels, scored_boxes, without_distractors
from whatmoved.records.picture import Size
from whatmoved.video.read.names import entries

NO_BOXES: Rows = np.empty((0, 5))


class MaskTruth:
    """Labels for each pixel.

    Attributes:
        scored: The numbers of the frames that `temporalROI.txt` names, if there is one.
        last: The index of the last scored frame, if that is known before reading.
    """

    def __init__(self, masks: MaskSeries, folder: Path | None) -> None:
        self.masks = masks
        self.scored = _scored_numbers(folder)
        self._region_file = _beside(folder, "roi.bmp", "roi.png")
        self._region = read_labels(self._region_file) if self._region_file else None
        self.last: int | None = None
        self._wanted: set[int] | None = None
        if isinstance(masks, MaskFolder):
            self._wanted = set(masks.files)
            if self.scored is not None:
                numbers = zip(masks.files, file_numbers([*masks.files.values()]), strict=True)
                self._wanted = {index for index, number in numbers if number in self.scored}
            if not self._wanted:
                raise InputError(f"no mask in {masks.path} lies in the range of temporalROI.txt")
            self.last = max(self._wanted)

    def indices(self) -> Iterator[int]:
        return self.masks.indices()

    def covers(self, index: int) -> bool:
        """Whether this frame is to be scored."""
        if self._wanted is not None:
            return index in self._wanted
        return self.scored is None or index + 1 in self.scored

    def at(self, index: int) -> Labels | None:
        labels = self.masks.at(index) if self.covers(index) else None
        if labels is not None and self._region is not None:
            labels[self._fitted(self._region, labels.shape[::-1]) == STATIC] = OUTSIDE
        return labels

    def check_length(self, frames: int, of: object) -> None:
        self.masks.check_length(frames, of)

    def _fitted(self, region: Labels, size: Size) -> Labels:
        if region.shape[::-1] != size:
            logging.getLogger("whatmoved").info(
                "%s is %d×%d, and was scaled to %d×%d",
                *(self._region_file, *region.shape[::-1], *size),
            )
            scaled = cv2.resize(region, size, interpolation=cv2.INTER_NEAREST_EXACT)
            self._region = region = np.asarray(scaled, np.uint8)
        return region


class BoxTruth:
    """MOTChallenge boxes. A frame that the file does not list holds no object."""

    last = None

    def __init__(self, path: Path, folder: Path | None) -> None:
        self._path, self._labels = path, read_mot_labels(path)
        self._boxes = scored_boxes(self._labels)
        self.scored = _scored_numbers(folder)
        if not self._boxes:
            raise InputError(f"{path} holds no boxes")

    def indices(self) -> Iterator[int]:
        return iter(range(max(self._boxes) + 1))

    def covers(self, index: int) -> bool:
        return self.scored is None or index + 1 in self.scored

    def at(self, index: int) -> Rows | None:
        return self._boxes.get(index, NO_BOXES) if self.covers(index) else None

    def counted(self, index: int, found: Rows) -> Rows:
        """The reported boxes that are scored: one on a distractor is neither right nor false."""
        return without_distractors(found, self._labels[index]) if index in self._labels else found

    def check_length(self, frames: int, of: object) -> None:
        if (last := max(self._boxes)) >= frames:
            raise InputError(f"{self._path} has boxes in frame {last + 1}, but {of} has {frames}")


def _beside(folder: Path | None, *names: str) -> Path | None:
    found = [Path(e.path) for e in entries(folder) if e.name.lower() in names] if folder else []
    return found[0] if found else None


def _scored_numbers(folder: Path | None) -> range | None:
    if (path := _beside(folder, "temporalroi.txt")) is None:
        return None
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    match = re.fullmatch(r"\s*(\d{1,18})[\s,;–-]+(\d{1,18})[\s\x1a]*", text)
    if match is None or int(match[1]) > int(match[2]):
        raise InputError(f"{path} must hold the first and the last scored frame, as in: 470 1700")
    return range(int(match[1]), int(match[2]) + 1)
