"""Scans that run behind the page, one at a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event as Flag
from threading import Lock, Thread
from time import monotonic

from whatmoved.batch.jobs import Job
from whatmoved.errors import InputError
from whatmoved.pipeline.collector import Collector
from whatmoved.pipeline.job import scan_source
from whatmoved.pipeline.timing import new_result
from whatmoved.records.activity import Crossing, Event, Happening, ZoneTotals, ZoneVisit
from whatmoved.records.moment import Moment
from whatmoved.records.result import ScanResult
from whatmoved.render.overview import update_overview, write_overview
from whatmoved.results.batch import Member
from whatmoved.results.folder import result_folders
from whatmoved.results.layout import UNFINISHED
from whatmoved.settings import Settings
from whatmoved.settings.scanning import OutputSettings
from whatmoved.web.entries import Entry, kept_results
from whatmoved.web.failures import explain
from whatmoved.web.findings import Findings
from whatmoved.web.previews import Json, preview
from whatmoved.web.reviewing import card, totals, warnings_of
from whatmoved.web.shapes import shapes_of, to_page

_NO_EXTRAS = dict.fromkeys(("video", "masks", "clips", "overlay", "digest"), False)


@dataclass
class Run:
    """One press of Scan, and what it has found so far.

    Attributes:
        serial: Rises whenever events that the page may hold no longer stand.
    """

    serial: int
    settings: Settings
    shapes: list[Json] = field(default_factory=list)
    state: str = "running"
    progress: float = 0.0
    input: int = 0
    finished: int = 0
    moment: Moment | None = None
    began: float = field(default_factory=monotonic)
    ended: float | None = None
    results: dict[Entry, ScanResult] = field(default_factory=dict)
    events: list[Json] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    cancelled: Flag = field(default_factory=Flag)

    def list_events(self, entry: Entry, cards: list[Json]) -> None:
        """Put an input's final events in place of those that were announced on the way."""
        events = [event for event in self.events if event["input"] != entry.number] + cards
        only_adds = events[: len(self.events)] == self.events
        self.events = events
        self.serial += not only_adds


class Scanner:
    """Scans entries into `output`, or into `scratch` if the user named no folder."""

    def __init__(self, entries: Sequence[Entry], output: Path | None, scratch: Path) -> None:
        self._entries, self._output, self._scratch = entries, output, scratch
        self._run = Run(0, Settings(), state="ready")
        self._thread: Thread | None = None
        self._starting = Lock()

    def start(self, entries: Sequence[Entry], settings: Settings) -> None:
        # The report's thumbnails and activity are what Review shows.
        extras = {} if self._output else _NO_EXTRAS
        settings = settings.changed(output=self._output or self._scratch, report=True, **extras)
        with self._starting:
            if self._run.state == "running":
                raise InputError("A scan is running already.")
            self._run = Run(self._run.serial + 1, settings)
            self._thread = Thread(target=self._work, args=(self._run, entries), daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        self._run.cancelled.set()

    def close(self) -> None:
        self.cancel()
        if self._thread:
            self._thread.join(10)

    @property
    def stamp(self) -> str:
        """Changes whenever the findings do."""
        run = self._run
        scanned = run.state == "running" and round(sum(r.end for r in list(run.results.values())))
        return f"{run.serial} {run.state} {run.finished} {len(run.events)} {scanned}"

    def state(self, serial: int, after: int) -> Json:
        """The latest run, without the first `after` events if the page has those of `serial`."""
        run = self._run
        names = ("serial", "state", "progress", "input", "finished")
        # The state is read first, so that a run that has ended comes with all that it found.
        facts = {name: getattr(run, name) for name in names}
        results, moment = list(run.results.values()), run.moment
        return facts | {
            "events": run.events[after if serial == run.serial else 0 :],
            "found": len(run.events),
            "preview": moment and preview(moment, mask=False),
            "problems": list(run.problems),
            "shapes": run.shapes,
            "scanned": sum(result.duration for result in results),
            "elapsed": (run.ended or monotonic()) - run.began,
            **totals(results),
        }

    def _work(self, run: Run, entries: Sequence[Entry]) -> None:
        try:
            self._scan_all(run, entries)
        except Exception as error:
            run.problems.append(explain(error))
        run.ended, run.moment = monotonic(), None
        run.state = "cancelled" if run.cancelled.is_set() else "done" if run.finished else "failed"

    def _scan_all(self, run: Run, entries: Sequence[Entry]) -> None:
        paths = [entry.input.path for entry in self._entries]
        folders = result_folders(paths, self._output or self._scratch)
        jobs = [_plan(entry, run.settings, folders[entry.number]) for entry in entries]
        total, done, members = sum(job.weight for job in jobs), 0.0, []
        for entry, job in zip(entries, jobs, strict=True):
            run.input, run.shapes = entry.number, to_page(shapes_of(job.settings))
            members += _attempt(run, entry, job, done, job.weight / total)
            if run.cancelled.is_set():
                break
            run.progress = done = done + job.weight / total
        if self._output and len(members) in (1, len(self._entries)):
            write_overview(self._output, members, report=True)
        elif self._output:
            update_overview(self._output, members)


def _plan(entry: Entry, settings: Settings, folder: Path) -> Job:
    """The entry's scan, which writes again whatever the results that it replaces held."""
    for kept in kept_results(folder):
        with suppress(InputError):
            earlier = Findings(kept).result.settings
            names = OutputSettings.model_fields.keys() - settings.model_fields_set
            settings = settings.model_copy(update={name: getattr(earlier, name) for name in names})
    return Job.plan(entry.input, settings, folder)


def _attempt(run: Run, entry: Entry, job: Job, before: float, share: float) -> list[Member]:
    """Scan, and give the entry's place in the batch unless the scan is cancelled."""
    earlier, entry.failure = entry.findings, ""
    if earlier and earlier.folder and earlier.folder.name == UNFINISHED:
        earlier = None  # A cancelled scan gives way to the next.
    try:
        result = _scan(run, entry, job, before, share)
    except Exception as error:
        entry.findings, entry.failure = earlier, explain(error)
        run.results.pop(entry, None)
        run.list_events(entry, [])
        run.problems.append(entry.failure)
        return [job.member(entry.failure)]
    run.results[entry], entry.findings = result, Findings(result.folder, result)
    run.problems += warnings_of(entry, result)
    if earlier and not result.complete:
        entry.findings = earlier
        run.problems.append(f"{entry.name}: its earlier, whole results are kept")
        del run.results[entry]
    events = result.events if entry in run.results else []
    run.list_events(entry, [card(entry, result, event) for event in events])
    run.finished += 1
    return [job.member()] if result.complete else []


def _scan(run: Run, entry: Entry, job: Job, before: float, share: float) -> ScanResult:
    def progress(done: float, total: float | None) -> None:
        run.progress = before + share * (done / total if total else 0)

    settings = job.settings
    if job.is_finished() or job.publish_draft():
        return Findings(job.folder).result
    with job.input.open(fps=entry.fps) as source:
        so_far = new_result(source, settings)
        return scan_source(
            source,
            settings,
            job.folder,
            onlookers=[Collector(so_far, keep=True), _Reporter(run, entry, so_far)],
            progress=progress,
            cancel=run.cancelled.is_set,
            keep=False,
            fingerprint=job.fingerprint,
        )


class _Reporter:
    """The sink that lets the page list, count and play findings before the scan ends."""

    def __init__(self, run: Run, entry: Entry, so_far: ScanResult) -> None:
        self._run, self._entry, self._result = run, entry, so_far
        so_far.complete = False
        lines, zones = so_far.settings.lines, so_far.settings.zones
        so_far.counts = {line.name: {"forward": 0, "backward": 0} for line in lines}
        so_far.zones = {zone.name: ZoneTotals() for zone in zones}
        run.results[entry], entry.findings = so_far, Findings(None, so_far)

    def add(self, moment: Moment, happenings: Sequence[Happening]) -> None:
        self._run.moment = moment
        self.finish(happenings)

    def finish(self, happenings: Sequence[Happening]) -> None:
        for happening in happenings:
            match happening:
                case Event():
                    self._run.events.append(card(self._entry, self._result, happening))
                case Crossing():
                    self._result.counts[happening.line][happening.direction] += 1
                case ZoneVisit():
                    self._result.zones[happening.zone].visits += 1
                    self._result.zones[happening.zone].dwell += happening.dwell
