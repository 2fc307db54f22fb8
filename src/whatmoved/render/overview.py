"""The files that cover a whole run: the report, and a batch's table."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from whatmoved.records.result import ScanResult
from whatmoved.render.report.page import SIGNATURE, write_report
from whatmoved.results.folder import BATCH_TABLE, REPORT
from whatmoved.results.tables import BATCH_HEADER, write_batch_table
from whatmoved.settings import Settings


def write_overview(
    results: Sequence[ScanResult], failures: Sequence[tuple[str, str]], settings: Settings
) -> list[Path]:
    """Write them, and return their paths. A lone input's report goes in its own folder.

    Args:
        failures: The source and the message of each input that could not be scanned.
    """
    output, written = settings.output_folder, []
    if output is None or not results or results[0].folder is None:
        return []
    if len(results) + len(failures) == 1:
        report = results[0].folder / REPORT
    else:
        written.append(_ours(output / BATCH_TABLE, ",".join(BATCH_HEADER)))
        write_batch_table(written[0], results, failures)
        report = _ours(output / REPORT, SIGNATURE)
    if settings.report:
        write_report(results, report, failures=failures)
        return [*written, report]
    with suppress(OSError):
        report.unlink()  # It would describe an earlier run.
    return written


def _ours(path: Path, signature: str) -> Path:
    """`path`, or a longer name if a file that no scan wrote is there."""
    try:
        with path.open("rb") as file:
            if signature.encode() in file.read(512):
                return path
    except OSError:
        return path
    return _ours(path.with_name(f"whatmoved-{path.name}"), signature)
