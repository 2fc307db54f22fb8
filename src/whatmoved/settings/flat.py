"""Every setting in one flat model."""

from whatmoved.settings.activity import ActivitySettings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.live import LiveSettings
from whatmoved.settings.page import PageSettings
from whatmoved.settings.scanning import BatchSettings, OutputSettings, ReadingSettings


class Settings(
    LiveSettings,
    PageSettings,
    BatchSettings,
    OutputSettings,
    ReadingSettings,
    ActivitySettings,
    DetectionSettings,
):
    """Every setting, under the name that keywords, options and the settings file share."""
