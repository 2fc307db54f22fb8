"""Background subtraction: our method `auto`, and the published ones."""

from whatmoved.background.method import Method
from whatmoved.settings.detection import DetectionSettings


def make_method(settings: DetectionSettings) -> Method:
    """The method that the settings name. Only its own modules are imported."""
    if settings.method == "auto":
        from whatmoved.background.auto import AutoMethod

        return AutoMethod(settings)
    from whatmoved.background.published.method import ContourMethod, PublishedMethod

    return (ContourMethod if settings.method == "contour" else PublishedMethod)(settings)
