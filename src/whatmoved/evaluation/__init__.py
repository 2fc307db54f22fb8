"""Ground-truth readers, scores, and methods side by side."""

from whatmoved.evaluation.comparison import Comparison, compare
from whatmoved.evaluation.events import EventScore, evaluate_events
from whatmoved.evaluation.results import Evaluation
from whatmoved.evaluation.scores import Score
from whatmoved.evaluation.scoring import evaluate

__all__ = [
    "Comparison",
    "Evaluation",
    "EventScore",
    "Score",
    "compare",
    "evaluate",
    "evaluate_events",
]
