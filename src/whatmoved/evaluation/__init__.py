"""Ground-truth readers, scores, and methods side by side."""

from whatmoved.evaluation.comparison import Comparison, compare
from whatmoved.evaluation.results import Evaluation
from whatmoved.evaluation.scores import Score
from whatmoved.evaluation.scoring import evaluate

__all__ = ["Comparison", "Evaluation", "Score", "compare", "evaluate"]
