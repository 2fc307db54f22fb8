"""Reading every frame only around activity."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from math import ceil, inf
from typing import cast

from whatmoved.records.picture import Frame
from whatmoved.settings import Settings
from whatmoved.video.pictures import DecodedPicture
from whatmoved.video.read.file import VideoFile
from whatmoved.video.read.joined import JoinedRecording
from whatmoved.video.read.sequence import ImageSequence
from whatmoved.video.skim.change_meter import ChangeMeter
from whatmoved.video.skim.packet_skim import KEYFRAME_INTERVAL, PROBE_INTERVAL, Probe, skim_packets
from whatmoved.video.source import Recording

BEFORE = 1.0
AFTER = 1.5
"""Seconds read in full before a change, and after the last one."""

HELD_PIXELS = 40_000_000


def skim(
    recording: Recording, settings: Settings, start: float = 0.0, end: float | None = None
) -> Iterator[Frame]:
    """`recording.frames`, all there around activity and seconds apart elsewhere.

    Times and numbers stay true, and the last frame always comes.
    """

    def read(file: Recording, start: float, end: float | None) -> Generator[Frame]:
        meter = ChangeMeter(file.size, settings, recording.size)
        return _Skimmer(file, meter, end, settings.shortest_sure).frames(start)

    if isinstance(recording, JoinedRecording):
        return recording.in_background(recording.join(read, start, end))
    return recording.in_background(read(recording, start, end))


class _Skimmer:
    """Decodes in full until all is still, then skims until something changes, and so on."""

    def __init__(
        self, file: Recording, meter: ChangeMeter, end: float | None, unseen: float
    ) -> None:
        self._file, self._meter, self._end, self._unseen = file, meter, end, unseen
        self._given = -inf

    def frames(self, start: float) -> Generator[Frame]:
        changed_at = start
        while (keyframe := (yield from self._decode_fully(start, changed_at))) is not None:
            still_at, changed_at = yield from self._skim(keyframe)
            start = max(min(still_at, changed_at - BEFORE - PROBE_INTERVAL), self._given + 1e-5)

    def _decode_fully(
        self, start: float, changed_at: float
    ) -> Generator[Frame, None, Frame | None]:
        """Decode every frame up to a keyframe from which skimming can go on, and return that.

        Still frames on the way are held back, and given only if a change follows closely.
        """
        file, probed = self._file, -inf
        most = HELD_PIXELS / (file.size[0] * file.size[1])
        seconds = min(BEFORE, max(most / file.fps, 1.2 * PROBE_INTERVAL))
        held: deque[Frame] = deque(maxlen=ceil(seconds * file.fps) + 1)
        with closing(file.decode(start, self._end)) as frames:
            for frame in frames:
                held.append(frame)
                is_keyframe = cast(DecodedPicture, frame.picture).frame.key_frame
                may_stop = is_keyframe and frame.time > changed_at + AFTER
                if may_stop or frame.after_gap or frame.time - probed >= PROBE_INTERVAL:
                    probed = frame.time
                    if self._meter.changed(frame.picture, frame.time) or frame.after_gap:
                        changed_at, may_stop = max(changed_at, frame.time), False
                if may_stop:
                    return frame
                if frame.time <= changed_at + AFTER:
                    yield from map(self._give, held)
                    held.clear()
                elif held[0].time - self._given > KEYFRAME_INTERVAL:
                    yield self._give(held.popleft())
        yield from map(self._give, held)
        return None

    def _give(self, frame: Frame) -> Frame:
        self._given = frame.time
        return frame

    def _skim(self, first: Frame) -> Generator[Frame, None, tuple[float, float]]:
        """A keyframe now and then, from which the detector follows the light.

        Returns the last time at which all was still, and the time of the change or infinity.
        """
        still_at, held = first.time, None
        with closing(self._probes(first)) as probes:
            for time, picture, index in probes:
                if self._end is not None and time >= self._end:
                    break
                if picture is None or self._meter.changed(picture, time):
                    return still_at, time
                still_at = max(still_at, time)
                if held is not None and held.time < time - BEFORE:
                    yield self._give(held)
                    held = None
                if index is not None and held is None and time - self._given > KEYFRAME_INTERVAL:
                    held = Frame(picture, time, index)
        return still_at, inf

    def _probes(self, first: Frame) -> Generator[Probe]:
        file, end = self._file, inf if self._end is None else self._end
        if isinstance(file, VideoFile):
            yield from skim_packets(file, first.time, end, first.index, self._unseen)
            return
        assert isinstance(file, ImageSequence)
        step = max(int(PROBE_INTERVAL * file.fps), 1)
        indexes = range(first.index + step, len(file.times), step)
        with closing(file.decode_indexes(indexes)) as frames:
            for frame in frames:
                yield Probe(frame.time, None if frame.after_gap else frame.picture, frame.index)
