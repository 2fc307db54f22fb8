"""The steps that `auto` takes for each frame."""

import math
from collections.abc import Sequence
from dataclasses import astuple, fields

import cv2
import numpy as np

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.blob_filter import BlobFilter
from whatmoved.background.auto.blobs import Blobs
from whatmoved.background.auto.bootstrap import differ, like_the_first, most_agreed
from whatmoved.background.auto.levels import AS_IS, choose_levels, conversion, inverse, stretch
from whatmoved.background.auto.lighting import Light, measure
from whatmoved.background.auto.model import BackgroundModel, Offset
from whatmoved.background.auto.outlines import outline
from whatmoved.background.auto.planes import PlaneReader, analysis_size, to_image
from whatmoved.background.auto.scene_change import SceneChange, View
from whatmoved.background.auto.stabilisation import find_offset
from whatmoved.background.auto.stillness import StillnessGate
from whatmoved.background.method import Verdict
from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.moment import Segmentation
from whatmoved.records.picture import Image, Picture, Size, State
from whatmoved.regions.morphology import Morphology
from whatmoved.saving import nest, pick
from whatmoved.settings.detection import DetectionSettings
from whatmoved.simd.memory import Bytes

_GAUGED_FRAMES = 3
_RESUMED_FRAMES = 4
"""A decoder's smear goes on shifting for a few frames after damage."""


class AutoMethod:
    """A mixture over colour and gradient, whose blobs are judged by their outlines."""

    def __init__(self, settings: DetectionSettings) -> None:
        self._settings = settings
        self._filter = None if settings.morphology is None else Morphology(settings.morphology)
        self._threshold = p.threshold + p.threshold_range * (0.5 - settings.sensitivity)
        self._size: Size | None = None
        self._interval, self._distrusted_for = 0.0, 0.0
        self._offset: Offset = (0, 0)
        self._levels, self._since_levels = AS_IS, 0.0
        self._scene_change, self._gauged = SceneChange(), 0
        self._resumed, self._as_arrays = 0, False

    def segment(
        self, picture: Picture, elapsed: float, verdicts: Sequence[Verdict] = ()
    ) -> Segmentation:
        self._interval = elapsed
        is_calm = not verdicts and not self._resumed
        if self._size:
            level = p.gate_level * self._threshold / p.threshold / self._levels[1]
            if is_calm and (same := self._gate.repeat(picture, elapsed, level)):
                return same
            elapsed += self._gate.take_skipped()
        found = self._segment(picture, elapsed, verdicts)
        if is_calm and not (found.scene_changed or found.camera_moving) and self._is_settled():
            self._gate.keep(picture, found, elapsed)
        return found

    def _is_settled(self) -> bool:
        view = self._scene_change
        is_steady = not view.strange_for and view.since_flash > p.flash_seconds
        return is_steady and self._gauged == _GAUGED_FRAMES

    def _segment(
        self, picture: Picture, elapsed: float, verdicts: Sequence[Verdict]
    ) -> Segmentation:
        planes, settings = self._read(picture, elapsed), self._settings
        model, mask = self._model, np.zeros(planes.shape[1:], np.uint8)
        if self._scene_change.still_for >= 0:
            view = self._scene_change.follow(model.inner[m.BACKGROUND], planes[0], elapsed)
            return self._unscanned(view, mask, planes)
        changed = self._stabilise(planes, elapsed)
        if self._gauged < _GAUGED_FRAMES:
            self._gauged += 1
            model.gauge_noise()
        light, has_candidates = self._weigh(elapsed)
        resumed, self._resumed = self._resumed > 0, max(self._resumed - 1, 0)
        if settings.learn:
            covered = sum(each.area for each in verdicts if each.is_object) / math.prod(
                picture.size
            )
            view = self._scene_change.observe(model, light, self._offset, covered, elapsed)
            if view == View.MOVING:
                model.inner[m.BACKGROUND] = planes[0]
            if view not in (View.KNOWN, View.RELIT):
                return self._unscanned(view, mask, planes)
            if has_candidates and self._absorb_light(view, verdicts, picture.size):
                light, has_candidates = self._weigh(0.0)
            if has_candidates and resumed:
                model.maps[m.ABSORB] = model.maps[m.CANDIDATE] & ~model.maps[m.OBJECT]
                model.absorb()
                light, has_candidates = self._weigh(0.0)

        has_objects = self._blob_filter.find_objects(has_candidates=has_candidates)
        if settings.learn and has_candidates and self._blob_filter.find_ghosts(m.STILL):
            model.absorb(remember=model.age >= self._distrusted_for)
        if has_objects:
            here, there = model.overlap(self._offset)
            mask[there] = self._finish(light)[here]
        if settings.learn:
            model.learn(light.gains, elapsed)
        return Segmentation(mask, planes, changed)

    def start_from(self, empty_scene: Picture) -> None:
        # Decoders differ from image files in their colours, unless both come as arrays.
        self._as_arrays = True
        self._start(self._read(empty_scene))
        self._model.age = 1.5 * p.head_start

    def prime(self, pictures: Sequence[Picture]) -> None:
        """Start from the first picture, less the objects that later ones show it to hold."""
        samples = [self._read(pictures[0]).copy()]
        for picture in pictures[1:]:  # At the first's levels, since one background is made of all.
            samples.append(self._reader.read(picture, as_array=self._as_arrays).copy())
            stretch(samples[-1], self._levels)
        samples = like_the_first(samples)
        model, blob_filter = self._model, self._blob_filter

        def look_at(planes: Bytes) -> Light:
            self._stabilise(planes, 0.0)
            light, has_candidates = self._weigh(0.0)
            blob_filter.find_objects(has_candidates=has_candidates)
            return light

        if any(differ(samples[0], planes) for planes in samples[1:]):
            self._start(most_agreed(samples))
            model.show(samples[0], (0, 0))
            model.gauge_noise()
            for planes in samples:
                look_at(planes)
                if blob_filter.find_ghosts(m.SOLID):
                    model.absorb(remember=False)
            look_at(samples[0])
            blob_filter.find_doubtful()
            model.absorb(remember=False)
        for planes in reversed(samples):
            model.learn(look_at(planes).gains, p.stir_seconds / 2)

    def distrust_start(self, seconds: float) -> None:
        self._distrusted_for = seconds

    def resume(self) -> None:
        """What differs in the next frames, outside known objects, changed unseen."""
        self._resumed = _RESUMED_FRAMES

    @property
    def background(self) -> Image:
        planes = self._model.inner[m.BACKGROUND : m.BACKGROUND + 3].copy()
        stretch(planes, inverse(self._levels))
        return to_image(planes, is_grey=self._reader.is_grey)

    def state(self) -> State:
        flags = self._as_arrays, self._reader.is_grey
        return self._model.state() | {
            "view": np.array(
                [*(self._size or ()), *self._offset, self._gauged, self._resumed, *flags], np.int64
            ),
            "levels": np.array([*self._levels, self._since_levels]),
            "scene_change": np.array(astuple(self._scene_change)),
            **nest("gate", self._gate.state()),
        }

    def restore(self, state: State) -> None:
        width, height, dx, dy, self._gauged, self._resumed, *flags = state["view"].tolist()
        self._allocate((width, height))
        self._model.restore(state)
        self._gate.restore(pick("gate", state))
        self._offset = dx, dy
        self._as_arrays, self._reader.is_grey = map(bool, flags)
        black, gain, self._since_levels = state["levels"].tolist()
        self._levels = black, gain
        names = (each.name for each in fields(SceneChange))
        self._scene_change = SceneChange(
            **dict(zip(names, state["scene_change"].tolist(), strict=True))
        )

    def _read(self, picture: Picture, elapsed: float = 0.0) -> Bytes:
        is_first = self._size is None
        if is_first:
            self._allocate(picture.size)
        planes = self._reader.read(picture, as_array=self._as_arrays)
        self._since_levels += elapsed
        # A stretched picture is checked every time, as a lamp would drive it into clipping.
        if is_first or self._since_levels > p.stir_seconds or self._levels != AS_IS:
            known = None if is_first else self._model.inner[m.BACKGROUND]
            levels, self._since_levels = choose_levels(planes[0], known, self._levels), 0.0
            if levels != self._levels and not is_first:
                self._model.convert(conversion(self._levels, levels))
            self._levels = levels
        stretch(planes, self._levels)
        if is_first:
            self._start(planes)
        return planes

    def _unscanned(self, view: View, mask: Bytes, planes: Bytes) -> Segmentation:
        if view == View.NEW:
            self._start(planes)
        return Segmentation(mask, planes, view == View.NEW, camera_moving=view == View.MOVING)

    def _absorb_light(self, view: View, verdicts: Sequence[Verdict], size: Size) -> bool:
        """Learn at once what is only light, sparing confirmed objects. True if any is."""
        is_settling = self._scene_change.since_flash < p.flash_seconds
        if view != View.RELIT and not is_settling and all(each.is_object for each in verdicts):
            return False
        model = self._model
        absorbed = model.inner[m.ABSORB]
        resting = cv2.dilate(model.inner[m.STILL], np.ones((5, 5), np.uint8))
        absorbed[:] = 255 if view == View.RELIT else resting if is_settling else 0
        scale = np.tile(np.divide(absorbed.shape[::-1], size), 2)
        for box, _, is_object in sorted(verdicts, key=lambda each: each.is_object):
            x1, y1, x2, y2 = np.multiply(box, scale).astype(int)
            there = np.s_[max(y1 - 2, 0) : y2 + 2, max(x1 - 2, 0) : x2 + 2]
            if is_object:
                absorbed[there] &= ~model.inner[m.OBJECT][there]
            else:
                absorbed[there] |= resting[there]
        model.extend(m.ABSORB)
        model.absorb(remember=False)
        return True

    def _allocate(self, size: Size) -> None:
        self._size, analysed = size, analysis_size(size, self._settings.smallest(size))
        self._reader, self._model = PlaneReader(analysed), BackgroundModel(analysed)
        self._blobs, self._gate = Blobs(self._model), StillnessGate(analysed)
        self._blob_filter = BlobFilter(
            self._model, self._blobs, 4 ** (1 - 2 * self._settings.sensitivity)
        )

    def _start(self, planes: Bytes) -> None:
        self._model.start(planes)
        self._offset, self._scene_change, self._gauged = (0, 0), SceneChange(), 0

    def _stabilise(self, planes: Bytes, elapsed: float) -> bool:
        """Lay the frame over the model. True if the camera has come to rest far from its mark."""
        model = self._model
        is_blank = model.age > p.longest_step and self._scene_change.usual < p.flat_vote
        self._offset = offset = (0, 0) if is_blank else find_offset(model, planes[0], self._offset)
        if self._settings.learn and self._scene_change.has_settled(offset, elapsed):
            model.move(planes, offset)
            self._offset = 0, 0
            return math.hypot(*offset) > p.nudge_share * model.width
        model.show(planes, offset)
        return False

    def _weigh(self, elapsed: float) -> tuple[Light, bool]:
        """The light, and whether any pixel is a candidate."""
        light, hold = measure(self._model), self._settings.hold_at(self._interval)
        self._model.weigh(light.gains, has_colour=light.has_colour)
        has_candidates = self._model.choose(self._threshold, elapsed, hold)
        return light, has_candidates | self._blobs.rescue_from_shadow()

    def _finish(self, light: Light) -> Bytes:
        if self._filter:
            return self._filter(self._model.inner[m.OBJECT].copy())
        outline(self._model, self._blobs, self._threshold, has_colour=light.has_colour)
        return np.asarray(self._model.inner[m.RESULT])
