"""What image folders and TIFF stacks share: separate pictures, each with a time."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager

from av import VideoFrame

from whatmoved.errors import InputError
from whatmoved.records.picture import Frame, Picture
from whatmoved.video.pictures import Orientation, PictureMaker
from whatmoved.video.read.gaps import clock
from whatmoved.video.read.sampling import spread
from whatmoved.video.source import LOOK_AHEAD, Recording

ReadImage = Callable[[int], VideoFrame]
"""Decodes the image with this index, or raises an `InputError`."""


class ImageSequence(Recording):
    """Images that can each be decoded alone.

    Attributes:
        times: Each image's time in seconds.
    """

    times: list[float]

    @abstractmethod
    def _reader(self) -> AbstractContextManager[ReadImage]: ...

    @abstractmethod
    def _label(self, index: int) -> str:
        """What a message calls an image."""

    def _begin_steady(self, count: int, fps: float) -> None:
        self._begin([index / fps for index in range(count)], fps)

    def _begin(self, times: list[float], fps: float) -> None:
        self.times, self.fps, self.frame_count = times, fps, len(times)
        self.duration = round(times[-1] + 1 / fps, 9)
        causes = []
        with self._reader() as read:
            for index in range(len(times)):
                try:
                    self.pictures = PictureMaker(read(index))
                except InputError as error:
                    causes.append(str(error))
                else:
                    self.size = self.pictures.size
                    return
        raise InputError(f"{self.name}: {causes[0]}")

    def _span(self, start: float, end: float | None) -> range:
        last = len(self.times) if end is None else bisect_left(self.times, end - 1e-7)
        return range(bisect_left(self.times, start - 1e-7), last)

    def decode(self, start: float = 0.0, end: float | None = None) -> Generator[Frame]:
        return self.decode_indexes(self._span(start, end))

    def decode_indexes(self, indexes: Iterable[int]) -> Generator[Frame]:
        """The frames with these indexes, but for damaged ones."""
        size, jumped = self.size, False
        with self._reader() as read:
            for index in indexes:
                time = self.times[index]
                try:
                    image = read(index)
                except InputError as error:
                    self.warn(f"{error}; no frame at {clock(time)}")
                    jumped = True
                    continue
                orientation = Orientation.of(image)
                previous, size = size, orientation.size(image.width, image.height)
                if size != previous:
                    self.warn(self.change_of_size(size, self._label(index)))
                picture = self.pictures(image, orientation)
                yield Frame(picture, time, index, jumped or size != previous)
                jumped = False

    def sample(self, count: int, start: float = 0.0, end: float | None = None) -> list[Picture]:
        span = self._span(start, end)[: max(len(self._span(start, start + LOOK_AHEAD)), count)]
        return [frame.picture for frame in self.decode_indexes(spread(span, count))]
