"""`whatmoved label`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from whatmoved.cli.console import complain, show
from whatmoved.cli.options import takes_settings, value
from whatmoved.cli.progress import progress_bar

if TYPE_CHECKING:
    from whatmoved.settings import Settings

_MODEL = {"labels_model": value("--labels-model", "NAME|DIR", "A detector other than the default.")}


@takes_settings(_MODEL)
def label(
    results: Annotated[
        list[str], typer.Argument(metavar="RESULTS...", help="Folders that scan wrote.")
    ],
    settings: Settings,
) -> None:
    """Name the tracks of stored results from their crops, without the videos.

    Only a scan with --labels also parts crowds.
    """
    from whatmoved.cli.results import print_totals
    from whatmoved.searching.labelling import label_folders

    with progress_bar() as bar:
        done = label_folders(results, settings.changed(labels=settings.labels or True), bar)
    for result in done:
        counts = Counter(track.label for track in result.tracks).most_common()
        show(f"{result.source}: {', '.join(f'{n:,} {name}' for name, n in counts) or 'no tracks'}")
    print_totals(done)
    for failure in done.failures:
        complain(failure.message)
    if done.failures:
        raise typer.Exit(1)
