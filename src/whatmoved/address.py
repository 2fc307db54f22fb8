"""Addresses of cameras and receivers, which show no password."""

import os
import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote, unquote_to_bytes

from whatmoved.errors import SettingsError

MAX_LENGTH = 4000

_SCHEME = r"[A-Za-z][A-Za-z0-9+]{1,15}"
_URL = re.compile(rf"({_SCHEME})://(.*)", re.S)
_WEBCAM = re.compile(r"[0-9]{1,3}|/dev/video[0-9]+|/dev/v4l/.+")
_PLACE = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(?::([0-9]{1,5}))?([/?].*)?")
_NO_USER = re.compile(r"[^:]*[/?]|(?:[0-9.]{7,15}|localhost|\[.*\]):[0-9]+/")
_HARMLESS = re.compile(r"[?&]((?:channel|subtype|stream|camera|src)=\w{1,20})(?=&|$)", re.I)
_IN_TEXT = re.compile(rf"({_SCHEME}):/+((?:.*@)?\S*[^\s:)'])")
_LOGIN = r"[/\\]{0,2}[^\W\d][\w.@+-]+(?::(?!\s|//)|[/\\]+[^\W\d][\w.@+-]+:(?!\s)).*@(?=[\w\[])"
_PARAMETERS = r"[\w.-]+(?::\d+)?[/\\]\S*?(?:\?\w+=|(?i:pass|pwd)\w*=)"
_BARE = re.compile(rf"(?<![^\s'\"(=])(?:{_LOGIN}|{_PARAMETERS})(?:\S*[^\s:)'])?")
"""An address whose scheme is missing or mistyped, with a login or parameters."""


def is_live(source: object) -> bool:
    """Whether this names a stream, a webcam or standard input, and not a file or folder."""
    if not isinstance(source, str):
        return isinstance(source, int | Address)
    text = source.strip()
    if _WEBCAM.fullmatch(text):
        return text.startswith("/") or not os.path.exists(text)  # noqa: PTH110
    return text == "-" or bool(_URL.match(text))


def refuse_url(source: object) -> None:
    """Raise a `SettingsError` if what should be a file is a URL."""
    if isinstance(source, str) and (url := _URL.match(source)):
        raise SettingsError(f"a {url[1]}:// address is not a file; for streams, use watch")
    if isinstance(source, str) and _BARE.match(source.strip()) and not os.path.lexists(source):
        raise SettingsError(
            "an input is no file, and looks like an address without its start:"
            " write rtsp://USER:PASSWORD@HOST/PATH, and for streams use watch"
        )


def hide_passwords(message: str) -> str:
    """A message with the login and parameters of any URL in it left out."""

    def hide(match: re.Match[str]) -> str:
        if not re.search("[@=]", match[0]):
            return match[0]
        if not match[1].lower().startswith(("rtsp", "rtmp", "http", "mqtt", "tcp", "udp")):
            return "(an address)"  # The scheme may be a user name, and the host a password.
        try:
            return str(Address.parse(f"{match[1]}://{match[2]}"))  # `Path` drops one slash.
        except SettingsError:
            return "(an address)"

    def hide_bare(match: re.Match[str]) -> str:
        return match[0] if os.path.lexists(match[0]) else "(an address)"

    return _BARE.sub(hide_bare, _IN_TEXT.sub(hide, message))


@dataclass(frozen=True, repr=False)
class Address:
    """A URL. Only `reveal` and `login` give its secrets away."""

    scheme: str
    host: str
    port: int | None
    tail: str = ""
    login: tuple[str, str] | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read a URL as people type it, with any characters in the password.

        The login ends at the last `@`, unless that lies in the value of a parameter.
        """
        url = _URL.fullmatch(text.strip()) if len(text) <= MAX_LENGTH else None
        if url is None:
            raise SettingsError("an address must look like SCHEME://USER:PASSWORD@HOST:PORT/PATH")
        rest = url[2]
        for start in [0, *(match.end() for match in re.finditer("@", rest))]:
            place = _PLACE.fullmatch(rest, start)
            if place is None or not 0 < int(place[2] or 1) < 65536:
                continue
            tail = place[3] or ""
            if "@" not in tail.partition("=")[0] or (not start and _NO_USER.match(rest)):
                user, _, password = rest[: start - 1].partition(":")
                login = (_escaped(user), _escaped(password)) if start else None
                port = int(place[2]) if place[2] else None
                return cls(url[1].lower(), place[1], port, tail, login)
        raise SettingsError(f"the {url[1]}:// address has no valid host and port")

    @property
    def server(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def credentials(self) -> tuple[str, str] | None:
        """The user and the password as plain text."""
        return self.login and (unquote(self.login[0]), unquote(self.login[1]))

    def reveal(self, *, login: bool = True) -> str:
        """The whole URL, escaped so that every program reads it alike."""
        prefix = ":".join(self.login) + "@" if login and self.login else ""
        tail = quote(self.tail, safe="/?&=%:;,+$!*'()[]@", errors="surrogateescape")
        return f"{self.scheme}://{prefix}{self.authority}{tail}"

    @property
    def authority(self) -> str:
        return self.host if self.port is None else f"{self.host}:{self.port}"

    def __str__(self) -> str:
        """Cameras take passwords as parameters of many names, even in the path."""
        path = self.tail.partition("?")[0]
        if "=" in path:
            path = path[: path.rfind("/", 0, path.find("=")) + 1]
        kept = "&".join(_HARMLESS.findall(self.tail))
        return self.server + path + (f"?{kept}" if kept else "")

    def __repr__(self) -> str:
        return f"Address({str(self)!r})"


def _escaped(text: str) -> str:
    return quote(unquote_to_bytes(text.encode(errors="surrogateescape")), safe="")
