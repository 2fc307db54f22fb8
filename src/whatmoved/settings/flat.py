"""Every setting in one flat model."""

from whatmoved.settings.activity import ActivitySettings
from whatmoved.settings.detection import DetectionSettings
from whatmoved.settings.live import LiveSettings
from whatmoved.settings.scanning import BatchSettings, OutputSettings, ReadingSettings


class Settings(
    LiveSettings,
    BatchSettings,
    OutputSettings,
    ReadingSettings,
    ActivitySettings,
    DetectionSettings,
):
    """Every setting, under the name that keywords, options and the settings file share."""
