"""Watching cameras for as long as it takes, and telling others at once."""

from whatmoved.live.cameras import plan_cameras
from whatmoved.live.session import Session

__all__ = ["Session", "plan_cameras"]
