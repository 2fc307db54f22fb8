"""`watch`: a source's moments, one after another."""

import logging
from collections.abc import Callable, Generator
from os import PathLike
from typing import Unpack

from whatmoved.address import is_live
from whatmoved.errors import SettingsError
from whatmoved.labels.model import load_model
from whatmoved.pipeline.background import split_background
from whatmoved.pipeline.loop import Analysis
from whatmoved.pipeline.sink import Relay
from whatmoved.pipeline.timing import in_seconds
from whatmoved.records.activity import Happening
from whatmoved.records.moment import Moment
from whatmoved.records.picture import Image
from whatmoved.settings import Settings
from whatmoved.settings.keywords import WatchKeywords
from whatmoved.settings.scanning import OutputSettings
from whatmoved.video import Recording, Source, open_source

Listener = Callable[[Happening], object]

log = logging.getLogger("whatmoved")


def watch(
    source: str | int | PathLike[str],
    config: Settings | str | PathLike[str] | None = None,
    *,
    on_happening: Listener | None = None,
    **options: Unpack[WatchKeywords],
) -> Generator[Moment]:
    """Yield each frame of a file, an image folder, a stream or a webcam, with what moved in it.

    The source is opened at the first step, and closed when the loop is left. Nothing is written.

    Args:
        config: `Settings`, or the path of a settings file.
        on_happening: Called with each `EventStarted`, `Event`, `Track`, `Crossing` and `ZoneVisit`
            as soon as it is certain.
        options: Any setting by name, such as `method`, `ignore` or `start`.

    Example:
        >>> for moment in watch("street.mp4"):
        ...     print(moment.time, [found.box for found in moment.objects])
    """
    if unused := sorted(options.keys() & {*OutputSettings.model_fields, "mqtt", "webhook"}):
        raise SettingsError(f"wm.watch writes and sends nothing, so it takes no {unused[0]!r}")
    settings, background = split_background(config, options)
    if isinstance(source, int) or (isinstance(source, str) and is_live(source)):
        from whatmoved.video.stream import LiveStream

        return _moments(LiveStream(source, settings).open, settings, on_happening, background)
    return _moments(
        lambda: open_source(source, fps=settings.fps), settings, on_happening, background
    )


def _moments(
    opener: Callable[[], Source],
    settings: Settings,
    listener: Listener | None,
    background: Image | None,
) -> Generator[Moment]:
    load_model(settings)  # It takes seconds, in which a stream would run ahead.
    with opener() as source:
        if isinstance(source, Recording):
            settings = in_seconds(source, settings)
        analysis = Analysis(
            source, settings, [Relay(listener)] if listener else [], background=background
        )
        for moment, _ in analysis:
            yield moment
        analysis.finish()
        if not hasattr(source, "on_notice"):  # A stream logs its warnings at once.
            for warning in source.warnings:
                log.warning("%s: %s", source.name, warning)
