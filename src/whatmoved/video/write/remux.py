"""Copying packets into a file without decoding the video."""

from contextlib import suppress
from pathlib import Path

import av
from av.audio.stream import AudioStream
from av.bitstream import BitStreamFilterContext
from av.packet import PacketSideData
from av.stream import Stream
from av.video.stream import VideoStream

from whatmoved.errors import OutputError
from whatmoved.video.audio import AudioDecoder, AudioTrack
from whatmoved.video.read.timestamps import Packet
from whatmoved.video.write.output import VideoOutput

MP4_VIDEO = {"h264", "hevc", "av1", "vp9", "mpeg4"}
MKV_VIDEO = {"mjpeg", "vp8", "mpeg1video", "mpeg2video", "msmpeg4v3", "ffv1", "prores"}
MP4_AUDIO = {"aac", "opus"}


def codec_of(stream: Stream) -> str:
    return stream.codec_context.codec.canonical_name if stream.codec_context else ""


class Remuxer(VideoOutput):
    """Writes packets from the first keyframe on, with times from 0. The packets stay unchanged.

    Audio that browsers cannot play, such as a camera's G.711, becomes AAC.

    Attributes:
        path: The name given, or that name with `.mkv` for a codec that MP4 cannot hold.
        start: The time of the first frame written, in seconds on the packets' clock, or None.
        end: The time at which the last frame ends.
    """

    def __init__(self, path: Path, video: VideoStream, audio: AudioStream | None = None) -> None:
        super().__init__(path if codec_of(video) in MP4_VIDEO else path.with_suffix(".mkv"))
        self.start: float | None = None
        self.end = 0.0
        self._video_index = video.index
        self._early_audio: list[Packet] = []
        self._last_dts: dict[int, int] = {}
        self._recoder: tuple[AudioDecoder, AudioTrack] | None = None
        with self._discarding_on_error():
            self._extractor = _parameter_set_extractor(video)
            self._copies = {video.index: self._copy_of(video)}
            if audio is not None and _can_copy(audio):
                self._copies[audio.index] = self._copy_of(audio)
            elif audio is not None:
                self._recoder = AudioDecoder(audio), AudioTrack(self._container)
        self._audio_index = None if audio is None else audio.index

    def write(self, packet: Packet) -> None:
        if not packet.size or packet.pts is None:
            return
        with self._discarding_on_error():
            if packet.stream_index == self._video_index:
                self._write_video(packet)
            elif packet.stream_index == self._audio_index:
                self._write_audio(packet)

    def _copy_of(self, stream: Stream) -> Stream:
        copy = self._container.add_stream_from_template(stream, opaque=True)
        if codec_of(stream) == "hevc" and copy.codec_context:
            copy.codec_context.codec_tag = "hvc1"  # The only tag that Apple's players accept.
        return copy

    def _write_video(self, packet: Packet) -> None:
        time = _time(packet)
        if self.start is None and packet.is_keyframe:
            self.start = time
            for early in self._early_audio:
                self._write_audio(early)
        if self.start is not None and time >= self.start:  # Earlier ones need frames left out.
            self.end = max(self.end, time + (packet.duration or 0) * float(packet.time_base))
            self._mux(packet, self.start)

    def _write_audio(self, packet: Packet) -> None:
        if self.start is None:
            self._early_audio = [*self._early_audio[-100:], packet]
        elif _time(packet) < self.start:
            pass
        elif self._recoder is None:
            self._mux(packet, self.start)
        else:
            for audio in self._recoder[0].decode(packet):
                self._recoder[1].write(audio.later(-self.start))

    def _mux(self, packet: Packet, start: float) -> None:
        index, origin = packet.stream_index, round(start / float(packet.time_base))
        last = self._last_dts.get(index)
        if packet.dts is not None:
            dts = packet.dts - origin
        else:  # Matroska's first packets: early enough to precede the first real value.
            dts = -round(2 / float(packet.time_base)) if last is None else last
        dts = self._last_dts[index] = dts if last is None else max(dts, last + 1)
        copy: Packet = av.Packet(bytes(packet))
        copy.pts, copy.dts, copy.duration = max(packet.pts - origin, dts), dts, packet.duration or 0
        copy.time_base, copy.is_keyframe = packet.time_base, packet.is_keyframe
        copy.stream = self._copies[index]
        if index == self._video_index and (sets := self._parameter_sets(packet)):
            if last is None and copy.stream.codec_context:
                copy.stream.codec_context.extradata = bytes(sets)
            sets.to_packet(copy)
        self._container.mux(copy)

    def _parameter_sets(self, packet: Packet) -> PacketSideData | None:
        """Those that take effect at a packet. The stream's header holds only the first ever."""
        if self._extractor is not None and packet.is_keyframe:
            with suppress(av.FFmpegError, IndexError):
                packet = self._extractor.filter(av.Packet(bytes(packet)))[0]
        return packet.get_sidedata("new_extradata") or None

    def _finish(self) -> None:
        if self.start is None:
            raise OutputError(f"cannot write {self.path}: no keyframe to start from")
        if self._recoder is not None:
            self._recoder[1].finish()


def _parameter_set_extractor(video: VideoStream) -> BitStreamFilterContext | None:
    """Annex B streams, as cameras send them, repeat or change their parameter sets at keyframes."""
    codec = codec_of(video)
    if codec not in ("h264", "hevc") or (video.codec_context.extradata or b"\0")[0] != 0:
        return None
    return BitStreamFilterContext("extract_extradata", codec)


def _can_copy(audio: AudioStream) -> bool:
    """AAC from a transport stream has no header of its own, which Matroska demands."""
    return codec_of(audio) in MP4_AUDIO and bool(audio.codec_context.extradata)


def _time(packet: Packet) -> float:
    return float(packet.pts * float(packet.time_base))
