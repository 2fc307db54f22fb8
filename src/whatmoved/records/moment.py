"""What the detector found in one frame."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from whatmoved.extras import optional_module
from whatmoved.records.picture import Image, Picture

if TYPE_CHECKING:
    from supervision import Detections

Box = tuple[int, int, int, int]
"""x1, y1, x2, y2 in source pixels. x2 and y2 are exclusive: `frame[y1:y2, x1:x2]` is the crop."""

Doubt = Literal["brief", "faint", "restless", "still", "light"]
"""Why a candidate that has not travelled is not confirmed. docs/tracking.md explains each."""
DOUBTS: tuple[Doubt | None, ...] = (None, *get_args(Doubt))


@dataclass(slots=True)
class MovingObject:
    """One object in one frame, in upright source pixels.

    Attributes:
        id: Stays the same from frame to frame while the object is followed.
        area: The number of pixels that it covers.
        contour: Its outline, N × 2 points (x, y), as OpenCV's drawing functions take it.
        doubt: Why it is only a candidate so far, or None once it is confirmed.
        moving: It has travelled or stirred within the last second.
        label: What it is taken for so far, if objects are labelled and the model has seen it.
    """

    id: int
    box: Box
    area: int
    centroid: tuple[float, float]
    contour: NDArray[np.int32] = field(repr=False)
    doubt: Doubt | None = None
    moving: bool = True
    label: str | None = None

    @property
    def confirmed(self) -> bool:
        """It has travelled, or moved distinctly in a calm place. Only such objects have tracks."""
        return self.doubt is None


@dataclass(slots=True)
class Segmentation:
    """A method's verdict on one frame, at the size that it analyses.

    Attributes:
        mask: 255 where something moved and 0 elsewhere, shadows left out.
        planes: The analysed picture as uint8 planes of the mask's shape: one for grey, three for
            colour, in the method's own colour space. Valid until the method's next frame.
        scene_changed: The whole scene changed at this frame and is being learned anew.
        camera_moving: The camera pans or zooms, so nothing was looked for in this frame.
    """

    mask: NDArray[np.uint8]
    planes: NDArray[np.uint8]
    scene_changed: bool = False
    camera_moving: bool = False


@dataclass(repr=False)
class Moment:
    """One frame and what moved in it.

    Attributes:
        time: Seconds from the first frame.
        index: The frame's number, from 0.
        objects: Confirmed objects and candidates.
        analysis_mask: `mask` as 0 and 255 at the size used inside, which costs nothing to read.
        scene_changed: The camera moved or switched mode here; the scene is being learned anew.
        camera_moving: The camera pans or zooms, so nothing was looked for in this frame.
        interpolated: A scan did not analyse this frame. Its boxes lie between its neighbours'.
    """

    time: float
    index: int
    objects: list[MovingObject]
    picture: Picture
    analysis_mask: NDArray[np.uint8]
    scene_changed: bool = False
    camera_moving: bool = False
    interpolated: bool = False

    def __repr__(self) -> str:
        confirmed = len(self.confirmed)
        facts = f"confirmed={confirmed}, candidates={len(self.objects) - confirmed}"
        return f"<Moment {self.index} at {self.time:.2f} s: {facts}>"

    def to_supervision(self, *, candidates: bool = False, masks: bool = False) -> Detections:
        """The confirmed objects as supervision's `Detections`, with their ids as `tracker_id`.

        Args:
            candidates: Include those that are not confirmed yet, with a confidence of 0.5.
            masks: Give each object a mask of the frame's size.
        """
        objects = self.objects if candidates else self.confirmed
        own = np.zeros((len(objects), *self.picture.size[::-1]), bool) if masks else None
        for number, (x1, y1, x2, y2) in enumerate(found.box for found in objects):
            if own is not None:
                own[number, y1:y2, x1:x2] = self.mask[y1:y2, x1:x2]
        detections: Detections = optional_module("supervision").Detections(
            xyxy=np.array([found.box for found in objects], np.float32).reshape(-1, 4),
            mask=own,
            confidence=np.array([0.5 if found.doubt else 1 for found in objects], np.float32),
            class_id=np.zeros(len(objects), int),  # Its annotators choose colours by class.
            tracker_id=np.array([found.id for found in objects], int),
        )
        return detections

    @property
    def confirmed(self) -> list[MovingObject]:
        """The objects that are confirmed."""
        return [found for found in self.objects if found.doubt is None]

    @property
    def frame(self) -> Image:
        """The picture as an array."""
        return self.picture.array()

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """True where something moved, at the frame's size, with shadows left out."""
        mask: Image = self.analysis_mask
        if mask.shape[::-1] != self.picture.size:
            import cv2  # Searches use this module, and should not wait for OpenCV.

            mask = cv2.resize(mask, self.picture.size, interpolation=cv2.INTER_LINEAR)
        return mask > 127
