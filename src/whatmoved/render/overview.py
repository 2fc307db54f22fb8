"""The files that cover a whole run: the report, and a batch's table.

They are made from what the folders hold, while no other run can replace it.
"""

from collections.abc import Sequence
from pathlib import Path

from whatmoved.errors import InputError
from whatmoved.records.result import Failure, ScanResult
from whatmoved.render.report.page import write_report
from whatmoved.results.batch import Batch, Member, overview_paths, read_batch, write_batch
from whatmoved.results.layout import REPORT, SUMMARY
from whatmoved.results.loading import load_scan
from whatmoved.results.locks import locked_output
from whatmoved.results.tables import write_batch_table


def write_overview(output: Path, members: Sequence[Member], *, report: bool) -> None:
    """Cover a run over these inputs. A lone input's report goes in its own folder."""
    if len(members) > 1:
        with locked_output(output):
            _write(output, Batch(list(members), report))
        return
    for member in members:
        if report and not member.error:
            with locked_output(output):
                result = load_scan(output / member.folder, tables=False)
                result.source = member.source
                if result.settings.report:
                    write_report([result], output / member.folder / REPORT)
    update_overview(output, members)


def update_overview(output: Path, members: Sequence[Member]) -> None:
    """Bring the latest batch's table and report up to date after a run over some of its inputs."""
    if not {each.folder for each in read_batch(output).members} & {m.folder for m in members}:
        return
    scanned = {member.folder: member for member in members if not member.error}
    with locked_output(output):
        batch = read_batch(output)
        updated = [scanned.get(each.folder, each) if each.error else each for each in batch.members]
        if updated != batch.members or not overview_paths(output)[0].exists():
            _write(output, Batch(updated, batch.report))


def _write(output: Path, batch: Batch) -> None:
    results: list[ScanResult] = []
    failures: list[Failure] = []
    for source, name, error in batch.members:
        if error:
            is_stale = (output / name / SUMMARY).is_file()
            note = f" ({output / name} holds the results of an earlier scan)" if is_stale else ""
            failures.append(Failure(source, error + note))
            continue
        try:
            results.append(load_scan(output / name, tables=False))
        except InputError as damage:
            failures.append(Failure(source, f"{source}: {damage}"))
        else:
            results[-1].source = source
            failures += results[-1].left_out
    write_batch(output, batch)
    table, report = overview_paths(output)
    if batch.report:
        write_report(results, report, failures=failures)
    write_batch_table(table, results, failures)
