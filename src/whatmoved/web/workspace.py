"""Everything that one run of the page works on."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, get_args

from whatmoved.address import is_live
from whatmoved.errors import InputError, SettingsError
from whatmoved.results.loading import find_results
from whatmoved.settings import Settings
from whatmoved.settings.command import command_line
from whatmoved.settings.detection import MethodName
from whatmoved.settings.scanning import OutputSettings
from whatmoved.video.stream import LiveStream
from whatmoved.web.editing import editable, edited
from whatmoved.web.entries import Entry, find_entries
from whatmoved.web.feed import Feed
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
        camera: The name of the feed's `[[cameras]]` table, if it has one.
    """

    def __init__(
        self,
        named: Sequence[str],
        settings: Settings,
        *,
        config: Path | None,
        output: Path | None,
        scratch: Path,
        feed: Feed | None,
        camera: str | None,
    ) -> None:
        self.feed, self._output = feed, output
        self.entries = [] if feed else find_entries(named, settings, output)
        if len(self.entries) == 1 and self.entries[0].findings is None:
            _ = self.entries[0].source  # With nothing else to show, fail before the page opens.
        is_configured = config is not None and config.exists()
        self.settings = settings if is_configured else _as_scanned(self.entries, settings)
        self._at_start = editable(self.settings)
        self._command = "watch" if feed else "scan"
        self.title, stem, self._words = (camera, camera, named) if camera else self._names(named)
        self.file = SettingsFile(config, stem, camera)
        self.files = ServedFiles(scratch)
        self.playback = Playback(self.files)
        self.scanner = Scanner(self.entries, output, scratch / "results")

    def entry(self, number: Any) -> Entry:
        if not (isinstance(number, int) and 0 <= number < len(self.entries)):
            raise InputError("there is no such recording")
        return self.entries[number]

    def edit(self, values: Any) -> Settings:
        """Take the page's settings, unless they are wrong."""
        settings = edited(self.settings, values)
        if self.feed:
            self.feed.apply(settings)
        self.settings = settings
        return settings

    def describe(self) -> Json:
        has_results = any(entry.findings for entry in self.entries)
        return {
            "title": self.title,
            "live": self.feed is not None,
            "inputs": [entry.name for entry in self.entries] or [self.title],
            "first_view": "live" if self.feed else "review" if has_results else "setup",
            "methods": get_args(MethodName),
            "settings": editable(self.settings),
            "file": self.describe_file(),
            "output": self._output and str(self._output.absolute()),
        }

    def describe_file(self) -> Json:
        path = self.file.path
        return {
            "path": str(path.absolute()),
            "exists": path.exists(),
            "saved": self.file.holds(self.settings),
            "beside": self.file.beside and self.file.beside.name,
            "command": command_line(self._words, config=path, command=self._command),
        }

    @property
    def unsaved(self) -> str | None:
        """A command line that holds what was edited and not saved, if anything was."""
        if editable(self.settings) == self._at_start or self.file.holds(self.settings):
            return None
        edits = Settings.checked(**editable(self.settings))
        return command_line(self._words, edits, command=self._command)

    def _names(self, named: Sequence[str]) -> tuple[str, str, Sequence[str]]:
        """The page's title, the stem of a new settings file, and the inputs for the command."""
        if self.feed:
            name = self.feed.stream.name
            return name, "camera", [name if name == named[0] != "-" else "SOURCE"]
        if any(find_results(Path(each)) for each in named):
            named = [str(entry.input.path) for entry in self.entries]
        if len(self.entries) == 1:
            entry = self.entries[0]
            return entry.name, Path(entry.name).stem or "whatmoved", named
        folder = Path(named[0]).resolve().name if len(named) == 1 else ""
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
        feed, camera = None, None
        listed = {each.name for each in settings.cameras}
        if any(is_live(each) or each in listed for each in named):
            if len(named) > 1 or output:
                raise SettingsError("view shows a live stream alone, and keeps no results of it")
            camera = named[0] if named[0] in listed else None
            source, settings = camera_settings(named[0], settings)
            stream = LiveStream(source, settings).open()
            feed = Feed(stack.enter_context(stream), settings)
            stack.callback(feed.close)
        output = output and output.expanduser()
        workspace = Workspace(
            named,
            settings,
            config=config,
            output=output,
            scratch=Path(scratch),
            feed=feed,
            camera=camera,
        )
        stack.callback(workspace.scanner.close)
        yield workspace


def _as_scanned(entries: Sequence[Entry], given: Settings) -> Settings:
    """The settings that made the first results, under any that the user gave now."""
    for findings in filter(None, (entry.findings for entry in entries)):
        with suppress(InputError):
            earlier = findings.result.settings
            names = earlier.model_fields_set - OutputSettings.model_fields.keys()
            kept = {name: getattr(earlier, name) for name in names - given.model_fields_set}
            return given.changed(**kept)
    return given
