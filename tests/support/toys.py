"""Coloured blocks that move, and a scripted model that knows them by their colour."""

import cv2
import numpy as np

from tests.support.videos import backdrop, write_video

SIZE, FPS = (320, 240), 10
RED, PINK, BLUE, YELLOW = (30, 30, 230), (220, 40, 230), (230, 40, 30), (30, 230, 230)
CLASSES = {RED: "person", PINK: "person", BLUE: "car"}
"""The model does not know what is yellow."""
GATE = "gate=160,0,160,240"


def block(colour, start, end, *, top=90, size=(24, 60), way=(4, 290)):
    """One that goes along `way` from `start` to `end`, as a function from time to its box."""

    def at(time):
        if start <= time < end:
            x = round(np.interp(time, (start, end), way))
            return colour, (x, top, x + size[0], top + size[1])
        return None

    return at


def pictures(seconds, blocks, fps=FPS):
    """Later blocks are in front."""
    still = backdrop(SIZE)
    weave = cv2.resize(np.random.default_rng(1).uniform(-15, 15, (25, 25)), (100, 100))[..., None]
    for index in range(round(seconds * fps)):
        picture = still.copy()
        for colour, (x1, y1, x2, y2) in filter(None, (each(index / fps) for each in blocks)):
            part = picture[y1:y2, x1:x2]
            part[:] = colour + weave[: part.shape[0], : part.shape[1]]
        yield picture


def film(path, seconds, blocks, fps=FPS):
    return write_video(path, pictures(seconds, blocks, fps), fps=fps, gop=fps)


def parade(path):
    """A person, a car and something unknown cross in turn, at 1, 6 and 11 seconds."""
    blocks = block(RED, 1, 4), block(BLUE, 6, 9, size=(60, 34)), block(YELLOW, 11, 14)
    return film(path, 15, blocks)


class Scripted:
    """A model. `calls` counts the pictures that it was shown."""

    def __init__(self):
        self.calls = 0

    def __call__(self, image):
        self.calls += 1
        found = []
        for colour, name in CLASSES.items():
            near = cv2.inRange(image, np.subtract(colour, 50), np.add(colour, 50))
            near = cv2.morphologyEx(near, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
            for x, y, width, height, _ in cv2.connectedComponentsWithStats(near)[2][1:]:
                found.append(((x, y, x + width, y + height), name, 0.9))
        return found
