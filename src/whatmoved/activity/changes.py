"""Things that are left or removed: places that pass from one lasting state to another.

The track that came or went there says who did it, and the outline says which state is the thing.
"""

import math
from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np

from whatmoved.activity.carriers import Carriers
from whatmoved.background.auto.planes import PlaneReader, analysis_size, to_image
from whatmoved.geometry import Zone
from whatmoved.intake import Intake
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.activity import Change
from whatmoved.records.moment import Box, Moment, MovingObject
from whatmoved.records.picture import ArrayPicture, Image, Size

_INTERVAL, _IDLE_INTERVAL = 0.5, 2.0
"""Seconds between looks at the picture, and the same while nobody is about to change it."""
_SQUARE, _DISC = np.ones((3, 3), np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


class ChangeFinder:
    """Compares the picture, at half the analysed size, with each pixel's last lasting state.

    Args:
        zones: With any, only changes inside them are reported.
    """

    def __init__(self, size: Size, zones: Sequence[Zone]) -> None:
        self._size, self._zones = size, zones
        self._reader, self._intake = PlaneReader(analysis_size(size, max(size))), Intake()
        self._carriers = Carriers()
        self._count = 0
        self.reset()

    def reset(self) -> None:
        """Take the next picture as the lasting state."""
        self._time = -math.inf

    def see(self, found: MovingObject, time: float) -> None:
        """Take a sighting of a confirmed object."""
        self._carriers.see(found, time)

    def update(self, moment: Moment) -> list[Change]:
        """The changes that have become certain with this frame."""
        if moment.scene_changed or moment.camera_moving:
            self.reset()
        elif moment.time - self._time > (_INTERVAL if self._carriers else _IDLE_INTERVAL) - 1e-3:
            return self._look(moment)
        return []

    def _look(self, moment: Moment) -> list[Change]:
        picture, time = moment.picture, moment.time
        if picture.planes() is None:
            picture = ArrayPicture(self._intake.convert(picture.array()))
        planes = self._reader.read(picture)
        image = cv2.merge(list(planes))
        rows, columns = (max(side // 2, 1) for side in image.shape[:2])
        now = cv2.resize(
            image[: 2 * rows, : 2 * columns], (columns, rows), interpolation=cv2.INTER_AREA
        )
        is_first, self._time = self._time == -math.inf, time
        if is_first:
            self._lasting, self._previous, self._scene = now.copy(), now, image
            self._changed_at = np.full((rows, columns), time)
            self._began, self._fleeting = time, np.zeros((rows, columns), np.uint8)
            return []
        low, high = _quantiles(now[::8, ::8, 0], 0.01, 0.99)
        least = p.change_contrast * max(high - low, high / 2)
        self._changed_at[_differs(now, self._previous, least) > 0] = time
        self._previous = now
        differs = _differs(now, self._lasting, least)
        cv2.morphologyEx(differs, cv2.MORPH_CLOSE, _DISC, differs)
        if time - self._began < p.change_seconds + _INTERVAL:
            self._fleeting |= differs  # The first picture showed something that was passing.
        self._carriers.forget(time)
        scale = np.tile((columns / self._size[0], rows / self._size[1]), 2)
        busy, joined = np.zeros_like(differs), cv2.dilate(differs, _DISC)
        for box, is_resting in self._carriers.present(time):
            x1, y1, x2, y2 = np.multiply(box, scale).astype(int).tolist()
            margin = 0 if is_resting else max(x2 - x1, y2 - y1) // 8
            opposite = (x1 - margin, y1 - margin), (x2 + margin, y2 + margin)
            cv2.rectangle(joined if is_resting else busy, *opposite, 1, cv2.FILLED)
        changes = []
        for outline in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            window = np.s_[y : y + height, x : x + width]
            if busy[window].all():
                continue
            region = np.zeros((height, width), np.uint8)
            cv2.drawContours(region, [outline], 0, 1, -1, offset=(-x, -y))
            region &= differs[window]
            times = self._changed_at[window][region > 0]
            unsettled = np.count_nonzero(times > time - p.change_seconds)
            if unsettled >= (1 - p.hidden_share) * len(times) or (region & busy[window]).any():
                continue
            had_lasted = 2 * np.count_nonzero(self._fleeting[window] & region) < len(times)
            if had_lasted and len(times) > p.change_area * differs.size:
                left, top, width, height = cv2.boundingRect(region)
                corners = np.add((left, top, left + width, top + height), (x, y, x, y))
                box = tuple(np.rint(corners / scale).astype(int).tolist())
                kind = _kind(self._lasting[window], now[window], region, least)
                (settled,) = _quantiles(times, p.hidden_share)
                found = self._report(kind, settled, box, image) if kind else []
                if not found and self._carriers.rests_in(box, time):
                    continue  # It stopped of its own accord, and may go on.
                changes += found
            differs[window] &= ~region
            self._fleeting[window] &= ~region
            self._lasting[window][region > 0] = now[window][region > 0]
        # Elsewhere the lasting state follows the light, too slowly for an object to creep in.
        free = 1 - cv2.max(cv2.dilate(differs, _SQUARE), busy)
        cv2.copyTo(cv2.addWeighted(self._lasting, 0.7, now, 0.3, 0), free, self._lasting)
        cv2.copyTo(image, cv2.resize(free, image.shape[1::-1], interpolation=0), self._scene)
        return changes

    def _report(
        self, kind: Literal["left", "removed"], time: float, box: Box, image: Image
    ) -> list[Change]:
        centre = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        is_watched = not self._zones or any(zone.contains(centre) for zone in self._zones)
        track = self._carriers.who(box, time, is_left=kind == "left")
        if track is None or not is_watched:
            return []
        self._count += 1
        time = self._carriers.let_go(track, box, time) if kind == "left" else time
        before, after = (
            to_image(each.transpose(2, 0, 1), is_grey=False) for each in (self._scene, image)
        )
        return [Change(self._count, kind, time, box, track, before, after)]


def _quantiles(values: Image, *shares: float) -> list[float]:
    """Several times as quick as NumPy's on so few values."""
    ordered = np.sort(values, axis=None, kind="stable" if values.itemsize == 1 else None)
    return [float(ordered[int(share * len(ordered))]) for share in shares]


def _differs(now: Image, earlier: Image, least: float) -> Image:
    """1 where luma and chroma differ by more than noise and a change of exposure explain."""
    lit, known = (each[::8, ::8, 0] + np.float32(p.luma_offset) for each in (now, earlier))
    (gain,) = _quantiles(lit / known, 0.5)
    expected = cv2.transform(earlier, np.diag([gain, 1, 1]))
    difference = cv2.transform(cv2.absdiff(now, expected), np.ones((1, 3)))
    noise = p.stir_noise * _quantiles(difference[::8, ::8], 0.5)[0]
    return np.asarray(cv2.threshold(difference, least + noise, 1, cv2.THRESH_BINARY)[1])


def _kind(
    before: Image, after: Image, region: Image, least: float
) -> Literal["left", "removed"] | None:
    """In which picture the region stands out. None if neither, or if only the light differs."""
    rim = cv2.morphologyEx(region, cv2.MORPH_GRADIENT, _SQUARE)
    around = cv2.dilate(region, _DISC) - region
    was, now = (
        sum(cv2.mean(cv2.morphologyEx(each, cv2.MORPH_GRADIENT, _SQUARE), rim))
        + np.abs(np.subtract(cv2.mean(each, region), cv2.mean(each, around))).sum()
        for each in (before, after)
    )
    if abs(now - was) < least / 2:
        return None
    inside = cv2.erode(cv2.morphologyEx(region, cv2.MORPH_CLOSE, _DISC), _DISC) > 0
    if (
        not inside.any() or min(cv2.boundingRect(region)[2:]) < len(_DISC) - 1
    ):  # A codec's leftovers are thin.
        return None
    old, new = (cv2.Laplacian(each[..., 0], cv2.CV_32F)[inside] for each in (before, after))
    if old @ new > p.same_texture * math.sqrt(
        (old @ old + p.flat_energy) * (new @ new + p.flat_energy)
    ):
        return None
    return (
        "left"
        if now > p.change_outline * was
        else "removed"
        if was > p.change_outline * now
        else None
    )
