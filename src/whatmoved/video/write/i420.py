"""Pictures that an encoder takes as they are, which spares two conversions of every frame."""

import cv2
import numpy as np

from whatmoved.records.picture import Picture

_TO_VIDEO_LEVELS = (219 / 255, 16.0), *[(224 / 255, 128 * 31 / 255)] * 2


class I420:
    """A copy of a picture's 4:2:0 planes, at video levels.

    Attributes:
        array: The three planes, one after another.
        planes: A view of each.
    """

    def __init__(self, picture: Picture) -> None:
        given, (width, height) = picture.planes(), picture.size
        assert given is not None
        self.array = np.empty((height * 3 // 2, width), np.uint8)
        self.planes = [self.array[:height], *self.array[height:].reshape(2, height // 2, -1)]
        for source, target, levels in zip(given[:3], self.planes, _TO_VIDEO_LEVELS, strict=True):
            if given.full_range:
                cv2.convertScaleAbs(source, target, *levels)
            else:
                target[:] = source
