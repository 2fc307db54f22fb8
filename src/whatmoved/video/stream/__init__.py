"""Cameras, webcams and standard input as sources."""

from whatmoved.address import Address
from whatmoved.video.stream.source import LiveStream, Notice

__all__ = ["LiveStream", "Notice", "open_live"]


def open_live(
    source: str | int | Address,
    *,
    fps: float | None = None,
    timeout: float = 5.0,
    wait: float | None = None,
) -> LiveStream:
    """Connect and wait for the first picture, or raise an `InputError` that says why not.

    See `LiveStream` for the arguments.
    """
    return LiveStream(source, fps=fps, timeout=timeout, wait=wait).open()
