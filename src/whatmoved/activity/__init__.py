"""From objects in single frames to tracks, events, crossings and zone visits."""

from whatmoved.activity.lines import totals_per_interval
from whatmoved.activity.monitor import Activity
from whatmoved.activity.tracker import Tracker

__all__ = ["Activity", "Tracker", "totals_per_interval"]
