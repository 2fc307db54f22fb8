"""The settings as keywords that a type checker can check, in every spelling that they take."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, time, timedelta
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from whatmoved.geometry import Line, Zone
from whatmoved.settings.detection import MethodName
from whatmoved.settings.labels import Model
from whatmoved.settings.query import Colour

if TYPE_CHECKING:
    from numpy.typing import NDArray

Duration = float | str | timedelta
Position = float | str | timedelta | date | time
File = str | PathLike[str]


class DetectionKeywords(TypedDict, total=False):
    method: MethodName
    sensitivity: float
    min_size: float | None
    hold: Duration | None
    learn: bool
    morphology: str | Iterable[Any] | None
    model: str | Iterable[str] | Mapping[str, float]
    ignore: Iterable[Any]


class ActivityKeywords(TypedDict, total=False):
    min_event: Duration
    merge_gap: Duration
    lines: Line | Iterable[Line | str | Mapping[str, Any] | tuple[str, Any]] | None
    zones: Zone | Iterable[Zone | str | Mapping[str, Any] | tuple[str, Any]] | None
    inputs: Iterable[Mapping[str, Any]]
    directions: Iterable[str]
    anchor: Literal["centre", "center", "bottom", "centroid", "body"]
    metres_per_pixel: float | None
    ground: Iterable[Iterable[float] | str] | None
    speed_unit: Literal["km/h", "mph", "m/s"]
    animals: int | None
    smoothing: Duration
    immobile_speed: float
    min_bout: Duration


class TimeKeywords(TypedDict, total=False):
    start: Position
    end: Position | None
    started_at: str | datetime | None
    timezone: str | None


class OutputKeywords(TypedDict, total=False):
    output: File | None
    video: bool
    clips: bool
    overlay: bool
    digest: bool
    before: Duration
    after: Duration
    report: bool
    interval: Duration


class _ReadingKeywords(DetectionKeywords, ActivityKeywords, TimeKeywords, total=False):
    fps: float | None
    look_ahead: bool
    background: File | NDArray[Any] | None
    fast: bool
    labels: bool | File | Model
    only: str | Iterable[str]


class ScanKeywords(_ReadingKeywords, OutputKeywords, total=False):
    masks: bool
    jobs: int | None
    piece_length: Duration | None


class WatchKeywords(_ReadingKeywords, total=False):
    timeout: Duration
    wait: Duration | None
    trust: File | Iterable[File]


class SearchKeywords(ActivityKeywords, TimeKeywords, OutputKeywords, total=False):
    direction: str | None
    daily: str | tuple[time | str, time | str] | None
    min_size: float | str | None
    max_size: float | str | None
    min_speed: float | str | None
    max_speed: float | str | None
    min_dwell: Duration | None
    max_dwell: Duration | None
    colour: Colour | Iterable[Colour] | None
    color: Colour | Literal["gray"] | Iterable[Colour | Literal["gray"]] | None
    label: str | Iterable[str] | None
    change: Literal["left", "removed", "any"] | None
    track: int | Iterable[int] | None
