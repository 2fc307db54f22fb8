"""Results as tables for people to read."""

from collections.abc import Sequence

from whatmoved.cli.console import print_table, show
from whatmoved.records.result import ScanResult
from whatmoved.results.totals import total_tables
from whatmoved.settings.times import show_clock, show_length, timecode

_CLOCK_SOURCES = {"setting": "--started-at", "EXIF": "the EXIF tags"}
_DOUBTS = {
    "brief": "too brief",
    "faint": "too faint",
    "restless": "where things keep moving",
    "still": "that never moved",
    "light": "taken for light",
}


def print_result(result: ScanResult) -> None:
    """One input's events, counts and zones."""
    found = f"{counted(len(result.events), 'event')} in {timecode(result.duration)}"
    show(f"{result.source}: {found} ({counted(result.frames, 'frame')})")
    if result.started_at and result.clock_source:
        source = _CLOCK_SOURCES.get(result.clock_source, f"the {result.clock_source}")
        show(f"It began at {show_clock(result.started_at)}, according to {source}.")
    if result.events:
        show()
        _print_events(result)
    if result.set_aside:
        reasons = ", ".join(f"{n:,} {_DOUBTS[doubt]}" for doubt, n in result.set_aside.items())
        show(f"Set aside: {reasons}.")
    print_skimmed([result])
    if result.changes:
        show()
        _print_changes(result)
    print_totals([result])


def print_batch(results: Sequence[ScanResult], failed: Sequence[str]) -> None:
    """One row an input, and their sum."""
    lines = list(dict.fromkeys(line for result in results for line in result.counts))

    def row(name: str, group: Sequence[ScanResult]) -> list[object]:
        cells: list[object] = [name, timecode(sum(each.duration for each in group))]
        cells += [sum(len(each.events) for each in group)]
        cells += [timecode(sum(each.active_time for each in group))]
        for line in lines:
            counts = [each.counts[line] for each in group if line in each.counts]
            cells += [
                sum(n[way] for n in counts) if counts else "" for way in ("forward", "backward")
            ]
        return cells

    header = ["Input", "Length", "Events", "Active"]
    header += [f"{line} {way}" for line in lines for way in ("forward", "backward")]
    rows = [row(result.source, [result]) for result in results]
    rows += [[source, "failed", *[""] * (len(header) - 2)] for source in failed]
    print_table(header, [*rows, row("Total", results)])
    print_skimmed(results)


def print_skimmed(results: Sequence[ScanResult]) -> None:
    if seconds := max((result.sure_of or 0 for result in results), default=0):
        show(f"Skimmed: sure of movement that lasts {seconds:g} s or more.")


def print_totals(results: Sequence[ScanResult]) -> None:
    for table in total_tables(results):
        show()
        print_table(table.header, table.rows, left=range(table.names))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _print_events(result: ScanResult) -> None:
    events = result.events
    table: dict[str, Sequence[object]] = {"Event": [event.id for event in events]}
    if result.zones:
        table["Zone"] = [event.zone for event in events]
    if clock := result.clock:
        table["Clock"] = [show_clock(clock.at(event.start)) for event in events]
    table["Start"] = [timecode(event.start) for event in events]
    table["End"] = [timecode(event.end) for event in events]
    table["Length"] = [show_length(event.duration) for event in events]
    table["Objects"] = [event.object_count for event in events]
    if any(event.labels for event in events):
        table["Labels"] = [", ".join(event.labels) for event in events]
    print_table(list(table), zip(*table.values(), strict=True), left=[1] if result.zones else [])


def _print_changes(result: ScanResult) -> None:
    clock = result.clock
    rows = [
        (
            change.kind,
            show_clock(clock.at(change.time)) if clock else timecode(change.time),
            ",".join(map(str, change.box)),
            change.track,
        )
        for change in result.changes
    ]
    print_table(("Change", "Time", "Box", "By object"), rows)
