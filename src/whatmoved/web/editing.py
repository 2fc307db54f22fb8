"""The settings that the page edits. No others reach it, so passwords in them cannot."""

from typing import Any

from whatmoved.errors import SettingsError
from whatmoved.settings import Settings
from whatmoved.settings.base import refuse_unknown
from whatmoved.web.previews import Json

EDITABLE = ("method", "sensitivity", "min_size", "lines", "zones", "ignore", "ignore_names")


def editable(settings: Settings) -> Json:
    return settings.model_dump(mode="json", include=set(EDITABLE))


def edited(settings: Settings, values: Any) -> Settings:
    """The settings with the page's values laid over them."""
    if not isinstance(values, dict):
        raise SettingsError("settings must be given by name")
    refuse_unknown(values, EDITABLE)
    return settings.changed(**values)
