"""Each option that stands for a setting, declared once for all commands.

Values pass as text to the settings model, which alone parses and checks them.
"""

import inspect
from annotationlib import Format
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

Options = Mapping[str, Any]
"""Option declarations by the name of their setting."""

Command = Callable[..., None]


def value(flags: str, metavar: str, help: str) -> Any:
    """An option that takes a value."""
    return Annotated[str | None, typer.Option(*flags.split(), metavar=metavar, help=help)]


def values(flags: str, metavar: str, help: str) -> Any:
    """An option that may be repeated."""
    return Annotated[list[str] | None, typer.Option(*flags.split(), metavar=metavar, help=help)]


def switch(flags: str, help: str) -> Any:
    """An option that turns something on, or with `--x/--no-x` either way."""
    return Annotated[bool | None, typer.Option(flags, help=help, show_default=False)]


def only(options: Options, *names: str) -> Options:
    """Some options of a group."""
    return {name: options[name] for name in names}


DETECTION: Options = {
    "method": value("--method", "NAME", "auto (default), single, gmm, adaptive, morph or contour."),
    "sensitivity": value("--sensitivity", "0..1", "Higher finds fainter objects. Default: 0.5."),
    "min_size": value("--min-size", "PIXELS", "The longer side of the smallest object."),
    "hold": value("--hold", "TIME", "How long a stopped object stays, or inf. Usually 90."),
    "learn": switch("--learn/--no-learn", "Keep learning the background (default), or freeze it."),
    "morphology": values("--morphology", "STEP", "A filter step such as open:3. Repeatable."),
    "model": values("--model", "NAME=VALUE", "A published method's parameter. Repeatable."),
    "ignore": values("--ignore", "X1,Y1,...", "An area to leave out. Repeatable."),
}
ACTIVITY: Options = {
    "lines": values(
        "--line",
        "NAME=X1,Y1,X2,Y2",
        "A line to count crossings of. Repeatable. "
        "A line, zone or area that ends in @NAME belongs only to files or folders of that name.",
    ),
    "zones": values(
        "--zone", "NAME=X1,Y1,...", "An area to watch, or NAME=circle:X,Y,R. Repeatable."
    ),
    "min_event": value("--min-event", "TIME", "The shortest event. Default: 0."),
    "merge_gap": value("--merge-gap", "TIME", "Shorter pauses split no event. Default: 1.5."),
    "anchor": value(
        "--anchor", "POINT", "What crosses lines: centre (default), bottom, centroid or body."
    ),
    "directions": values("--directions", "LINE=A,B", "Names for forward and backward. Repeatable."),
    "metres_per_pixel": value("--metres-per-pixel", "SCALE", "Give speeds in metres a second."),
    "ground": values("--ground", "X,Y=MX,MY", "A pixel and its place in metres. Give four."),
    "speed_unit": value("--speed-unit", "UNIT", "km/h (default), mph or m/s."),
}
ANIMALS: Options = {
    "animals": value("--animals", "N", "Join the tracks into this many animals, and measure them."),
    "smoothing": value("--smoothing", "TIME", "Average their paths over this. Default: 0.4."),
    "immobile_speed": value(
        "--immobile-speed", "LENGTHS", "Immobile below this a second. Default: 0.2."
    ),
    "min_bout": value("--min-bout", "TIME", "The shortest bout of immobility. Default: 2."),
}
LABELS: Options = {
    "labels": switch(
        "--labels/--no-labels", "Name each object with a neural detector, and part crowds."
    ),
    "labels_model": value(
        "--labels-model", "NAME|DIR", "The same, with this detector from the hub or a folder."
    ),
    "only": values("--only", "LABEL", "Raise events for this alone, such as person. Repeatable."),
}
READING: Options = {
    "start": value("--start", "TIME", "Begin here: 90, 1:30 or '2025-03-31 14:05'."),
    "end": value("--end", "TIME", "Stop here."),
    "started_at": value("--started-at", "DATE", "When the recording began: '2025-03-31 14:05'."),
    "timezone": value("--timezone", "ZONE", "The camera's zone, such as America/New_York."),
    "fps": value("--fps", "RATE", "Frames a second of images and raw streams."),
    "look_ahead": switch(
        "--look-ahead/--no-look-ahead", "Learn the first background from later frames (default)."
    ),
    "background": value("--background", "IMAGE", "A picture of the empty scene."),
    "fast": switch("--fast", "Skim still stretches. Sure of --min-event, or of 1 s."),
}
OUTPUTS: Options = {
    "output": value("-o --output", "DIR", "Write tables and other results here."),
    "video": switch("--video", "Write the video with objects drawn on it."),
    "masks": switch("--masks", "Write each frame's mask as a PNG."),
    "clips": switch("--clips", "Write a clip of each event, without re-encoding."),
    "overlay": switch("--overlay", "Draw objects on the clips and the digest."),
    "digest": switch("--digest", "Write all events joined into one video."),
    "before": value("--before", "TIME", "Kept before each event in clips. Default: 2."),
    "after": value("--after", "TIME", "Kept after each event in clips. Default: 2."),
    "report": switch("--report", "Write an HTML report that opens offline."),
    "interval": value("--interval", "TIME", "Total the crossings over this. Default: 60."),
}
BATCH: Options = {
    "jobs": value("-j --jobs", "N", "Inputs or pieces scanned at once. Default: one a core."),
    "piece_length": value(
        "--piece-length", "TIME", "Scan in pieces of about this length; inf for one piece."
    ),
    "join": switch("--join", "Treat the inputs as one continuous recording."),
    "scheduler": value("--scheduler", "ADDRESS", "Run on this Dask scheduler's workers."),
    "resume": switch("--resume/--no-resume", "Skip inputs whose results are current (default)."),
}

_CONFIG = Annotated[
    Path | None,
    typer.Option("-c", "--config", metavar="FILE.toml", help="Settings; options override them."),
]


def takes_settings(*groups: Options, creates_config: bool = False) -> Callable[[Command], Command]:
    """Give a command `--config` and these options, and pass it their sum as `settings`.

    A command that declares a parameter `config` is also told the file's path. With
    `creates_config`, that file need not exist yet. One that declares `options` is given the
    options that were typed, by name.
    """
    declared = {name: option for group in groups for name, option in group.items()}

    def decorate(command: Command) -> Command:
        own = inspect.signature(command, annotation_format=Format.FORWARDREF).parameters

        def with_settings(**given: Any) -> None:
            from whatmoved.settings.file import gather_settings

            chosen = {name: given[name] for name in declared if given[name] not in (None, [])}
            if "labels_model" in chosen:  # An option cannot both stand alone and take a value.
                chosen["labels"] = chosen.pop("labels_model")
            is_new = creates_config and given["config"] and not given["config"].exists()
            if "settings" in own:
                given["settings"] = gather_settings(None if is_new else given["config"], **chosen)
            given["options"] = chosen
            command(**{name: given[name] for name in own})

        keyword = inspect.Parameter.KEYWORD_ONLY
        added = {"config": _CONFIG, **declared}
        parameters = [p.replace(kind=keyword) for p in own.values() if p.name not in added]
        parameters = [p for p in parameters if p.name not in ("settings", "options")] + [
            inspect.Parameter(name, keyword, default=None, annotation=option)
            for name, option in added.items()
        ]
        with_settings.__name__, with_settings.__doc__ = command.__name__, command.__doc__
        with_settings.__annotations__ = {p.name: p.annotation for p in parameters}
        vars(with_settings)["__signature__"] = inspect.Signature(parameters)
        return with_settings

    return decorate
