"""The steps that `auto` takes for each frame."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from whatmoved.foreground.morphology import Morphology
from whatmoved.kernels.auto import maps as m
from whatmoved.kernels.mixture import Bytes
from whatmoved.methods.auto.blobs import Blobs
from whatmoved.methods.auto.consensus import differ, like_the_first, most_agreed
from whatmoved.methods.auto.judging import Judge
from whatmoved.methods.auto.lighting import Light, measure
from whatmoved.methods.auto.outlining import outline
from whatmoved.methods.auto.planes import PlaneReader, analysis_size, to_image
from whatmoved.methods.auto.scene import Offset, Scene
from whatmoved.methods.auto.steadying import find_offset
from whatmoved.methods.auto.upheaval import Upheaval, is_far
from whatmoved.records.moment import Segmentation
from whatmoved.records.picture import Image, Picture, Size, State
from whatmoved.settings.detection import DetectionSettings

THRESHOLD, THRESHOLD_RANGE = 46.0, 32.0
"""The pooled evidence that makes a candidate, and how far sensitivity moves that."""
SAMPLE_SECONDS = 0.1
"""What each picture from further on counts for."""
SETTLED_AGE = 3.0
"""The age given to a supplied scene, whose quick early learning would take objects in."""
_GAUGED_FRAMES = 3
_RESUMED_FRAMES = 4
"""A decoder's smear goes on shifting for a few frames after damage."""


class AutoMethod:
    """A mixture over colour and gradient, whose blobs are judged by their outlines."""

    def __init__(self, settings: DetectionSettings) -> None:
        self._settings = settings
        self._filter = None if settings.morphology is None else Morphology(settings.morphology)
        self._threshold = THRESHOLD + THRESHOLD_RANGE * (0.5 - settings.sensitivity)
        self._size: Size | None = None
        self._offset: Offset = (0, 0)
        self._upheaval, self._gauged = Upheaval(), 0
        self._resumed, self._as_arrays = 0, False

    def segment(self, picture: Picture, elapsed: float) -> Segmentation:
        planes, settings = self._read(picture), self._settings
        scene, mask = self._scene, np.zeros(planes.shape[1:], np.uint8)
        changed = self._steady(planes, elapsed)
        if self._gauged < _GAUGED_FRAMES:
            self._gauged += 1
            scene.gauge_noise()
        light, has_candidates = self._weigh(elapsed)
        resumed, self._resumed = self._resumed > 0, max(self._resumed - 1, 0)
        if settings.learn:
            self._upheaval.observe(scene, light, elapsed)
            if self._upheaval.is_lasting:
                self._start(planes)
                return Segmentation(mask, planes, scene_changed=True)
            if self._upheaval.blanks:
                return Segmentation(mask, planes, changed)
            if resumed and has_candidates:
                scene.maps[m.ABSORB] = scene.maps[m.CANDIDATE] & ~scene.maps[m.OBJECT]
                scene.absorb()
                light, has_candidates = self._weigh(0.0)

        has_objects = self._judge.find_objects(elapsed, has_candidates=has_candidates)
        if settings.learn and has_candidates and self._judge.find_ghosts(m.STILL):
            scene.absorb()
        if has_objects:
            here, there = scene.overlap(self._offset)
            mask[there] = self._finish(light)[here]
        if settings.learn:
            scene.learn(light.gains, elapsed)
        return Segmentation(mask, planes, changed)

    def start_from(self, empty_scene: Picture) -> None:
        # Decoders differ from image files in their colours, unless both come as arrays.
        self._as_arrays = True
        self._start(self._read(empty_scene))
        self._scene.age = SETTLED_AGE

    def prime(self, pictures: Sequence[Picture]) -> None:
        """Start from what the pictures agree on, less whatever proves to be a ghost in one."""
        samples = like_the_first([self._read(picture).copy() for picture in pictures])
        scene, judge = self._scene, self._judge
        if any(differ(samples[0], planes) for planes in samples[1:]):
            self._start(most_agreed(samples))
            scene.show(samples[0], (0, 0))
            scene.gauge_noise()
            for planes in samples:
                self._steady(planes, 0.0)
                judge.find_objects(0.0, has_candidates=self._weigh(0.0)[1])
                if judge.find_ghosts(m.SOLID):
                    scene.absorb(remember=False)
        for planes in reversed(samples):
            self._steady(planes, 0.0)
            light, has_candidates = self._weigh(0.0)
            judge.find_objects(0.0, has_candidates=has_candidates)
            scene.learn(light.gains, SAMPLE_SECONDS)

    def resume(self) -> None:
        """What differs in the next frames, outside known objects, changed unseen."""
        self._resumed = _RESUMED_FRAMES

    @property
    def background(self) -> Image:
        planes = self._scene.inner[m.SCENE : m.SCENE + 3]
        return to_image(planes, is_grey=self._reader.is_grey)

    def state(self) -> State:
        flags = self._as_arrays, self._reader.is_grey
        return self._scene.state() | {
            "view": np.array(
                [*(self._size or ()), *self._offset, self._gauged, self._resumed, *flags], np.int64
            ),
            "flurry": np.array(self._judge.flurry),
            "upheaval": np.array(astuple(self._upheaval)),
        }

    def restore(self, state: State) -> None:
        width, height, dx, dy, self._gauged, self._resumed, *flags = state["view"].tolist()
        self._allocate((width, height))
        self._scene.restore(state)
        self._offset = dx, dy
        self._as_arrays, self._reader.is_grey = map(bool, flags)
        self._judge.flurry = float(state["flurry"])
        self._upheaval = Upheaval(*state["upheaval"].reshape(len(astuple(Upheaval()))).tolist())

    def _read(self, picture: Picture) -> Bytes:
        is_first = self._size is None
        if is_first:
            self._allocate(picture.size)
        planes = self._reader.read(picture, as_array=self._as_arrays)
        if is_first:
            self._start(planes)
        return planes

    def _allocate(self, size: Size) -> None:
        self._size, analysed = size, analysis_size(size, self._settings.smallest(size))
        self._reader, self._scene = PlaneReader(analysed), Scene(analysed)
        self._blobs = Blobs(self._scene)
        self._judge = Judge(self._scene, self._blobs, 4 ** (1 - 2 * self._settings.sensitivity))

    def _start(self, planes: Bytes) -> None:
        self._scene.start(planes)
        self._offset, self._upheaval, self._gauged = (0, 0), Upheaval(), 0

    def _steady(self, planes: Bytes, elapsed: float) -> bool:
        """Lay the frame over the scene. True if the camera has come to rest far from its mark."""
        scene, previous = self._scene, self._offset
        self._offset = offset = find_offset(scene, planes[0], previous)
        if self._settings.learn and self._upheaval.has_settled(offset, previous, elapsed):
            scene.move(planes, offset)
            self._offset = 0, 0
            return is_far(offset, scene)
        scene.show(planes, offset)
        return False

    def _weigh(self, elapsed: float) -> tuple[Light, bool]:
        """The light, and whether any pixel is a candidate."""
        settings, light = self._settings, measure(self._scene)
        self._scene.weigh(light.gains, has_colour=light.has_colour)
        hold = settings.hold if settings.learn else math.inf
        return light, self._scene.choose(self._threshold, elapsed, hold) | self._blobs.adopt_greys()

    def _finish(self, light: Light) -> Bytes:
        if self._filter:
            return self._filter(self._scene.inner[m.OBJECT].copy())
        outline(self._scene, self._blobs, self._threshold, has_colour=light.has_colour)
        return np.asarray(self._scene.inner[m.RESULT])
