"""A road in perspective, filmed by a pinhole camera, with vehicles of known speed."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tests.support.scenes import film, ripples

SIZE = (640, 360)
LANE = 3.5
LINE_AT = 22
"""Metres along the road."""

MOTORWAY = [(993, 696, 0, 0), (1186, 696, 3.65, 0), (923, 467, 3.65, 18), (817, 465, 0, 18)]
"""The ground of traffic_camera.mp4: a lane's width, and two periods of its dashes."""


class Vehicle(NamedTuple):
    """It passes `LINE_AT` at `time`. A negative speed, in km/h, comes towards the camera."""

    time: float
    speed: float
    size: tuple[float, float, float]
    colour: tuple[int, int, int]


CAR, LORRY = (1.8, 4.4, 1.5), (2.5, 10, 3.6)
VEHICLES = (
    Vehicle(2.5, 50, CAR, (40, 40, 200)),
    Vehicle(6, -88, CAR, (230, 230, 230)),
    Vehicle(9, 78, LORRY, (200, 90, 30)),
    Vehicle(13, -62, LORRY, (40, 200, 230)),
    Vehicle(16, 120, CAR, (60, 170, 50)),
    Vehicle(19.5, -35, CAR, (190, 60, 170)),
)


class Road:
    """Seen from 8 m up and `aside` metres to its left, looking at the line."""

    def __init__(self, aside=0.0):
        self._place = np.array([-aside, 0, 8.0])
        ahead = np.array([0, LINE_AT, 0]) - self._place
        ahead /= np.linalg.norm(ahead)
        right = np.array([ahead[1], -ahead[0], 0]) / math.hypot(*ahead[:2])
        self._axes = np.array([right, np.cross(ahead, right), ahead])
        corners = [(-LANE, 16), (LANE, 16), (LANE, 34), (-LANE, 34)]
        self.ground = [(*self.pixels([(*each, 0)])[0].tolist(), *each) for each in corners]
        self.line = self.line_at(LINE_AT)

    def line_at(self, along):
        return self.pixels([(-12, along, 0), (12, along, 0)]).ravel().tolist()

    def pixels(self, points):
        seen = (np.array(points) - self._place) @ self._axes.T
        return 600 * seen[:, :2] / seen[:, 2:].clip(0.5) + np.divide(SIZE, 2)

    def frames(self, seconds=22):
        empty = np.full((*SIZE[::-1], 3), (70, 125, 95), np.uint8)
        self._fill(empty, _corners(0, 150, (2 * LANE + 1, 295, 0)), (105, 100, 100))
        for along in range(5, 150, 9):
            self._fill(empty, _corners(0, along, (0.15, 3, 0)), (215, 215, 215))
        grain = 4 * ripples(np.random.default_rng(0), SIZE, 1.5)[..., None]
        empty = cv2.convertScaleAbs(empty + grain)
        return film(lambda time: self._with_vehicles(empty.copy(), time), seconds)

    def _with_vehicles(self, picture, time):
        places = [(LINE_AT + (time - each.time) * each.speed / 3.6, each) for each in VEHICLES]
        for along, vehicle in sorted(places, reverse=True):
            if 0 < along < 90:
                corners = _corners(math.copysign(LANE / 2, vehicle.speed), along, vehicle.size)
                self._fill(picture, corners, [0.7 * level for level in vehicle.colour])
                self._fill(picture, corners[1::2], vehicle.colour)
        return picture

    def _fill(self, picture, points, colour):
        outline = cv2.convexHull(np.rint((self.pixels(points) - 0.5) * 16).astype(np.int32))
        cv2.fillConvexPoly(picture, outline, colour, cv2.LINE_AA, 4)


def _corners(across, along, size):
    width, length, height = size
    sides = -0.5, 0.5
    return [
        (across + x * width, along + y * length, z)
        for x in sides
        for y in sides
        for z in (0, height)
    ]
