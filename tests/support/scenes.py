"""Generated scenes with known answers, and a run of the detector over them."""

from dataclasses import dataclass, field

import cv2
import numpy as np

import whatmoved as wm
from whatmoved.activity import Activity
from whatmoved.settings.activity import ActivitySettings

SIZE = (320, 240)
RED = (40, 40, 200)


def ripples(random, size, sigma):
    """Smooth noise with a standard deviation of 1. `sigma` may be (across, down)."""
    across, down = np.broadcast_to(sigma, 2)
    noise = random.standard_normal(size[::-1], np.float32)
    noise = cv2.GaussianBlur(noise, (0, 0), float(across), sigmaY=float(down))
    return noise / noise.std()


def yard(size=SIZE, seed=0):
    """A float picture with patches of colour and fine texture."""
    random, small = np.random.default_rng(seed), (SIZE[0] + 80, SIZE[1] + 60)
    colour = np.dstack([ripples(random, small, 20) for _ in range(3)]) * 12
    light = 125 + 16 * np.sign(ripples(random, small, 12)) + 7 * ripples(random, small, 1.2)
    return cv2.resize(colour + light[..., None], size, interpolation=cv2.INTER_CUBIC)


def with_box(picture, x, y=100, size=(24, 40), colour=RED):
    picture = picture.copy()
    x, y = round(x), round(y)
    picture[max(y, 0) : max(y + size[1], 0), max(x, 0) : max(x + size[0], 0)] = colour
    return picture


def film(picture_at, seconds, fps=25, noise=1.5):
    """uint8 frames of a function of time, with sensor noise."""
    random, grain = np.random.default_rng(1), None
    for index in range(round(seconds * fps)):
        picture = picture_at(index / fps)
        if grain is None:
            grain = noise * random.standard_normal(picture.size + 9999, np.float32)
        start = random.integers(9999)
        noisy = picture + grain[start : start + picture.size].reshape(picture.shape)
        yield noisy.clip(0, 255).astype(np.uint8)


def walk(seconds=2.0):
    """Frames in which a box comes in from the left after half a second."""
    ground = yard()
    return list(film(lambda t: with_box(ground, 100 * t - 74), seconds))


@dataclass
class Run:
    times: list = field(default_factory=list)
    boxes: list = field(default_factory=list)
    events: list = field(default_factory=list)
    changes: list = field(default_factory=list)

    def between(self, start, end=np.inf):
        """Each frame's boxes in a span of time, which must hold some frames."""
        found = [b for t, b in zip(self.times, self.boxes, strict=True) if start <= t < end]
        assert found
        return found

    def follows(self, box_at, start, end=np.inf, slack=3):
        """The share of frames in a span whose one object has the given box."""
        times = [t for t in self.times if start <= t < end]
        return np.mean(
            [
                len(boxes) == 1 and np.abs(np.subtract(boxes[0], box_at(t))).max() <= slack
                for t, boxes in zip(times, self.between(start, end), strict=True)
            ]
        )


def run(frames, detector=None, **options):
    detector, result, activity = detector or wm.Detector(**options), Run(), None
    for frame in frames:
        moment = detector.update(frame)
        activity = activity or Activity(ActivitySettings(), moment.picture.size)
        result.times.append(moment.time)
        result.boxes.append([found.box for found in moment.objects])
        result.events += [each for each in activity.update(moment) if each.kind == "event"]
        result.changes += [moment.time] * moment.scene_changed
    result.events += [each for each in activity.finish() if each.kind == "event"]
    return result
