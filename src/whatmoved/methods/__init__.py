"""Methods: each is a choice of background model and foreground steps."""

from whatmoved.methods.protocol import Method
from whatmoved.settings.detection import DetectionSettings


def make_method(settings: DetectionSettings) -> Method:
    """The method that the settings name. Only its own modules are imported."""
    if settings.method == "auto":
        from whatmoved.methods.auto import AutoMethod

        return AutoMethod(settings)
    from whatmoved.methods.published import ContourMethod, PublishedMethod

    return (ContourMethod if settings.method == "contour" else PublishedMethod)(settings)
