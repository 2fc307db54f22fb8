"""The tables of confirmed objects in each frame."""

from collections import deque
from contextlib import ExitStack
from pathlib import Path

from whatmoved.parameters import DEFAULTS as p
from whatmoved.records.moment import Moment
from whatmoved.results.files import open_text

COLUMNS = ("frame", "time", "id", "x1", "y1", "x2", "y2", "area", "x", "y")

# Objects outnumber all else and hold only numbers, so their lines are plain format strings.
_FIELDS = ("%d", "%.3f", *["%d"] * 6, "%.1f", "%.1f")
_CSV = ",".join(_FIELDS) + "\r\n"
_JSON = "{" + ", ".join(map('"{}": {}'.format, COLUMNS, _FIELDS, strict=True)) + "}\n"


class ObjectTables:
    """Rows are in time order, so they wait while an earlier one may yet be confirmed."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._csv, self._json, self._mot = (
            stack.enter_context(open_text(folder / name))
            for name in ("objects.csv", "objects.jsonl", "mot.txt")
        )
        self._csv.write(",".join(COLUMNS) + "\r\n")
        self._waiting: deque[tuple[bool, tuple[float, ...]]] = deque()
        self._confirmed: set[float] = set()  # Former candidates whose early rows are waiting.
        self._candidates: dict[float, float] = {}  # Candidates, and when each was last seen.

    def add(self, moment: Moment) -> None:
        time = moment.time
        for found in moment.objects:
            if found.doubt:
                self._candidates[found.id] = time
            elif self._candidates.pop(found.id, None) is not None:
                self._confirmed.add(found.id)
            row = (moment.index, time, found.id, *found.box, found.area, *found.centroid)
            self._waiting.append((found.confirmed, row))
        for identity, seen in list(self._candidates.items()):
            if time - seen > p.hidden_seconds:
                del self._candidates[identity]
        self._write(time - p.backlog_seconds)

    def finish(self) -> None:
        self._candidates.clear()
        self._write(0.0)

    def write_row(self, row: tuple[float, ...]) -> None:
        """Add the `COLUMNS` of an object that is known to be confirmed."""
        index, _, identity, x1, y1, x2, y2 = row[:7]
        self._csv.write(_CSV % row)
        self._json.write(_JSON % row)
        # MOTChallenge counts frames and pixels from 1.
        box = f"{x1 + 1},{y1 + 1},{x2 - x1},{y2 - y1}"
        self._mot.write(f"{index + 1},{identity},{box},1,-1,-1,-1\n")

    def _write(self, overdue: float) -> None:
        while self._waiting:
            is_confirmed, row = self._waiting[0]
            time, identity = row[1:3]
            if identity in self._candidates and time >= overdue:
                return
            self._waiting.popleft()
            if is_confirmed:
                self._confirmed.discard(identity)
            if is_confirmed or identity in self._confirmed:
                self.write_row(row)
