"""Carrying audio of any codec into an MP4 as AAC."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer, OutputContainer
from numpy.typing import NDArray

AUDIO_LAG = 1.5
"""Seconds by which a file may store audio later than the picture that it belongs to."""

RATE = 48_000
DRIFT = RATE // 20
"""Samples by which audio may stray from its timestamps before it is padded or trimmed."""


class Audio(NamedTuple):
    """Stereo samples, 2 × N at `RATE`, and the time of the first in seconds."""

    time: float
    samples: NDArray[np.float32]

    def between(self, start: float, end: float) -> Audio:
        first, last = (max(round((each - self.time) * RATE), 0) for each in (start, end))
        return Audio(self.time + first / RATE, self.samples[:, first:last])

    def later(self, seconds: float) -> Audio:
        return Audio(self.time + seconds, self.samples)


def audio_stream(container: InputContainer) -> AudioStream | None:
    """The first audio stream that can be decoded."""
    usable = (s for s in container.streams.audio if s.codec_context and s.codec_context.sample_rate)
    return next(usable, None)


class AudioDecoder:
    """Audio packets to `Audio`. Damaged packets give none."""

    def __init__(self, stream: AudioStream) -> None:
        self._context = stream.codec_context
        self._tick = float(stream.time_base)
        self._resampler = av.AudioResampler("fltp", "stereo", RATE)

    def decode(self, packet: av.Packet[AudioStream]) -> Iterator[Audio]:
        if packet.pts is None:
            return
        time = packet.pts * self._tick
        with suppress(av.FFmpegError, ValueError):
            for frame in self._context.decode(packet):
                frame.pts = None
                for piece in self._resampler.resample(frame):
                    yield Audio(time, piece.to_ndarray().astype(np.float32, copy=False))
                    time += piece.samples / RATE


class AudioTrack:
    """An AAC stream that keeps in step with the times it is given."""

    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._stream = container.add_stream("aac", RATE, {"aac_coder": "fast"}, layout="stereo")
        self._written = 0

    def write(self, audio: Audio) -> None:
        due = round(audio.time * RATE)
        while due - self._written > DRIFT:
            self._encode(np.zeros((2, min(due - self._written, RATE)), np.float32))
        overlap = self._written - due
        self._encode(audio.samples[:, overlap:] if overlap > DRIFT or due < 0 else audio.samples)

    def finish(self) -> None:
        self._container.mux(self._stream.encode(None))

    def _encode(self, samples: NDArray[np.float32]) -> None:
        if samples.size:
            frame = av.AudioFrame.from_ndarray(np.nan_to_num(samples), "fltp", "stereo")
            frame.rate, frame.pts, frame.time_base = RATE, self._written, Fraction(1, RATE)
            self._written += frame.samples
            self._container.mux(self._stream.encode(frame))
