"""Opening each kind of live input. FFmpeg's errors hold the URL, so only their cause leaves."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer

from whatmoved.address import Address
from whatmoved.errors import InputError, SettingsError
from whatmoved.tls import Trust, explain
from whatmoved.video.read.container import OPTIONS
from whatmoved.video.stream.tunnel import tunnel

SCHEMES = ("rtsp", "rtsps", "http", "https", "rtmp", "rtmps", "tcp", "udp")
TLS_PORTS = {"rtsps": 322, "https": 443, "rtmps": 443}

# By default FFmpeg studies a stream for five seconds before it gives the first packet.
QUICK_START = {**OPTIONS, "analyzeduration": "500000", "fpsprobesize": "0"}

LOGIN_REFUSED = "the user name or password was refused"
STALLED = "no video arrived in time"
CAUSES: dict[type[Exception], str] = {
    av.error.HTTPUnauthorizedError: LOGIN_REFUSED,
    av.error.HTTPForbiddenError: LOGIN_REFUSED,
    av.error.HTTPNotFoundError: "the server has no stream at this path",
    av.error.HTTPBadRequestError: "the server refused the request (400): check the path",
    av.error.ExitError: STALLED,
    av.error.EOFError: "the stream ended",
    av.error.InvalidDataError: "what arrived is not a video stream",
}


def cause_of(error: av.FFmpegError | OSError) -> str:
    return CAUSES.get(type(error)) or explain(error)


class LiveInput(ABC):
    """Somewhere that video comes from.

    Attributes:
        name: What to call it in messages and results.
    """

    name: str

    @abstractmethod
    def open(self, timeout: float) -> AbstractContextManager[InputContainer]:
        """Connect. Any read that takes over `timeout` seconds fails."""


class Network(LiveInput):
    def __init__(self, address: Address, trusted: Sequence[Path | str] = ()) -> None:
        if address.scheme not in SCHEMES:
            raise SettingsError(f"{address}: a stream's address starts with {', '.join(SCHEMES)}")
        self.name, self._address = str(address), address
        self._trust = Trust(trusted) if address.scheme in TLS_PORTS else None
        self._is_tunnelled = bool(trusted)

    @contextmanager
    def open(self, timeout: float) -> Iterator[InputContainer]:
        address = self._address
        if self._trust is None:
            with _open(address, timeout) as container:
                yield container
            return
        port = address.port or TLS_PORTS[address.scheme]
        connect = partial(self._trust.connect, address.host, port, timeout)
        if self._is_tunnelled:
            with tunnel(connect) as local:
                plain = replace(address, scheme=address.scheme[:-1], host="127.0.0.1", port=local)
                host = f"Host: {address.authority}\r\n"
                with _open(plain, timeout, rtsp_transport="tcp", headers=host) as container:
                    yield container
            return
        try:
            container = _open(address, timeout, tls_verify="1")
        except av.FFmpegError as error:
            # FFmpeg does not say that TLS failed, or why. Our own handshake raises the cause.
            if not isinstance(error, av.error.HTTPError | av.error.ExitError):
                connect().close()
            raise
        with container:
            yield container


def _open(address: Address, timeout: float, **own: str) -> InputContainer:
    options = QUICK_START | {
        "protocol_whitelist": ",".join([*SCHEMES, "rtp", "tls", "httpproxy", "crypto"]),
        "rtsp_flags": "prefer_tcp",  # UDP loses packets, which smears the picture.
    }
    return av.open(address.reveal(), "r", options=options | own, timeout=(2 * timeout, timeout))


class Webcam(LiveInput):
    def __init__(self, device: str) -> None:
        self.name, self._device = f"webcam {device}", device

    def open(self, timeout: float) -> InputContainer:
        form, device, wishes = self._driver()
        with suppress(av.FFmpegError):
            return av.open(device, "r", form, options=wishes, timeout=timeout)
        return av.open(device, "r", form, timeout=timeout)

    def _driver(self) -> tuple[str, str, dict[str, str]]:
        """FFmpeg's driver, its name for the camera, and options that not every camera takes."""
        device, platform = self._device, sys.platform
        if platform == "darwin":
            return "avfoundation", f"{device}:none", {"framerate": "30"}
        if platform == "win32":
            from av.device import enumerate_input_devices

            cameras = [c for c in enumerate_input_devices("dshow") if "video" in c.media_types]
            if not device.isdigit() or int(device) >= len(cameras):
                raise InputError(f"{self.name}: there are {len(cameras)} webcams, numbered from 0")
            return "dshow", f"video={cameras[int(device)].name}", {"vcodec": "mjpeg"}
        path = f"/dev/video{int(device)}" if device.isdigit() else device
        return "v4l2", path, {"input_format": "mjpeg"}


class StandardInput(LiveInput):
    name = "standard input"

    def open(self, timeout: float) -> InputContainer:
        if sys.stdin is None or sys.stdin.isatty():
            raise InputError(f"{self.name}: nothing is piped in")
        # Unbuffered, since a thread that waits on `sys.stdin` holds a lock that exiting needs.
        pipe = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
        return av.open(pipe, "r", options=QUICK_START)


def input_for(source: str | int | Address, trusted: Sequence[Path | str] = ()) -> LiveInput:
    if isinstance(source, Address):
        return Network(source, trusted)
    text = str(source).strip()
    if text == "-":
        return StandardInput()
    is_webcam = text.isdigit() or text.startswith("/")
    return Webcam(text) if is_webcam else Network(Address.parse(text), trusted)
