"""Decoded frames as upright pictures of one size and format, converted only on demand."""

import struct
import threading
from typing import Any, NamedTuple, Self, SupportsFloat

import cv2
import numpy as np
from av import VideoFrame
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, VideoReformatter

from whatmoved.records.picture import Image, Size, YuvPlanes
from whatmoved.video.colours import HLG, PQ, tone_map, ycgco_to_bgr

PLANAR = {f"yuv{j}{layout}p" for j in ("", "j") for layout in (420, 422, 444)}

MAX_PIXEL_ASPECT = 4.0
"""No real format's pixels are further from square, so such a header is not believed."""

# FFmpeg's tags for colour matrices. Its scaler refuses all but these; BT.2020 is the nearest.
_CONVERTIBLE, _YCGCO, _BT2020 = {0, 1, 2, 4, 5, 6, 7, 9}, 8, 9
BT709, BT601 = 1, 6
_PLAIN_MATRICES = {BT709: BT709, 2: BT601, 5: BT601, BT601: BT601}

_local = threading.local()


def reformat(frame: VideoFrame, job: str, **options: Any) -> VideoFrame:
    """`frame.reformat`, through a scaler that each thread sets up once for each kind of job."""
    scaler: VideoReformatter | None = getattr(_local, job, None)
    if scaler is None:
        setattr(_local, job, scaler := VideoReformatter())
    if frame.colorspace not in _CONVERTIBLE:
        frame = _convertible(frame)
    return scaler.reformat(frame, threads=1, **options)


def _convertible(frame: VideoFrame) -> VideoFrame:
    is_ycgco, frame.colorspace = frame.colorspace == _YCGCO, _BT2020
    if not is_ycgco:
        return frame
    full_range = is_full_range(frame)
    levels = {"src_color_range": _range(full_range), "dst_color_range": _range(full_range)}
    planes = reformat(frame, "ycgco", format="yuv444p", **levels).to_ndarray()
    frame.colorspace = _YCGCO
    converted = VideoFrame.from_ndarray(ycgco_to_bgr(planes, full_range=full_range), "bgr24")
    converted.key_frame = frame.key_frame
    return converted


class Orientation(NamedTuple):
    """The steps, in order, that turn a stored picture upright."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False

    @classmethod
    def of(cls, frame: VideoFrame) -> Self:
        """Read the display matrix, which holds a video's rotation or an image's EXIF tag."""
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def size(self, width: int, height: int) -> Size:
        return (height, width) if self.transpose else (width, height)

    def apply(self, pixels: Image) -> Image:
        if not any(self):
            return pixels
        if self.transpose:
            pixels = cv2.transpose(pixels)
        if self.flip_x or self.flip_y:
            pixels = cv2.flip(pixels, int(self.flip_x) if self.flip_x != self.flip_y else -1)
        return pixels


class DecodedPicture:
    """A `Picture` that keeps the decoder's frame."""

    __slots__ = ("_array", "_planes", "frame", "orientation", "pixel_aspect", "size")

    def __init__(self, frame: VideoFrame, orientation: Orientation, pixel_aspect: float) -> None:
        self.frame = frame
        self.pixel_aspect = pixel_aspect
        self.orientation = orientation
        self.size = orientation.size(frame.width, frame.height)
        self._array: Image | None = None
        self._planes: YuvPlanes | None = None

    def array(self) -> Image:
        if self._array is None:
            frame = self.frame
            if frame.format.name in PLANAR:
                pixels = np.ascontiguousarray(reformat(frame, "bgr", format="bgr24").to_ndarray())
                if frame.color_trc in (PQ, HLG):
                    pixels = tone_map(pixels, frame.color_trc)
            else:  # A copy, since users draw on it and the decoder may still refer to the frame.
                pixels = frame.to_ndarray().copy()
            self._array = self.orientation.apply(pixels)
        return self._array

    def planes(self) -> YuvPlanes | None:
        if self._planes is None and self.frame.format.name in PLANAR:
            y, u, v = (self.orientation.apply(_view(plane)) for plane in self.frame.planes)
            self._planes = YuvPlanes(y, u, v, is_full_range(self.frame))
        return self._planes


class PictureMaker:
    """Turns frames into pictures with the size and format of `first`, whatever they have.

    Args:
        sample_aspect: A stored pixel's width over its height, if the stream states that.

    Attributes:
        matrix: The colour matrix's tag, if the planes can be encoded for a browser as they are.
    """

    def __init__(self, first: VideoFrame, sample_aspect: SupportsFloat | None = None) -> None:
        self.orientation = Orientation.of(first)
        aspect = float(sample_aspect or 1)
        aspect = aspect if 1 / MAX_PIXEL_ASPECT <= aspect <= MAX_PIXEL_ASPECT else 1.0
        self.pixel_aspect = 1 / aspect if self.orientation.transpose else aspect
        self.size = self.orientation.size(first.width, first.height)
        self.format = _working_format(first)
        self.full_range = is_full_range(first)
        self.matrix = _PLAIN_MATRICES.get(first.colorspace) if self._is_plain(first) else None

    def _is_plain(self, first: VideoFrame) -> bool:
        is_even = not (first.width % 2 or first.height % 2)
        is_420 = self.format in ("yuv420p", "yuvj420p")
        return is_even and is_420 and self.pixel_aspect == 1 and first.color_trc not in (PQ, HLG)

    def __call__(self, frame: VideoFrame, orientation: Orientation | None = None) -> DecodedPicture:
        orientation = self.orientation if orientation is None else orientation
        width, height = orientation.size(*self.size)
        wanted = (width, height, self.format, self.full_range)
        if layout(frame) != wanted:
            options: dict[str, Any] = {"width": width, "height": height, "format": self.format}
            if self.format in PLANAR:
                options["src_color_range"] = _range(is_full_range(frame))
                options["dst_color_range"] = _range(self.full_range)
            frame = reformat(frame, "conform", **options)
        return DecodedPicture(frame, orientation, self.pixel_aspect)


def layout(frame: VideoFrame) -> tuple[int, int, str, bool]:
    """Width, height, pixel format, and whether levels span the full range."""
    return frame.width, frame.height, frame.format.name, is_full_range(frame)


def is_full_range(frame: VideoFrame) -> bool:
    return frame.color_range == ColorRange.JPEG or frame.format.name.startswith("yuvj")


def _range(full: bool) -> ColorRange:
    return ColorRange.JPEG if full else ColorRange.MPEG


def _working_format(frame: VideoFrame) -> str:
    """Deep grey and RGB stay deep, since thermal and raw data fill only a narrow band."""
    form = frame.format
    deep = form.components[0].bits > 8
    if frame.colorspace == _YCGCO:
        return "bgr24"
    if form.name in PLANAR:
        return form.name
    if form.is_rgb or form.has_palette:
        return "bgr48le" if deep else "bgr24"
    if len(form.components) < 3:
        return "gray16le" if deep else "gray"
    return "yuv420p"


def _view(plane: VideoPlane) -> Image:
    rows = np.frombuffer(plane, np.uint8, plane.height * plane.line_size)
    view: Image = rows.reshape(plane.height, plane.line_size)[:, : plane.width]
    view.flags.writeable = False  # Later frames are predicted from this memory.
    return view
