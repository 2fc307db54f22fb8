"""Bringing the state of a detector saved in format 1 up to today's."""

from dataclasses import astuple

import numpy as np

from whatmoved.background.auto.scene_change import SceneChange
from whatmoved.records.picture import State
from whatmoved.tracking.targets import BRIEF, CONFIRMED, TARGET

_NUMBERS = (
    "x y vx vy expected_x expected_y first_x first_y width height usual_area born seen studied "
    "confidence neck neck_x neck_y sliver x1 y1 x2 y2 area sum_x sum_y"
)
_TARGET_1 = np.dtype(
    [(name, "<f8") for name in _NUMBERS.split()]
    + [(name, "<i8") for name in ("id", "blob", "next", "travelled")]
    + [("appearance", "<f4", (10, 10, 4))]
)


def upgraded(state: State) -> State:
    """The state itself if it is current. What format 1 did not know is learned from now on."""
    if "tracker.targets" not in state or "tracker.shape" in state:
        return state
    old = np.ascontiguousarray(state["tracker.targets"]).view(_TARGET_1)
    targets = np.zeros(len(old), TARGET)
    for name in set(_TARGET_1.names or ()) & set(TARGET.names or ()):
        targets[name] = old[name]
    targets["origin"] = np.transpose([old[side] for side in ("x1", "y1", "x2", "y2")])
    targets["sightings"], targets["moved_at"], targets["clear_at"] = 2, old["seen"], old["seen"]
    targets["doubt"] = np.where(old["travelled"], CONFIRMED, BRIEF)
    targets["travelled_at"] = np.where(old["travelled"], old["seen"], -np.inf)
    state = state | {"tracker.targets": targets, "tracker.shape": np.zeros(0, np.int64)}
    state |= {"tracker.count": np.array(len(targets)), "verdicts": np.zeros(0, np.int64)}
    if "method.upheaval" in state:
        state["method.scene_change"] = np.array(astuple(SceneChange(*state["method.upheaval"][:1])))
        state["method.gate.skipped"] = np.array(-1e-9)
        state["method.levels"] = np.array([0.0, 1.0, 0.0])
    return state
