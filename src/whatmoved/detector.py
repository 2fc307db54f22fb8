"""One frame in, one `Moment` out."""

import json
import math
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Self, cast

import cv2
import numpy as np

from whatmoved.background import make_method
from whatmoved.background.method import Verdict
from whatmoved.errors import FrameError, SettingsError
from whatmoved.intake import Intake, check_frame, check_size
from whatmoved.migration import upgraded
from whatmoved.records.moment import Moment
from whatmoved.records.picture import ArrayPicture, Image, Picture, Size, State
from whatmoved.saving import nest, pick, reading_state, write_state
from whatmoved.settings.detection import DetectionSettings
from whatmoved.tracking.tracker import Tracker


class Detector:
    """Finds and follows what moves, for programs that own the loop. It sees no future frames.

    Args:
        settings: Settings to start from.
        fps: Frames a second, which gives the time when `update` is given none.
        rgb: Arrays are RGB or RGBA, not OpenCV's BGR.
        background: A picture of the empty scene, so that objects are found from the first frame.
        options: `method`, `sensitivity`, `min_size`, `hold`, `learn`, `morphology`, `ignore` or
            `model`; see `DetectionSettings`.

    Example:
        >>> detector = Detector(fps=30)
        >>> for frame in frames:
        ...     boxes = [thing.box for thing in detector.update(frame).objects]
    """

    def __init__(
        self,
        settings: DetectionSettings | None = None,
        *,
        fps: float = 25,
        rgb: bool = False,
        background: Image | Picture | None = None,
        **options: Any,
    ) -> None:
        if not 0 < fps < math.inf:
            raise SettingsError(f"fps must be above 0, not {fps}")
        base = DetectionSettings() if settings is None else settings.part(DetectionSettings)
        self.settings = base.changed(**options) if options else base
        self.fps = fps
        self._intake = Intake(rgb=rgb)
        self._method = make_method(self.settings)
        self._size: Size | None = None
        self._grey = False
        self._watched: Image | None = None
        self._time, self._index = math.nan, -1
        self._clock = 0.0, 0
        self._verdicts: list[Verdict] = []
        if background is not None:
            self._method.start_from(self._admit(background)[1])

    def update(
        self, frame: Image | Picture, time: float | None = None, *, index: int | None = None
    ) -> Moment:
        """Learn from the next frame, and say what moved in it.

        Args:
            frame: Grey, BGR or BGRA; uint8, uint16 or float. It is neither changed nor copied.
            time: Its time in seconds. The default is 1 / `fps` after the previous frame.
            index: Its number. The default counts the frames given.

        Raises:
            FrameError: The frame or its time cannot be used. The detector is unharmed.
        """
        if time is not None and (not math.isfinite(time) or time < self._time):
            raise FrameError(f"time must be finite and never fall: {time} follows {self._time}")
        given, picture = self._admit(frame)
        # Counting from the last known time keeps rounding errors from adding up.
        known, since = self._clock if time is None else (float(time), 0)
        time, self._clock = known + since / self.fps, (known, since + 1)
        elapsed = 1 / self.fps if math.isnan(self._time) else time - self._time
        self._time, self._index = time, self._index + 1 if index is None else index

        found, uncut = self._method.segment(picture, elapsed, self._verdicts), None
        if self.settings.ignore:
            uncut, found.mask = (
                found.mask,
                found.mask & self._watched_area(found.mask, picture.size),
            )
        objects = self._tracker.update(found, time, uncut)
        self._verdicts = [
            Verdict(each.box, each.area, not each.doubt)
            for each in objects
            if each.doubt in (None, "light")
        ]
        flags = found.scene_changed, found.camera_moving
        return Moment(time, self._index, objects, given, found.mask, *flags)

    def prime(self, frames: Iterable[Image | Picture]) -> None:
        """Before the first `update`, build the background from frames sampled further on.

        Objects in view from the start are then found. The published methods ignore this.
        """
        if pictures := [self._admit(frame)[1] for frame in frames]:
            self._method.prime(pictures)

    def resume(self) -> None:
        """Say that frames were lost, so that a jump in the picture is not taken for movement."""
        self._method.resume()
        if self._size:
            self._tracker.reset()

    def distrust_start(self, seconds: float) -> None:
        """Say that what leaves the first background this soon was an object. This is not saved."""
        self._method.distrust_start(seconds)

    def calm(self, box: Iterable[float], share: float) -> None:
        """Say that this share of the restlessness learned in a box was an object's doing."""
        self._tracker.calm(box, share)

    @property
    def background(self) -> Image:
        """The empty scene as a uint8 picture, with the frames' size and colour order."""
        if self._size is None:
            raise FrameError("there is no background yet: the detector has seen no frame")
        image = cv2.resize(self._method.background, self._size, interpolation=cv2.INTER_CUBIC)
        return image[..., ::-1].copy() if self._intake.rgb and image.ndim == 3 else image

    def save(self, path: str | PathLike[str]) -> None:
        """Write the settings and all that has been learned to an `.npz` file."""
        write_state(Path(path), self.__getstate__())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """A saved detector, which carries on exactly as the original would have."""
        detector = cls.__new__(cls)
        with reading_state(Path(path)) as state:
            detector.__setstate__(state)
        return detector

    def __getstate__(self) -> State:
        state = {
            "settings": np.array(self.settings.model_dump_json()),
            "clock": np.array([self.fps, self._time, self._index, *self._clock], np.float64),
            "picture": np.array([*self._size, self._grey] if self._size else [], np.int64),
            **nest("intake", self._intake.state()),
        }
        if self._size:
            rows = [(*box, *rest) for box, *rest in self._verdicts]
            state["verdicts"] = np.array(rows, np.int64).ravel()
            state |= nest("method", self._method.state()) | nest("tracker", self._tracker.state())
        return state

    def __setstate__(self, state: State) -> None:
        state = upgraded(state)
        fps, time, index, known, since = state["clock"].tolist()
        Detector.__init__(self, fps=fps, **json.loads(str(state["settings"])))
        self._time, self._index, self._clock = time, int(index), (known, int(since))
        self._intake.restore(pick("intake", state))
        if len(state["picture"]):
            width, height, grey = state["picture"].tolist()
            self._begin((width, height), bool(grey))
            self._method.restore(pick("method", state))
            self._tracker.restore(pick("tracker", state))
            rows = state["verdicts"].reshape(-1, 6).tolist()
            self._verdicts = [Verdict(tuple(box), area, bool(flag)) for *box, area, flag in rows]

    def _admit(self, frame: Image | Picture) -> tuple[Picture, Picture]:
        """The frame as the caller gave it, and as a method takes it."""
        is_picture = hasattr(frame, "planes")
        given = cast(Picture, frame) if is_picture else ArrayPicture(check_frame(frame))
        if self._size:
            check_size(given.size, self._size)
        if not self._grey and given.planes() is not None:
            self._begin(given.size, grey=False)
            return given, given
        image = self._intake.convert(given.array())
        self._begin(given.size, grey=image.ndim == 2)
        if self._grey != (image.ndim == 2):
            image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY if self._grey else cv2.COLOR_GRAY2BGR)
        return given, ArrayPicture(image)

    def _begin(self, size: Size, grey: bool) -> None:
        if self._size is None:
            self._size, self._grey = size, grey
            self._tracker = Tracker(size, self.settings.smallest(size))

    def _watched_area(self, mask: Image, size: Size) -> Image:
        if self._watched is None:
            self._watched = np.full_like(mask, 255)
            scale = np.divide(mask.shape[::-1], size)
            for polygon in self.settings.ignore:
                corners = np.rint((np.array(polygon) * scale - 0.5) * 16).astype(np.int32)
                cv2.fillPoly(self._watched, [corners], 0, shift=4)
        return self._watched
