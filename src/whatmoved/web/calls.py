"""What each of the page's calls does. They run on worker threads, and may block."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any

from starlette.responses import FileResponse

from whatmoved.errors import InputError, SettingsError
from whatmoved.settings.detection import DetectionSettings
from whatmoved.web import downloads, reviewing, tuning
from whatmoved.web.entries import Entry
from whatmoved.web.findings import Findings
from whatmoved.web.previews import Json, jpeg
from whatmoved.web.searching import Search
from whatmoved.web.workspace import Workspace

FRAME_WIDTH = 1920


@dataclass(frozen=True)
class Call:
    """One request, with the values of its path, query and body together."""

    workspace: Workspace
    values: Json

    @property
    def entry(self) -> Entry:
        return self.workspace.entry(self.values["input"])

    @property
    def findings(self) -> Findings:
        if (findings := self.entry.findings) is None:
            raise InputError(f"{self.entry.name} has not been scanned")
        return findings

    def number(self, name: str, default: float = 0.0) -> float:
        try:
            value = float(self.values.get(name, default))
        except TypeError, ValueError, OverflowError:
            value = math.nan
        if not abs(value) <= 1e9:
            raise SettingsError(f"{name} must be a number")
        return value

    def switch(self, name: str) -> bool:
        return self.values.get(name) == "true"


def session(call: Call) -> Json:
    return call.workspace.describe()


def state(call: Call) -> Json:
    return call.workspace.state()


def change_settings(call: Call) -> Json:
    call.workspace.draft.edit(call.values.get("revision"), call.values.get("settings"))
    return state(call)


def save_settings(call: Call) -> Json:
    call.workspace.draft.save(call.values.get("revision"))
    return state(call)


def describe(call: Call) -> Json:
    if feed := call.workspace.feed:
        facts: Json = {"size": feed.picture().size, "fps": feed.stream.fps, "duration": None}
        facts["owners"] = [{"match": "", "inputs": 1}]
    else:
        entry = call.entry
        facts = {"size": entry.source.size, "fps": entry.source.fps, "duration": entry.duration}
        facts["owners"] = call.workspace.owners(entry)
    return facts | {"smallest": DetectionSettings().smallest(facts["size"])}


def joined_files(call: Call) -> list[Json]:
    return reviewing.joined_files(call.entry)


def picture(call: Call) -> bytes:
    if feed := call.workspace.feed:
        return jpeg(feed.picture(), FRAME_WIDTH)
    return jpeg(call.entry.source.frame_at(max(call.number("time"), 0)).picture, FRAME_WIDTH)


def stretch(call: Call) -> Generator[Json]:
    settings = call.workspace.settings.for_input(call.entry.input.path)
    return tuning.analyse(
        call.entry.source, settings, call.number("start"), call.number("length", 4)
    )


def start_scan(call: Call) -> Json:
    workspace = call.workspace
    numbers = call.values.get("inputs", list(range(len(workspace.entries))))
    if not (isinstance(numbers, list) and numbers):
        raise SettingsError("choose at least one input to scan")
    entries = list(dict.fromkeys(map(workspace.entry, numbers)))
    workspace.scanner.start(entries, workspace.settings)
    return scan_state(call)


def scan_state(call: Call) -> Json:
    return call.workspace.scanner.state(int(call.number("serial")), int(call.number("after")))


def cancel_scan(call: Call) -> Json:
    call.workspace.scanner.cancel()
    return {}


def review(call: Call) -> Json:
    workspace = call.workspace
    return reviewing.overview(workspace.entries, workspace.settings, workspace.failures)


def tracks(call: Call) -> list[Json]:
    return call.findings.tracks(call.number("start"), call.number("end"))


def thumbnail(call: Call) -> bytes:
    return reviewing.thumbnail(call.entry, call.findings, call.values["event"])


def crop(call: Call) -> bytes:
    return reviewing.crop(call.entry, call.findings, call.values["track"])


def background(call: Call) -> bytes:
    return reviewing.background(call.findings)


def search(call: Call) -> Json:
    question, scope = _search(call)
    return question.answer() | scope


def search_tables(call: Call) -> list[Json]:
    return _search(call)[0].tables()


def export(call: Call) -> Json:
    return _search(call)[0].export(call.values.get("kind"), call.workspace.files)


def _search(call: Call) -> tuple[Search, Json]:
    """A shape is put to the camera that it was drawn on, unless another `owner` is chosen."""
    workspace, values = call.workspace, call.values
    shape, filters = values.get("shape"), values.get("filters", {})
    if shape is None:
        return Search(workspace.entries, None, filters), {}
    owners = workspace.owners(workspace.entry(values.get("input")))
    patterns = [each["match"] for each in owners]
    owner = values["owner"] if values.get("owner") in patterns else patterns[0]
    entries = [workspace.entries[number] for number in workspace.members(owner)]
    return Search(entries, shape, filters), {"owners": owners, "owner": owner}


def playback(call: Call) -> Json:
    time = max(call.number("time"), 0)
    return call.workspace.playback.piece(call.entry, time, encode=call.switch("encode"))


def clip(call: Call) -> Json:
    files = call.workspace.files
    return {"url": downloads.clip(call.entry, call.findings, call.values["event"], files)}


def clip_between(call: Call) -> Json:
    span, files = (call.number("start"), call.number("end")), call.workspace.files
    return {"url": downloads.clip_between(call.entry, call.findings, span, files)}


def table(call: Call) -> Json:
    workspace = call.workspace
    return {"url": downloads.table(workspace.entries, call.values["table"], workspace.files)}


def file(call: Call) -> FileResponse:
    path, name = call.workspace.files.find(call.values["key"])
    return FileResponse(path, filename=name, media_type=None if name else "video/mp4")


def live_state(call: Call) -> Any:
    if (feed := call.workspace.feed) is None:
        raise InputError("the input is not a live stream")
    return feed.state(int(call.number("after", -1)), inside=call.switch("inside"))
