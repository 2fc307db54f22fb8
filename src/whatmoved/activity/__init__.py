"""From objects in single frames to tracks, events, crossings and zone visits.

`Activity` applies the rules frame by frame, and `survey` applies the same ones to stored tracks.
"""

from typing import TYPE_CHECKING, Any

from whatmoved.activity.intervals import totals_per_interval

if TYPE_CHECKING:
    from whatmoved.activity.monitor import Activity

__all__ = ["Activity", "totals_per_interval"]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        """`Activity` reads pictures, so it needs Numba and OpenCV. A search waits for neither."""
        if name != "Activity":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from whatmoved.activity.monitor import Activity

        return Activity
