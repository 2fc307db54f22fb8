"""The settings being edited. The server owns them, and every change names the revision it saw.

Only `EDITABLE` reaches the page, so passwords in other settings cannot.
"""

from collections.abc import Callable, Sequence
from threading import RLock
from typing import Any

from whatmoved.errors import OutputError, SettingsError, WhatmovedError
from whatmoved.settings import Settings
from whatmoved.settings.base import refuse_unknown
from whatmoved.settings.command import command_line
from whatmoved.settings.labels import DEFAULT_MODEL
from whatmoved.settings.model import PARAMETERS
from whatmoved.web.failures import OutOfDateError, explain
from whatmoved.web.previews import Json
from whatmoved.web.rewriting import Version
from whatmoved.web.saving import SettingsFile
from whatmoved.web.shapes import Shape, from_page, named_directions, shapes_of, to_page, with_shapes

DETECTION = ("method", "sensitivity", "min_size")
EDITABLE = (*DETECTION, "labels", "only", "shapes")


class Draft:
    """Edits that are not saved yet, laid over whatever the file holds by now.

    Args:
        words: The command and the inputs that would use the settings.

    Attributes:
        on_change: Is given each new version.
    """

    def __init__(self, settings: Settings, file: SettingsFile, words: Sequence[str]) -> None:
        self.file, self._words = file, words
        self.on_change: Callable[[Version], object] = lambda version: None
        self.revision = 0
        self._version = self._at_start = Version(settings, shapes_of(settings, file.stored.shapes))
        self._model, self._labels = settings.model, settings.labels
        self._directions: dict[str, list[str]] = {}
        self._clashes: list[str] = []
        self._problem = ""
        self._lock = RLock()

    @property
    def version(self) -> Version:
        with self._lock:
            self._follow_file()
            return self._version

    def edit(self, revision: Any, values: Any) -> None:
        """Take new values for some of `EDITABLE`, unless one is wrong."""
        if not isinstance(values, dict):
            raise SettingsError("settings must be given by name")
        refuse_unknown(values, EDITABLE)
        with self._lock:
            settings, shapes = self._version_at(revision)
            changes = {name: values[name] for name in (*DETECTION, "only") if name in values}
            if values.keys() & {"labels", "only"}:
                changes |= self._switch_labels(values.get("labels", bool(settings.label_model)))
            if "method" in changes:
                takes = PARAMETERS.get(str(changes["method"]), ())
                changes["model"] = [each for each in self._model if each.split("=")[0] in takes]
            if "shapes" in values:
                before, shapes = shapes, from_page(values["shapes"])
                changes |= self._follow_lines(settings, before, shapes)
            self._become(settings.changed(**changes), shapes)

    def save(self, revision: Any) -> None:
        with self._lock:
            version = self._version_at(revision)
            if self._problem:
                raise SettingsError(f"Not saved: {self._problem}")
            if clashes := ", ".join(dict.fromkeys(self._clashes)):
                self._clashes = []
                raise OutputError(
                    f"Not saved: something else has changed {clashes} in {self.file.path}. "
                    "Save again to replace that."
                )
            self.file.write(version)

    def describe(self) -> Json:
        with self._lock:
            (settings, shapes), file = self.version, self.file
            command, *inputs = self._words
            return {
                "revision": self.revision,
                "settings": {name: getattr(settings, name) for name in DETECTION}
                | {"labels": settings.label_model is not None, "only": ",".join(settings.only)}
                | {"shapes": to_page(shapes)},
                "label_model": self._labels if isinstance(self._labels, str) else DEFAULT_MODEL,
                "unused": [each for each in self._model if each not in settings.model],
                "file": {
                    "path": str(file.path.absolute()),
                    "exists": file.exists,
                    "saved": self._is_saved,
                    "problem": self._problem,
                    "beside": file.beside and file.beside.name,
                    "command": command_line(inputs, config=file.path, command=command),
                },
            }

    @property
    def unsaved(self) -> str | None:
        """A command line that holds what was edited and not saved, if anything was."""
        if self.version.equals(self._at_start) or self._is_saved:
            return None
        command, *inputs = self._words
        config = self.file.path if self.file.exists else None
        settings, stored = self._version.settings, self.file.held.settings
        return command_line(inputs, settings, config=config, stored=stored, command=command)

    @property
    def _is_saved(self) -> bool:
        return self.file.exists and not self._problem and self._version.equals(self.file.stored)

    def _switch_labels(self, is_on: Any) -> Json:
        """The page cannot name a model, as that would start a download."""
        if not isinstance(is_on, bool):
            raise SettingsError("labels must be true or false")
        return {"labels": self._labels or True} if is_on else {"labels": False, "only": ()}

    def _follow_lines(self, settings: Settings, before: list[Shape], after: list[Shape]) -> Json:
        """Names of directions follow their line when it is renamed, deleted or brought back."""
        named = named_directions(settings)
        old, new = ([each for each in shapes if each.kind == "line"] for shapes in (before, after))
        self._directions |= {line.id: named.get(line.name, []) for line in old}
        kept = {name: named[name] for name in named if all(name != line.name for line in old)}
        kept |= {line.name: ways for line in new if (ways := self._directions.get(line.id))}
        texts = [f"{line}={','.join(ways)}" for line, ways in kept.items()]
        return {} if kept == named else {"directions": texts}

    def _version_at(self, revision: Any) -> Version:
        version = self.version
        if revision != self.revision:
            raise OutOfDateError("the settings have changed meanwhile")
        return version

    def _become(self, settings: Settings, shapes: list[Shape]) -> None:
        self._version = Version(with_shapes(settings, shapes), shapes)
        self.revision += 1
        self.on_change(self._version)

    def _follow_file(self) -> None:
        base, self._problem = self.file.stored, ""
        try:
            if self.file.read():
                self._merge(base, self.file.stored)
        except WhatmovedError as error:
            self._problem = explain(error)

    def _merge(self, base: Version, theirs: Version) -> None:
        """A three-way merge. Where both sides changed one thing, ours stays and Save asks."""
        ours, changed = self._version, theirs.differences(base)
        edited = set(ours.differences(base)) & set(ours.differences(theirs))
        taken = {name: getattr(theirs.settings, name) for name in changed if name not in edited}
        self._clashes += [name for name in changed if name in edited]
        old, mine, new = ({shape.id: shape for shape in v.shapes} for v in (base, ours, theirs))
        shapes = []
        for id in mine | new:
            was, here, there = old.get(id), mine.get(id), new.get(id)
            if there not in (was, here) and here != was and (clashing := here or there):
                self._clashes.append(clashing.name)
            shapes.append(there if here == was else here)
        try:
            self._become(ours.settings.changed(**taken), list(filter(None, shapes)))
        except SettingsError:  # Each side is sound, and together they are not.
            self._clashes += changed or ["the shapes"]
        self._model = taken.get("model", self._model)
        self._labels = taken.get("labels", self._labels)
