"""A container that takes its name only once it is whole."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

import av
from av.container import OutputContainer

from whatmoved.atomic import atomic_path
from whatmoved.errors import OutputError


@contextmanager
def _open_output(path: Path) -> Iterator[OutputContainer]:
    is_mkv = path.suffix == ".mkv"
    form, options = ("matroska", {}) if is_mkv else ("mp4", {"movflags": "faststart"})
    with atomic_path(path) as partial:
        try:
            with av.open(f"file:{partial}", "w", form, container_options=options) as container:
                yield container
        except av.FFmpegError as error:
            raise OutputError(f"cannot write {path}: {error.strerror}") from error


class VideoOutput:
    """An MP4 or `.mkv` being written. Any error, or leaving a `with` block by one, discards it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._stack = ExitStack()
        self._container = self._stack.enter_context(_open_output(path))
        self._is_open = True

    def close(self) -> None:
        """Finish the file and give it its name."""
        if self._is_open:
            self._is_open = False
            with self._stack:
                self._finish()

    def abort(self) -> None:
        """Stop and leave no file."""
        self.__exit__(GeneratorExit, GeneratorExit(), None)

    def _finish(self) -> None:
        """Write whatever is still held."""

    @contextmanager
    def _discarding_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.__exit__(type(error), error, error.__traceback__)
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if error is None:
            self.close()
        else:
            self._is_open = False
            self._stack.__exit__(kind, error, traceback)
