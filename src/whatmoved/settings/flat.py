"""Every setting in one flat model."""

from os import PathLike
from typing import Self

from whatmoved.settings.activity import ActivitySettings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.inputs import InputSettings, InputShapes, matches
from whatmoved.settings.labels import LabelSettings
from whatmoved.settings.live import LiveSettings
from whatmoved.settings.page import PageSettings
from whatmoved.settings.scanning import BatchSettings, OutputSettings, ReadingSettings
from whatmoved.settings.shapes import split_directions


class Settings(
    LiveSettings,
    InputSettings,
    PageSettings,
    BatchSettings,
    OutputSettings,
    ReadingSettings,
    LabelSettings,
    ActivitySettings,
    DetectionSettings,
):
    """Every setting, under the name that keywords, options and the settings file share."""

    def for_input(self, path: str | PathLike[str]) -> Self:
        """The settings of one recording. Its own lines and zones replace any of the same name."""
        if not self.inputs:
            return self
        tables: list[Self | InputShapes] = [self]
        tables += [table for table in self.inputs if matches(table.match, path)]
        foreign = {line.name for table in self.inputs for line in table.lines}
        foreign -= {line.name for table in tables for line in table.lines}
        named = [each for each in self.directions if split_directions(each)[0] not in foreign]
        return self.changed(
            **{"directions": named} if self.directions else {},
            inputs=(),
            lines=[*{line.name: line for table in tables for line in table.lines}.values()],
            zones=[*{zone.name: zone for table in tables for zone in table.zones}.values()],
            ignore=[area for table in tables for area in table.ignore],
        )
