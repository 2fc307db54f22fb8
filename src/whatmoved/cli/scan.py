"""`whatmoved scan`."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from whatmoved.address import refuse_url
from whatmoved.cli.console import complain, print_json, say, show
from whatmoved.cli.options import (
    ACTIVITY,
    ANIMALS,
    BATCH,
    DETECTION,
    LABELS,
    OUTPUTS,
    READING,
    takes_settings,
)
from whatmoved.cli.progress import progress_bar

if TYPE_CHECKING:
    from whatmoved.batch import Failure
    from whatmoved.records.result import ScanResult
    from whatmoved.settings import Settings


@takes_settings(OUTPUTS, ACTIVITY, ANIMALS, LABELS, DETECTION, READING, BATCH)
def scan(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Videos, folders of videos or folders of images."),
    ],
    settings: Settings,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one line of JSON for each input.")
    ] = False,
) -> None:
    """Say what moved in recordings, and when.

    Without -o or an output option, nothing is written. Coordinates are pixels from the top left,
    and an area of four numbers is a rectangle.
    """
    from whatmoved.batch import Failure, scan_batch
    from whatmoved.results.summary import summarise

    for each in inputs:
        refuse_url(each)
    results, failures = [], []
    with progress_bar() as bar, closing(scan_batch(inputs, settings, progress=bar)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                failures.append(outcome)
                complain(outcome.message)
                continue
            results.append(outcome)
            for warning in outcome.warnings:
                say(f"warning: {outcome.source}: {warning}")
            if as_json:
                print_json(summarise(outcome))
    if settings.started_at and len(results) > 1:
        say("warning: --started-at gave every input the same start; --join makes them consecutive")
    if results and not as_json:
        _print_tables(results, failures)
    _say_where(results, failures, settings)
    if failures:
        raise typer.Exit(1)


def _say_where(
    results: Sequence[ScanResult], failures: Sequence[Failure], settings: Settings
) -> None:
    from whatmoved.results.batch import overview_paths
    from whatmoved.results.layout import REPORT

    if (output := settings.output_folder) is None:
        return
    table, report = overview_paths(output)
    if len(results) + len(failures) - sum(len(each.left_out) for each in results) > 1:
        say(f"Results: {output}")
        say(f"Summary: {table}")
    elif results and (folder := results[0].folder):
        say(f"Results: {folder}")
        report = folder / REPORT
    else:
        return
    if settings.report:
        say(f"Report: {report}")


def _print_tables(results: Sequence[ScanResult], failures: Sequence[Failure]) -> None:
    from whatmoved.cli.results import print_batch, print_result

    if len(results) + len(failures) == 1:
        print_result(results[0])
        return
    for result in results:
        if result.events:
            print_result(result)
            show()
    print_batch(results, [failure.source for failure in failures])
