"""Watching cameras until stopped, and sending messages as things happen."""

from whatmoved.live.cameras import plan_cameras
from whatmoved.live.session import Session

__all__ = ["Session", "plan_cameras"]
