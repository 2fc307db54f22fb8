"""Cameras, webcams and standard input as sources."""

from whatmoved.video.stream.source import LiveStream, Notice

__all__ = ["LiveStream", "Notice"]
