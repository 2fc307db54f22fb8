"""Writing the report as one file that needs nothing else."""

import json
import os
import re
from base64 import b64encode
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
import numpy as np

from whatmoved.records.result import ScanResult
from whatmoved.render.clips import padded, playable_copy
from whatmoved.render.drawing import narrowed
from whatmoved.render.report.thumbnails import thumbnail_path
from whatmoved.results.files import encode_image, open_text
from whatmoved.results.layout import change_picture
from whatmoved.results.loading import count_intervals, read_activity
from whatmoved.results.rows import clock_rows
from whatmoved.results.summary import summarise
from whatmoved.results.totals import total_tables

PIXEL_BUDGET = 120e6
"""Shared among the thumbnails, and again among the maps: each comes to at most about 50 MB."""

_SHARED = "dom", "format", "gallery", "table", "timeline"
_MODULES = (*(f"shared/{name}.js" for name in _SHARED), "page.js")
_MIN_WIDTH = 160
_MAX_BARS = 48
_INTERVALS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 86400)


def write_report(
    results: Sequence[ScanResult], path: Path, *, failures: Sequence[tuple[str, str]] = ()
) -> None:
    """Write the report on scans that were made with `report=True`.

    Args:
        failures: The source and the message of each input that could not be scanned.
    """
    head, tail = _bundle("page.html").split("<!--data-->")
    style = _bundle("page.css", "shared/gallery.css", "shared/table.css")
    thumbnail_width = _width_for(sum(len(result.events) for result in results))
    map_width = _width_for(
        2 * sum(bool(result.track_count) + len(result.changes) for result in results)
    )
    with open_text(path) as page:
        page.write(head.replace("/*style*/", style))
        page.write(_data("failures", [message for _, message in failures]))
        for result in results:
            facts = _describe(result, path.parent, map_width)
            page.write(_data("input", facts))
            for event in result.events:
                picture = result.folder and thumbnail_path(result.folder, event.id)
                page.write(_data("thumbnail", _embed(picture, thumbnail_width)))
        page.write(tail.replace("/*script*/", _bundle(*_MODULES)))


def _bundle(*names: str) -> str:
    """Assets as one text. A page opened from disk may not import modules, so they share a scope."""
    text = "\n".join(files("whatmoved.render.report").joinpath(n).read_text("utf-8") for n in names)
    return re.sub(r"^(import .*;$|export )", "", text, flags=re.MULTILINE)


def _describe(result: ScanResult, here: Path, map_width: int) -> dict[str, Any]:
    facts, folder = summarise(result), result.folder
    if folder is None:
        raise ValueError("a report needs results that were written to a folder")
    for event in facts["events"]:
        del event["objects"], event["best_boxes"]
    for change in facts["changes"]:
        for when in "before", "after":
            change[when] = _embed(folder / change_picture(change["id"], when), map_width)
    events = {event.id: event for event in result.events}
    for clip in facts["clips"]:
        clip["playable"] = {"file": clip["file"], "start": clip["start"]}
        if (folder / (name := playable_copy(clip["event"]))).is_file():
            clip["playable"] = {"file": name, "start": padded(events[clip["event"]], result)[0]}
    interval = next((s for s in _INTERVALS if result.duration / s <= _MAX_BARS), _INTERVALS[-1])
    bars: dict[str, list[tuple[float, ...]]] = {line: [] for line in result.counts}
    for total in count_intervals(folder, result, interval):
        bars[total.line].append((total.forward, total.backward, total.start, total.end))
    link = quote(os.fsencode(Path(os.path.relpath(folder, here)).as_posix()))
    maps = ("heat", "paths") if result.track_count else ()
    return facts | {
        "folder": f"./{link}/",
        "clock": clock_rows(result.clock) or None,
        "video": result.settings.video,
        "active": result.active_time,
        "activity": read_activity(folder),
        "interval": interval,
        # Pairs, since a script would reorder names that look like numbers.
        "lines": list(bars.items()),
        "tables": [table._asdict() for table in total_tables([result])],
        "maps": {name: _embed(folder / f"{name}.jpg", map_width) for name in maps},
    }


def _width_for(pictures: int) -> int:
    return max(round((PIXEL_BUDGET / max(pictures, 1) * 16 / 9) ** 0.5), _MIN_WIDTH)


def _embed(path: Path | None, width: int) -> str:
    """A picture as a data URL, at most `width` wide; empty if the user has deleted it."""
    if path is None or not path.is_file():
        return ""
    content = path.read_bytes()
    image = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR)
    if image is not None and max(image.shape) > width:
        content = encode_image(narrowed(image, width), ".jpg", quality=72)
    return "data:image/jpeg;base64," + b64encode(content).decode()


def _data(kind: str, value: object) -> str:
    """A block of JSON in which no name can end the block."""
    text = json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
    return f'<script type="application/json" data-kind="{kind}">{text}</script>\n'
