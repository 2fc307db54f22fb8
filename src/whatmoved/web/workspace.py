"""Everything that one run of the page works on."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from whatmoved import labels
from whatmoved.address import is_live
from whatmoved.errors import InputError, SettingsError
from whatmoved.results.batch import read_batch
from whatmoved.settings import Settings
from whatmoved.settings.detection import MethodName
from whatmoved.settings.inputs import SHAPE_SETTINGS
from whatmoved.settings.labels import LABELS
from whatmoved.settings.scanning import OutputSettings
from whatmoved.video.stream import LiveStream
from whatmoved.web.draft import Draft
from whatmoved.web.entries import Entry, find_entries, kept_results
from whatmoved.web.feed import Feed
from whatmoved.web.owners import members, own_pattern, owners_for
from whatmoved.web.playback import Playback
from whatmoved.web.previews import Json
from whatmoved.web.saving import SettingsFile, camera_settings
from whatmoved.web.scanning import Scanner
from whatmoved.web.served_files import ServedFiles


class Workspace:
    """The inputs, the settings being edited, and the work under way.

    Args:
        named: The inputs as the user named them.
        scratch: A private folder that goes when the server stops.
        output: Where scans are kept, if the user asked for that.
        stream: The live input, not yet open, if there is one.
        camera: The name of its `[[cameras]]` table, if it has one.

    Attributes:
        id: Tells this run from any other on the same port, to a page that was left open.
    """

    def __init__(
        self,
        named: Sequence[str],
        settings: Settings,
        *,
        config: Path | None,
        output: Path | None,
        scratch: Path,
        stream: LiveStream | None,
        camera: str | None,
    ) -> None:
        self.id, self._output = secrets.token_hex(8), output
        self._batches = [] if stream else [*map(Path, named), *filter(None, [output])]
        self.entries = [] if stream else find_entries(named, settings, output)
        if len(self.entries) == 1 and self.entries[0].findings is None:
            _ = self.entries[0].source  # With nothing else to show, fail before the page opens.
        if not (config and config.exists()):
            settings = _as_scanned(self.entries, settings)
        self.title, stem, words = (camera, camera, named) if camera else self._names(named, stream)
        file = SettingsFile(config, stem, camera)
        self.draft = Draft(settings, file, ["watch" if stream else "scan", *words])
        self.feed = Feed(stream, self.draft.version) if stream else None
        if self.feed:
            self.draft.on_change = self.feed.apply
        self.files = ServedFiles(scratch)
        self.playback = Playback(self.files)
        self.scanner = Scanner(self.entries, output, scratch / "results")
        self.members = cache(lambda owner: [e.number for e in members(owner, self.entries)])
        self.owners = cache(lambda entry: owners_for(entry, self.entries))

    @property
    def settings(self) -> Settings:
        return self.draft.version.settings

    @property
    def failures(self) -> list[str]:
        """Why inputs could not be scanned, in this run or in the batches that were opened."""
        earlier = [each.error for path in self._batches for each in read_batch(path).members]
        return [*filter(None, dict.fromkeys(earlier + [each.failure for each in self.entries]))]

    def entry(self, number: Any) -> Entry:
        if not (isinstance(number, int) and 0 <= number < len(self.entries)):
            raise InputError("there is no such recording")
        return self.entries[number]

    def describe(self) -> Json:
        """What holds for the whole run."""
        has_results = any(entry.findings for entry in self.entries)
        return {
            "id": self.id,
            "title": self.title,
            "live": self.feed is not None,
            "inputs": [entry.name for entry in self.entries] or [self.title],
            "first_view": "live" if self.feed else "review" if has_results else "setup",
            "methods": get_args(MethodName),
            "labels": LABELS if labels.is_installed() else [],
            "output": self._output and str(self._output.absolute()),
        }

    def state(self) -> Json:
        """What another tab, an editor or a scan may change."""
        state = self.draft.describe()
        owners = {shape["owner"] for shape in state["settings"]["shapes"]} - {""}
        groups = [(owner, self.members(owner)) for owner in sorted(owners)]
        return state | {"groups": groups, "results": self.scanner.stamp}

    def close(self) -> None:
        self.scanner.close()
        if self.feed:
            self.feed.close()

    def _names(
        self, named: Sequence[str], stream: LiveStream | None
    ) -> tuple[str, str, Sequence[str]]:
        """The page's title, the stem of a new settings file, and the inputs for the command."""
        if stream:
            return stream.name, "camera", [named[0] if stream.name == named[0] != "-" else "SOURCE"]
        folder = Path(named[0]).resolve().name if len(named) == 1 else ""
        if any(kept_results(Path(each)) for each in named):
            named = [str(entry.input.path) for entry in self.entries]
        if len(self.entries) == 1:
            entry = self.entries[0]
            return entry.name, Path(entry.name).stem or "whatmoved", named
        return f"{folder or 'Inputs'}: {len(self.entries)} files", folder or "whatmoved", named


@contextmanager
def open_workspace(
    named: Sequence[str],
    settings: Settings,
    *,
    config: Path | None = None,
    output: Path | None = None,
) -> Iterator[Workspace]:
    """Open files, folders and results, or one live stream; leave nothing running afterwards."""
    with ExitStack() as stack:
        scratch = stack.enter_context(
            TemporaryDirectory(prefix="whatmoved-view-", ignore_cleanup_errors=True)
        )
        stream, camera = None, None
        listed = {each.name for each in settings.cameras}
        if any(is_live(each) or each in listed for each in named):
            if len(named) > 1 or output:
                raise SettingsError("view shows a live stream alone, and keeps no results of it")
            camera = named[0] if named[0] in listed else None
            source, settings = camera_settings(named[0], settings)
            stream = LiveStream(source, settings.changed(wait=inf))
        workspace = Workspace(
            named,
            settings,
            config=config,
            output=output and output.expanduser(),
            scratch=Path(scratch),
            stream=stream,
            camera=camera,
        )
        stack.callback(workspace.close)
        yield workspace


def _as_scanned(entries: Sequence[Entry], given: Settings) -> Settings:
    """The settings that made the results, under any that the user gave now.

    Those of the first stand for all, but for shapes that not all inputs had.
    """
    scanned: dict[Entry, Settings] = {}
    for entry in entries:
        with suppress(InputError):
            scanned |= {entry: entry.findings.result.settings} if entry.findings else {}
    if (first := next(iter(scanned.values()), None)) is None:
        return given
    names = first.model_fields_set - OutputSettings.model_fields.keys() - given.model_fields_set
    kept = {name: getattr(first, name) for name in names}
    own: dict[Entry, Json] = {}
    for name in names.intersection(SHAPE_SETTINGS):
        kept[name] = [s for s in kept[name] if all(s in getattr(o, name) for o in scanned.values())]
        for entry, settings in scanned.items():
            if shapes := [each for each in getattr(settings, name) if each not in kept[name]]:
                own.setdefault(entry, {})[name] = shapes
    tables = {own_pattern(entry, entries): shapes for entry, shapes in own.items()}
    if tables and not given.inputs:
        kept["inputs"] = [{"match": match} | shapes for match, shapes in tables.items()]
    return given.changed(**kept)
