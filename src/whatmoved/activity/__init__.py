"""From objects in single frames to tracks, events, crossings and zone visits."""

from whatmoved.activity.intervals import totals_per_interval
from whatmoved.activity.monitor import Activity

__all__ = ["Activity", "totals_per_interval"]
