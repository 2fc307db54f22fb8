"""Settings of live watching: the cameras, and who is told."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    SerializationInfo,
    field_validator,
)

from whatmoved.address import Address, is_live
from whatmoved.settings.base import Section, quoted
from whatmoved.settings.times import Seconds, parse_seconds

MAX_CAMERAS = 256
_FINGERPRINT = re.compile(r"(?:sha256(?::| fingerprint=))?((?:[0-9a-f]{2}[: ]?){32})|sha256:.*")

WITH_PASSWORDS = {"passwords": True}
"""The context in which `model_dump` gives whole addresses: for a settings file, and no other."""


def _address(value: Any, *schemes: str) -> Address:
    if not isinstance(value, str | Address):
        raise ValueError("should be an address in quotes")
    if isinstance(value, str):
        is_bare = "://" not in value and schemes[0] == "mqtt"
        value = Address.parse(f"mqtt://{value.strip()}" if is_bare else value)
    if value.scheme not in schemes:
        raise ValueError(f"should start with {' or '.join(f'{each}://' for each in schemes)}")
    return value  # type: ignore[no-any-return]


def _stream(value: Any) -> Address | str:
    if isinstance(value, bool) or not is_live(value):
        raise ValueError("should be a URL such as rtsp://HOST/PATH, a webcam's number, or -")
    if isinstance(value, Address):
        return value
    return Address.parse(value) if "://" in str(value) else str(value).strip()


def is_fingerprint(value: object) -> bool:
    """Whether an entry of `trust` is meant as a fingerprint, and not as a file."""
    return isinstance(value, str) and bool(_FINGERPRINT.fullmatch(value.strip().lower()))


def _certificate(value: Any) -> Path | str:
    """A file, or a fingerprint as browsers and OpenSSL print it."""
    if not isinstance(value, str | Path):
        raise ValueError("should be a certificate's file, or its SHA-256 fingerprint")
    if not (found := _FINGERPRINT.fullmatch(str(value).strip().lower())):
        return Path(value)
    if not found[1]:
        raise ValueError("a SHA-256 fingerprint has 64 hexadecimal digits")
    return "sha256:" + re.sub("[: ]", "", found[1])


def _age(value: Any) -> Any:
    """A unit is required: a bare 7 that meant days would delete everything."""
    if isinstance(value, timedelta):
        return value
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([a-z]+)", str(value).strip().lower())
    for unit in ("seconds", "minutes", "hours", "days", "weeks"):
        if found and unit.startswith(found[2]) and float(found[1]) < 1e8:
            return timedelta(**{unit: float(found[1])})
    raise ValueError(f"{quoted(value)} is not an age: write 90min, 12h or 30d")


def _size(value: Any) -> Any:
    if not isinstance(value, ByteSize) and not re.fullmatch(
        r"[\d.]+ ?[A-Za-z]+", str(value).strip()
    ):
        raise ValueError(f"{quoted(value)} is not a size: write 500MB or 50GB")
    return value


def _spell(value: object, info: SerializationInfo) -> str:
    is_wanted = info.context == WITH_PASSWORDS
    return value.reveal() if is_wanted and isinstance(value, Address) else str(value)


_SPELLED = PlainSerializer(_spell, return_type=str)
Broker = Annotated[Address, PlainValidator(lambda v: _address(v, "mqtt", "mqtts")), _SPELLED]
WebAddress = Annotated[Address, PlainValidator(lambda v: _address(v, "http", "https")), _SPELLED]
Certificate = Annotated[Path | str, PlainValidator(_certificate), PlainSerializer(lambda v: v)]
Age = Annotated[
    timedelta,
    Field(gt=timedelta(0)),
    BeforeValidator(_age),
    PlainSerializer(lambda age: f"{age / timedelta(hours=1):.9f}".rstrip("0").rstrip(".") + "h"),
]
Size = Annotated[
    ByteSize, Field(gt=0), BeforeValidator(_size), PlainSerializer(lambda n: f"{n:d}B")
]


class Camera(BaseModel):
    """One `[[cameras]]` table. Its other keys are settings that hold for this camera alone."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    name: str = Field(min_length=1, max_length=100)
    url: Annotated[Address | str, PlainValidator(_stream), _SPELLED]


class LiveSettings(Section):
    """What `watch` connects to.

    Attributes:
        cameras: The streams to watch when the command names none.
        timeout: Seconds without video after which a camera counts as lost.
        wait: Seconds to keep trying for the first picture. The default is 10 for a stream named
            directly, and for ever for `cameras`.
        mqtt: A broker to publish to: `mqtt://USER:PASSWORD@HOST:PORT`, or `mqtts://` for TLS.
        topic: What all MQTT topics start with.
        webhook: A URL that gets each line as a JSON POST.
        trust: TLS certificates to accept from cameras, the broker and the webhook, beside those
            that the system accepts: files, or SHA-256 fingerprints.
        clips_max_age: A camera's clips are deleted at this age.
        clips_max_size: The oldest clips are deleted when those of all cameras pass this size.
    """

    cameras: tuple[Camera, ...] = ()
    timeout: Seconds = Field(default=5.0, gt=0, le=3600)
    wait: Annotated[float, Field(ge=0), BeforeValidator(parse_seconds)] | None = None
    mqtt: Broker | None = None
    topic: str = "whatmoved"
    webhook: WebAddress | None = None
    trust: tuple[Certificate, ...] = ()
    clips_max_age: Age | None = None
    clips_max_size: Size | None = None

    def shared_by_cameras(self, names: Collection[str]) -> Self:
        """A copy in which no camera has a value of its own for these settings."""
        tables = [
            {name: value for name, value in camera if name not in names} for camera in self.cameras
        ]
        return self.changed(cameras=tables)

    @field_validator("trust", mode="before")
    @classmethod
    def _one_or_many(cls, trust: Any) -> Any:
        return [trust] if isinstance(trust, str | Path) else trust

    @field_validator("cameras", mode="before")
    @classmethod
    def _are_tables(cls, cameras: Any) -> Any:
        """Checked here, since pydantic's own message would quote the URL."""
        is_list = isinstance(cameras, list | tuple)
        if not is_list or not all(isinstance(each, dict | Camera) for each in cameras):
            raise ValueError("write each camera as a [[cameras]] table with a name and a url")
        if len(cameras) > MAX_CAMERAS:
            raise ValueError(f"one process watches {MAX_CAMERAS} cameras at most")
        return cameras

    @field_validator("cameras")
    @classmethod
    def _camera_names_differ(cls, cameras: tuple[Camera, ...]) -> tuple[Camera, ...]:
        # Names become folders, and some file systems ignore case.
        for name, uses in Counter(camera.name.casefold() for camera in cameras).most_common(1):
            if uses > 1:
                raise ValueError(f"{uses} cameras are called {name!r}")
        return cameras

    @field_validator("topic")
    @classmethod
    def _is_a_topic(cls, topic: str) -> str:
        topic = topic.strip("/")
        if not (0 < len(topic) <= 200 and topic.isprintable()) or {"+", "#", "$"} & set(topic):
            raise ValueError("should be up to 200 printable characters, without +, # or $")
        return topic
