"""The mouse video's arena, and idTracker's positions."""

import numpy as np

import whatmoved as wm
from whatmoved.activity.animals import smoothed

MIDDLE, RADIUS = (309, 234), 148
CENTRE = wm.Zone.circle("centre", MIDDLE, RADIUS)
"""Half of the arena's floor."""


def beside_idtracker(result, data):
    """The result's distance and time in the centre, as shares of idTracker's."""
    table = data / "animals" / "mouse_idtracker.txt"
    places = np.loadtxt(table, skiprows=1, usecols=(0, 1))[: result.frames]
    path = smoothed(np.arange(len(places)) / result.fps, places, result.settings.smoothing)
    distance = np.hypot(*np.diff(path, axis=0).T).sum()
    seconds = (np.hypot(*(path - MIDDLE).T) < RADIUS).sum() / result.fps
    anywhere, inside = result.measures
    return anywhere.distance / distance, inside.seconds / seconds
