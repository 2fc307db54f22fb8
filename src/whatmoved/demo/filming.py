"""The scene as a video file."""

from collections.abc import Callable
from pathlib import Path

from whatmoved.demo import scene
from whatmoved.demo.artwork import SIZE
from whatmoved.video import VideoWriter


def film(folder: Path, progress: Callable[[float], None] | None = None) -> Path:
    """Write the scene in `folder` and return its path. `progress` takes the seconds written."""
    path = folder / "demo-street.mp4"
    with VideoWriter(path, SIZE, fps=scene.FPS) as writer:
        for frame, time in scene.frames():
            writer.write(frame, time)
            if progress:
                progress(time)
    return path
