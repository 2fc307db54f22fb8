"""What each published method is made of. docs/methods.md explains the numbers."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from whatmoved.background.published.adaptive import AdaptiveMixture
from whatmoved.background.published.classic import GaussianMixture
from whatmoved.background.published.single import SingleGaussian

Model = SingleGaussian | GaussianMixture | AdaptiveMixture


class Recipe(NamedTuple):
    """A background model and the filter that follows it.

    Attributes:
        model: Builds the model from the frames' number of channels and the user's parameters.
    """

    model: Callable[[int, dict[str, Any]], Model]
    steps: str = "none"


def _morph_model(channels: int, chosen: dict[str, Any]) -> Model:
    """The paper gives no numbers, so these are `gmm`'s; this model sums σ² over the channels."""
    classic = GaussianMixture()
    initial = chosen.get("initial_variance", channels * classic.initial_variance)
    most = chosen.get("max_variance", channels * 255**2)
    defaults: dict[str, Any] = {
        "learning_rate": classic.learning_rate,
        "threshold": classic.threshold,
        "match_threshold": chosen.get("threshold", classic.threshold),
        "background_ratio": classic.background_ratio,
        "initial_variance": initial,
        "min_variance": min(channels * classic.min_variance, initial, most),
        "max_variance": most,
        "prior": 0.01,
    }
    return AdaptiveMixture(**defaults | chosen)


def _contour_model(channels: int, chosen: dict[str, Any]) -> Model:
    """Distances in the HSV solid are smaller than in BGR, and so are the variances."""
    initial = chosen.get("initial_variance", 20.0)
    return GaussianMixture(
        **{"initial_variance": initial, "min_variance": min(10, initial)} | chosen
    )


RECIPES: Mapping[str, Recipe] = {
    "single": Recipe(lambda _, chosen: SingleGaussian(**chosen)),
    "gmm": Recipe(lambda _, chosen: GaussianMixture(**chosen)),
    "adaptive": Recipe(lambda _, chosen: AdaptiveMixture(**{"shadows": True} | chosen)),
    "morph": Recipe(_morph_model, "open:3, close:7"),
    "contour": Recipe(_contour_model, "median:5, open:3, close:5"),
}
