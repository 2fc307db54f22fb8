"""Clips of matches, and their digest across files. Only this part of a search needs the videos."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from whatmoved.activity.events import prominence
from whatmoved.activity.sightings import Rows
from whatmoved.batch.inputs import Input, find_inputs
from whatmoved.errors import InputError
from whatmoved.records.archive import Matches
from whatmoved.records.clock import ROUNDING
from whatmoved.records.matches import Match
from whatmoved.records.picture import Frame, Image, Size, display_size
from whatmoved.records.result import Failure, ScanResult
from whatmoved.records.spans import Span, merge_spans
from whatmoved.render.crops import crop_around
from whatmoved.render.drawing import Pen
from whatmoved.render.overlay import Overlay
from whatmoved.results.locating import Locator
from whatmoved.results.lookup import Lookup
from whatmoved.results.origin import parts_at
from whatmoved.settings import Settings
from whatmoved.video import Recording, VideoWriter
from whatmoved.video.clips import append_spans, cut_clip, encode_clip


class Footage:
    """The videos behind an answer, of which one is open at a time.

    Args:
        videos: Files or folders in which to look first.
    """

    def __init__(self, found: Matches, settings: Settings, videos: Sequence[Path]) -> None:
        self._found, self._settings = found, settings
        self._results = {result.folder: result for result in found.results}
        self._locator = Locator([*(each.path for each in find_inputs(videos)), *videos])
        self._inputs: dict[Path | None, Input] = {}
        self._open: tuple[ScanResult, Recording] | None = None
        self._stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def crop(self, match: Match) -> bytes | None:
        """For results that hold no crops, if their video is at hand."""
        result = self._results[match.folder]
        with suppress(InputError):
            return crop_from_video(self._source(result), result, match.track)
        return None

    def write_clip(self, match: Match, folder: Path, stem: str) -> str | None:
        """Returns its path inside the folder."""
        result, span, clock = self._results[match.folder], self._padded(match), match.start_clock
        minutes, seconds = divmod(int(match.start), 60)
        at = (
            f"{clock:%Y%m%d-%H%M%S}"
            if clock
            else f"{minutes // 60}h{minutes % 60:02}m{seconds:02}s"
        )
        path = folder / "clips" / f"{stem}-{at}.mp4"
        with self._noting_failure(result):
            source = self._source(result)
            if self._settings.overlay:
                clip = encode_clip(source, [span], path, _drawer(result, [match]))
            else:
                clip = cut_clip(source, *span, path)
            return clip.path.relative_to(folder).as_posix()
        return None

    def write_digest(self, path: Path) -> None:
        """Every frame says which file and time it is from. Smaller videos get black borders."""
        shapes: dict[Path | None, tuple[Size, float, bool]] = {}
        for result in filter(lambda each: each.matches, self._found.results):
            with self._noting_failure(result):
                source = self._source(result)
                size = display_size(source.size, source.pictures.pixel_aspect)
                shapes[result.folder] = size, source.fps, source.has_audio
        if not shapes:
            return
        sizes, rates, sounds = zip(*shapes.values(), strict=True)
        size, length = max(sizes, key=lambda each: each[0] * each[1]), 0.0
        with VideoWriter(path, size, fps=max(rates), audio=any(sounds)) as writer:
            for result, span, matches in self._stretches():
                with self._noting_failure(result):
                    draw = _drawer(result, matches, bare=not self._settings.overlay)
                    draw = _fitted(draw, size, Path(result.source).name)
                    shown = append_spans(self._source(result), [span], writer, length, draw)
                    length += sum(end - start for start, end in shown)

    def write_annotated(self, folder: Path) -> None:
        for number, result in enumerate(self._found.results, 1):
            if result.matches:
                spans = result.searched or [(result.start, result.end)]
                path = folder / f"{number}-{Path(result.source).stem[:50]}.mp4"
                with self._noting_failure(result):
                    encode_clip(self._source(result), spans, path, _drawer(result, result.matches))

    def _padded(self, match: Match) -> Span:
        return max(match.start - self._settings.before, 0.0), match.end + self._settings.after

    def _stretches(self) -> list[tuple[ScanResult, Span, list[Match]]]:
        """The matches in the order of time, joined where their clips would overlap."""
        groups: list[list[Match]] = []
        latest: dict[Path | None, tuple[list[Match], float]] = {}
        for match in self._found:
            (start, end), (group, until) = self._padded(match), latest.get(match.folder, ([], -1))
            if start > until:
                groups.append(group := [])
            group.append(match)
            latest[match.folder] = group, max(end, until)
        return [
            (self._results[group[0].folder], span, group)
            for group in groups
            for span in merge_spans(map(self._padded, group))
        ]

    def _source(self, result: ScanResult) -> Recording:
        if self._open is None or self._open[0] is not result:
            self._stack.close()
            self._open = None
            if result.folder not in self._inputs:
                self._inputs[result.folder] = self._locate(result)
            source = self._inputs[result.folder].open(fps=result.settings.fps)
            self._open = result, self._stack.enter_context(source)
        return self._open[1]

    def _locate(self, result: ScanResult) -> Input:
        try:
            path = self._locator.find(result)
        except InputError:
            cause = "no clips, as the video that was scanned cannot be found; name it with --videos"
            return Input(Path(result.source), problem=f"{result.source}: {cause}")
        if result.origin:
            return Input(path, parts_at(result.origin, path))
        return find_inputs([path], join=True)[0]

    @contextmanager
    def _noting_failure(self, result: ScanResult) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if (failure := Failure(result.source, str(error))) not in self._found.failures:
                self._found.failures.append(failure)


def crop_from_video(source: Recording, result: ScanResult, track: int) -> bytes:
    """An object where it is most prominent, as a JPEG file."""
    [rows] = Lookup(result).sightings([track])
    best = rows[prominence(rows["box"].T, rows["area"], result.size).argmax()]
    picture = source.frame_at(best["time"] - ROUNDING).picture
    return crop_around(picture, tuple(best["box"].tolist()))


def _drawer(
    result: ScanResult, matches: Sequence[Match], *, bare: bool = False
) -> Callable[[Frame], Image]:
    """Draws the time and, unless `bare`, these objects with the lines and zones."""
    overlay = Overlay(Settings() if bare else result.settings, clock=result.clock)
    overlay.labels = {match.track: match.label for match in matches}
    ids = [] if bare else [match.track for match in matches]
    tracks: list[Rows] = Lookup(result).sightings(ids) if ids else []
    times = [np.ascontiguousarray(rows["time"]) for rows in tracks]
    starts, ends = (np.array([each[side] for each in times]) for side in (0, -1))

    def draw(frame: Frame) -> Image:
        boxes, early, late = {}, frame.time - ROUNDING, frame.time + ROUNDING
        for each in np.flatnonzero((starts <= late) & (ends >= early)):
            if times[each][row := times[each].searchsorted(early)] <= late:
                boxes[ids[each]] = tuple(tracks[each]["box"][row].tolist())
        return overlay.draw_image(frame.picture, frame.time, boxes)

    return draw


def _fitted(draw: Callable[[Frame], Image], size: Size, name: str) -> Callable[[Frame], Image]:
    def fit(frame: Frame) -> Image:
        image = draw(frame)
        if (own := image.shape[1::-1]) != size:
            scale = min(size[0] / own[0], size[1] / own[1])
            width, height = (max(round(side * scale), 1) for side in own)
            inner, image = cv2.resize(image, (width, height)), np.zeros((*size[::-1], 3), np.uint8)
            image[(size[1] - height) // 2 :, (size[0] - width) // 2 :][:height, :width] = inner
        Pen(image, size).label(name, (size[0], size[1]))
        return image

    return fit
