"""Telling videos, images and strays apart by name, and putting them in order."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.video.read.sampling import spread
from whatmoved.video.read.tiff import is_stack

_IMAGES = "bmp jp2 jpe jpeg jpg pbm pgm png pnm ppm tif tiff webp"
_VIDEOS = """264 265 3g2 3gp apng asf av1 avc avi dav dhav divx dv f4v flv gif h264 h265 hevc ifv
ivf m1v m2t m2ts m2v m4v mjpeg mjpg mkv mod mov mp4 mpe mpeg mpg mts mxf mxg nut obu ogv qt rm rmvb
tod trp ts vob webm wmv wtv y4m"""
IMAGE_ENDINGS = frozenset(f".{each}" for each in _IMAGES.split())
VIDEO_ENDINGS = frozenset(f".{each}" for each in _VIDEOS.split())
# Recorders use endings of their own, so a file with an unknown one is judged by its first bytes.
VIDEO_START = re.compile(
    rb"....(ftyp(?!M4[AB]|hei|mif1|avif|crx)|moov|mdat)|RIFF....AVI |\x1aE\xdf\xa3|DHAV|DAHUA|IMKH"
    rb"|FLV\x01|\0\0\0\x01[\x09\x27\x40\x46\x67]|\0\0\x01\xba|(G.{187}){3}",
    re.DOTALL,
)
NOT_RECORDINGS = frozenset([".lrf", ".lrv", ".m4a", ".m4s", ".mka", ".part", ".partial", ".weba"])
SYSTEM_FOLDERS = frozenset(["$RECYCLE.BIN", "@eaDir", "System Volume Information", "lost+found"])
FEW_TIFFS = 50
NUMBER = re.compile(r"(\d{1,100})")


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts `frame2` before `Frame10`."""
    parts = NUMBER.split(name.casefold())
    return [int(part) if i % 2 else part for i, part in enumerate(parts)], name


def entries(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, in natural order, hidden files left out."""
    try:
        with os.scandir(folder) as found:
            visible = [entry for entry in found if not entry.name.startswith(".")]
    except OSError as error:
        raise InputError(f"{folder}: {(error.strerror or 'cannot be read').lower()}") from None
    return sorted(visible, key=lambda entry: natural_key(entry.name))


def ending(name: str) -> str:
    return name[name.rfind(".") :].lower()


def is_video(entry: os.DirEntry[str]) -> bool:
    """Whether a file met in a folder is meant as a video, even if it turns out to be unreadable."""
    kind = ending(entry.name)
    if kind in VIDEO_ENDINGS:
        return not entry.is_dir()
    if kind in IMAGE_ENDINGS | NOT_RECORDINGS or not entry.is_file():
        return False
    try:
        with Path(entry).open("rb") as file:
            return bool(VIDEO_START.match(file.read(600)))
    except OSError:
        return False


def tiff_stacks(files: Sequence[Path]) -> set[Path]:
    """The files that are recordings of their own. Frames are many, so most are not opened."""
    tiffs = [file for file in files if ending(file.name) in (".tif", ".tiff")]
    if len(tiffs) > FEW_TIFFS and not any(map(is_stack, spread(tiffs, FEW_TIFFS))):
        return set()
    return set(filter(is_stack, tiffs))


def image_sequence(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's frames in order, and its stray images.

    Among numbered frames, an image with no number, such as `background.png`, is a stray. So is a
    lone one that is named unlike the rest.
    """
    images = [
        folder / entry.name
        for entry in entries(folder)
        if ending(entry.name) in IMAGE_ENDINGS and entry.is_file()
    ]
    stacks = tiff_stacks(images)
    images = [image for image in images if image not in stacks]
    shapes = {image: NUMBER.sub("/", image.stem.casefold()) for image in images}
    counts = Counter(shapes.values())
    regular = {shape for shape, count in counts.items() if count > 1 and "/" in shape}
    if sum(counts[shape] for shape in regular) * 2 <= len(images):
        return images, []
    frames = [image for image in images if shapes[image] in regular]
    return frames, [image for image in images if shapes[image] not in regular]
