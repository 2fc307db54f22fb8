"""Which cameras to watch, and with which settings each."""

import re
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from whatmoved.address import Address, is_live
from whatmoved.errors import SettingsError
from whatmoved.settings import Settings
from whatmoved.settings.live import Camera
from whatmoved.video.stream.inputs import StandardInput, input_for

SHARED = ("cameras", "mqtt", "topic", "webhook", "output", "clips_max_size")
"""Settings of the whole process, which no one camera can change."""


class CameraSetup(NamedTuple):
    """One camera. `name` goes in its results, and `label` in messages to people."""

    name: str
    label: str
    source: Address | str
    settings: Settings


def plan_cameras(sources: Sequence[str], settings: Settings) -> list[CameraSetup]:
    """Each of `sources`, which are streams or names of `settings.cameras`, or else all of those."""
    listed = {camera.name: camera for camera in settings.cameras}
    if not sources and not listed:
        raise SettingsError("name a stream, or give --config a file with [[cameras]] tables")
    setups: list[CameraSetup] = []
    for source in dict.fromkeys(sources or listed):
        if source in listed:
            setups.append(_listed(listed[source], settings))
        else:
            taken = {name.casefold() for name in (*listed, *(setup.name for setup in setups))}
            setups.append(_direct(source, settings, taken))
    if sum(isinstance(input_for(setup.source), StandardInput) for setup in setups) > 1:
        raise SettingsError("only one camera can read standard input")
    return setups


def _listed(camera: Camera, settings: Settings) -> CameraSetup:
    own = camera.model_extra or {}
    try:
        for name in own.keys() & SHARED:
            raise SettingsError(f"{name} holds for all cameras: put it above the first [[cameras]]")
        wait = inf if settings.wait is None else settings.wait
        return CameraSetup(
            camera.name, camera.name, camera.url, settings.changed(**{"wait": wait} | own)
        )
    except SettingsError as error:
        raise SettingsError(f"camera {camera.name!r}: {error}") from None


def _direct(source: str, settings: Settings, taken: set[str]) -> CameraSetup:
    if not is_live(source):
        shown = "what was given" if {"@", "="} & set(source) else source  # It may hold a password.
        raise SettingsError(
            f"{shown} is not a stream's URL, a webcam's number, - or the name of"
            " a camera in the settings; for files, use whatmoved scan"
        )
    label = input_for(source).name
    name = stem = re.sub(r"[^\w.]+", "-", label.rpartition("://")[2]).strip("-")
    for number in range(2, len(taken) + 2):
        name = f"{stem}-{number}" if name.casefold() in taken else name
    return CameraSetup(name, label, Address.parse(source) if "://" in source else source, settings)
