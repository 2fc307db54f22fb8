"""What an animal study measures. Lengths are centimetres, or pixels without a scale."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Unit = Literal["cm", "px"]


@dataclass(frozen=True, slots=True, eq=False)
class Animal:
    """One animal's path through a trial.

    Attributes:
        id: Counts from 1, and is also that of its track.
        times: N times: every frame in which it was seen.
        path: N × 2: its anchor in `unit`, neither thinned nor smoothed.
        length: The median of its box's longer side.
        distance: Along the smoothed path.
    """

    id: int
    times: NDArray[np.float64] = field(repr=False)
    path: NDArray[np.float64] = field(repr=False)
    length: float
    distance: float
    unit: Unit

    @property
    def start(self) -> float:
        return float(self.times[0])

    @property
    def end(self) -> float:
        return float(self.times[-1])


@dataclass(frozen=True, slots=True)
class Bout:
    """A span in which an animal was immobile."""

    animal: int
    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start


@dataclass(frozen=True, slots=True)
class Measure:
    """What an animal did from `start` to `end`, in a zone or, where that is None, anywhere.

    Attributes:
        seconds: The time that it spent there.
        speed: Its mean, in `unit` a second.
        immobile: The seconds of that time that lie in bouts of immobility.
        bouts: How many of those began there.
        entries: How often it came in from outside.
        latency: Seconds from `start` until it was first there; None if it never was.
        unseen: The seconds there in which it was out of sight, and its path is a straight line.
    """

    animal: int
    zone: str | None
    start: float
    end: float
    seconds: float
    distance: float
    speed: float | None
    immobile: float
    bouts: int
    entries: int
    latency: float | None
    unseen: float
    unit: Unit


@dataclass(frozen=True, slots=True)
class IntervalMeasure(Measure):
    """A `Measure` over one interval of a trial."""
