"""A set of scores, and the files that hold it."""

import json
import math
from dataclasses import asdict, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any

from whatmoved.errors import SettingsError
from whatmoved.evaluation.scores import Score, mean_score
from whatmoved.results.files import open_csv, open_text

COLUMNS = tuple(field.name for field in fields(Score))


@dataclass(frozen=True, slots=True)
class Evaluation:
    """What `evaluate` found.

    Attributes:
        scores: One for each sequence and method. `pandas.DataFrame` takes the list as it is.
    """

    scores: list[Score]

    @property
    def means(self) -> dict[str, Score]:
        """For each method, its measures averaged and its counts summed over the sequences."""
        methods = dict.fromkeys(score.method for score in self.scores)
        return {
            m: mean_score([score for score in self.scores if score.method == m]) for m in methods
        }

    @property
    def rows(self) -> list[Score]:
        """The scores, followed by the means if there are several sequences."""
        several = len({score.sequence for score in self.scores}) > 1
        return [*self.scores, *self.means.values()] if several else self.scores

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, which has no infinity: the PSNR of perfect masks is None."""
        return {
            "format": 1,
            "scores": [_plain(score) for score in self.scores],
            "means": [_plain(score) for score in self.means.values()],
        }

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.csv` or a `.json` file."""
        path = Path(path)
        if table_format(path) == ".json":
            with open_text(path) as file:
                file.write(json.dumps(self.to_dict(), indent=1) + "\n")
            return
        with open_csv(path, COLUMNS, names=[score.sequence for score in self.scores]) as write_row:
            for score in self.rows:
                write_row(asdict(score).values())


def table_format(path: Path) -> str:
    """The ending of a file that scores can be saved in."""
    if path.suffix.lower() not in (".csv", ".json"):
        raise SettingsError(f"{path}: scores are saved in a file ending in .csv or .json")
    return path.suffix.lower()


def _plain(score: Score) -> dict[str, Any]:
    return {name: None if value == math.inf else value for name, value in asdict(score).items()}
