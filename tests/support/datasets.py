"""A tiny benchmark sequence, to be laid out as the public ones are."""

import struct
import zlib

import cv2
import numpy as np

from tests.support.videos import backdrop

COUNT, SIZE = 8, (64, 48)


def masks():
    """A square that jumps, so that masks paired with the wrong frames never overlap it."""
    truth = np.zeros((COUNT, *SIZE[::-1]), np.uint8)
    for index in range(1, COUNT):
        truth[index, 6 + 22 * (index % 2) :, 6 * index :][:12, :12] = 255
    return truth


def frames():
    return np.where(masks()[..., None], np.uint8([30, 240, 250]), backdrop(SIZE))


def write_pictures(folder, pictures, name, first=1, only=range(COUNT)):
    folder.mkdir(parents=True, exist_ok=True)
    for index in only:
        file = folder / name.format(index + first)
        file.write_bytes(cv2.imencode(file.suffix, pictures[index])[1].tobytes())
    return folder


def write_cdnet(folder, truth=None):
    write_pictures(folder / "input", frames(), "in{:06}.png")
    write_pictures(folder / "groundtruth", masks() if truth is None else truth, "gt{:06}.png")
    return folder


def palette_png(indices, colours):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = struct.pack(">IIBBBBB", *indices.shape[::-1], 8, 3, 0, 0, 0)
    rows = np.pad(indices.astype(np.uint8), ((0, 0), (1, 0))).tobytes()
    parts = {
        b"IHDR": header,
        b"PLTE": np.uint8(colours).tobytes(),
        b"IDAT": zlib.compress(rows),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in parts.items())
