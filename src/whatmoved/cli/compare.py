"""`whatmoved compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whatmoved.cli.console import print_table, say
from whatmoved.cli.evaluate import TUNING, Masks, Methods, Parameters, Truth
from whatmoved.cli.options import takes_settings
from whatmoved.cli.progress import progress_bar
from whatmoved.errors import SettingsError

if TYPE_CHECKING:
    from whatmoved.settings import Settings


@takes_settings(TUNING)
def compare(
    path: Annotated[
        Path, typer.Argument(metavar="INPUT", help="A video, a folder of images or a sequence.")
    ],
    settings: Settings,
    method: Methods = None,
    frames: Annotated[
        list[str] | None,
        typer.Option("--frames", metavar="N,...", help="Frames to show, from 1. Default: four."),
    ] = None,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The picture: .png or .jpg.")
    ] = Path("comparison.png"),
    width: Annotated[int, typer.Option(metavar="PIXELS", help="The width of a panel.")] = 320,
    truth: Truth = None,
    masks: Masks = None,
    model: Parameters = None,
) -> None:
    """Draw methods side by side, and say how fast each is.

    Where there is truth, errors are coloured. By default all our methods and mog2 are shown.
    """
    from whatmoved import evaluation
    from whatmoved.evaluation.sequences import check_apart
    from whatmoved.results.files import write_image

    numbers = " ".join(frames or ()).replace(",", " ").split()
    if not all(number.isdecimal() and len(number) < 12 for number in numbers):
        raise SettingsError("--frames takes frame numbers, as in --frames 100,250")
    if output.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise SettingsError(f"{output}: the picture's name must end in .png or .jpg")
    check_apart(output, path, truth, masks, settings.background)
    with progress_bar() as bar:
        result = evaluation.compare(
            path,
            method,
            frames=map(int, numbers),
            truth=truth,
            masks=masks,
            width=width,
            settings=settings,
            progress=bar,
            model=[*settings.model, *(model or ())],
        )
    write_image(output, result.picture)
    rows = [(name, f"{fps:.0f}", f"{1000 / fps:.2f}") for name, fps in result.fps.items()]
    print_table(("Method", "Frames/s", "ms a frame"), rows)
    say("Timed on {} frames of {}×{}, without decoding.".format(result.frames, *result.size))
    say(f"Picture: {output}")
