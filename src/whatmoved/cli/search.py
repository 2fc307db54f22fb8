"""`whatmoved search`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from whatmoved.cli.console import complain, print_table, say, show
from whatmoved.cli.options import (
    ACTIVITY,
    ANIMALS,
    OUTPUTS,
    READING,
    Options,
    only,
    switch,
    takes_settings,
    value,
    values,
)

if TYPE_CHECKING:
    from whatmoved.records.archive import Matches

QUERY: Options = {
    "direction": value("--direction", "NAME", "forward, backward, or a name from --directions."),
    "start": value("--start", "TIME", "From here: '2025-03-31 22:00', or 1:30 into each input."),
    "end": value("--end", "TIME", "Until here."),
    "daily": value("--daily", "FROM-TO", "A time of day on every day, such as 22:00-06:00."),
    "min_size": value("--min-size", "SIZE", "The longer side at least, in pixels or as 1.5m."),
    "max_size": value("--max-size", "SIZE", "The longer side at most."),
    "min_speed": value("--min-speed", "SPEED", "At least 50km/h, 30mph, 2m/s or 80px/s."),
    "max_speed": value("--max-speed", "SPEED", "At most this fast."),
    "min_dwell": value("--min-dwell", "TIME", "At least this long in a zone, or else in view."),
    "max_dwell": value("--max-dwell", "TIME", "At most this long."),
    "colour": values(
        "--colour --color", "NAME", "One of its main colours, such as red. Repeatable."
    ),
    "label": values("--label", "NAME", "What it is, in labelled results. Repeatable."),
    "change": value("--change", "KIND", "It left or removed something: left, removed or any."),
    "track": values("--track", "ID", "Only this object. Repeatable."),
}
HANDOVER: Options = {
    "output": value("-o --output", "DIR", "Write the gallery, the crops and the tables here."),
    "clips": switch("--clips", "Write a clip of each match, without re-encoding."),
    "digest": switch("--digest", "Write all matches as one video, in the order of time."),
    "video": switch("--video", "Write each input that has matches, with those drawn on it."),
    "report": switch("--report", "Write the gallery, as -o does."),
    "before": value("--before", "TIME", "Kept before each match in clips. Default: 2."),
    "after": value("--after", "TIME", "Kept after each match in clips. Default: 2."),
    **only(OUTPUTS, "overlay", "interval"),
}


@takes_settings(ACTIVITY, QUERY, HANDOVER, ANIMALS, only(READING, "started_at", "timezone"))
def search(
    results: Annotated[
        list[str], typer.Argument(metavar="RESULTS...", help="Folders that scan -o wrote.")
    ],
    config: Path | None,
    options: Mapping[str, Any],
    videos: Annotated[
        list[str] | None,
        typer.Option("--videos", metavar="PATH", help="Where the videos are now, for clips."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one line of JSON for each input.")
    ] = False,
) -> None:
    """Find objects in the results of earlier scans, without decoding the videos.

    With lines or zones, the objects that crossed or touched them match. Each other option narrows
    the answer. The results are never changed.
    """
    from whatmoved.results.wording import describe_gap
    from whatmoved.searching.listing import Listing
    from whatmoved.searching.request import Request
    from whatmoved.searching.run import run_search

    listing = Listing(as_json=as_json)
    found = run_search(results, Request.of(config, **options), videos or (), listing)
    if as_json:
        for result in found.results:
            print(listing.json_line(result, found.unscanned), flush=True)
    else:
        _print_matches(found, listing.count)
    for result in found.results:
        for warning in result.warnings:
            say(f"warning: {result.source}: {warning}")
    for gap in found.unscanned:
        (say if as_json else show)(f"Not scanned: {describe_gap(gap)}")
    for failure in found.failures:
        complain(failure.message)
    if found.folder:
        say(f"Results: {found.folder}")
        say(f"Gallery: {found.folder / 'report.html'}")
    if found.failures:
        raise typer.Exit(1)


def _print_matches(found: Matches, count: int) -> None:
    from whatmoved.cli.results import counted, print_skimmed, print_totals
    from whatmoved.results.wording import describe
    from whatmoved.searching.listing import MAX_PRINTED
    from whatmoved.settings.times import show_clock, timecode

    results, shown = found.results, found[:MAX_PRINTED]
    searched = sum(
        end - start
        for each in results
        for start, end in ([(each.start, each.end)] if each.searched is None else each.searched)
    )
    where = results[0].source if len(results) == 1 else counted(len(results), "input")
    show(f"{counted(count, 'object')} in {timecode(searched)} of {where}")
    if shown:
        settings = {each.folder: each.settings for each in results}
        table: dict[str, list[object]] = {}
        if any(each.clock for each in shown):
            table["Clock"] = [show_clock(at) if (at := each.start_clock) else "" for each in shown]
        if len(results) > 1:
            table["Input"] = [each.source for each in shown]
        table["Start"] = [timecode(each.start) for each in shown]
        table["End"] = [timecode(each.end) for each in shown]
        table["Object"] = [each.track for each in shown]
        table["What"] = [describe(each, settings[each.folder]) for each in shown]
        left = [number for number, name in enumerate(table) if name in ("Clock", "Input", "What")]
        show()
        print_table(list(table), zip(*table.values(), strict=True), left=left)
    if count > len(shown):
        show(f"... and {count - len(shown):,} more. --json or -o lists them all.")
    print_skimmed(results)
    print_totals(results)
