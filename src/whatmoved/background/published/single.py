"""One Gaussian for each pixel."""

from collections.abc import Callable

from whatmoved.background.published.base import Mixture, require
from whatmoved.background.published.single_kernel import update_single


class SingleGaussian(Mixture):
    """A running mean and variance for each pixel.

    Args:
        learning_rate: How far the model moves towards each frame (ρ). Raising it forgets sooner.
        threshold: Standard deviations from the mean at which a pixel has moved (D). Raising it
            finds less.
        initial_variance: σ² after the first frame.
        min_variance: The floor of σ², without which a still pixel would fire on any change.
            The default is 64, or `initial_variance` if that is less.
        rgb: Frames are RGB, not BGR.

    Reference:
        L. Sun, PeerJ Computer Science 10:e1812, 2024, equations 1 to 3.

    Example:
        >>> model = SingleGaussian(learning_rate=0.01)
        >>> masks = [model.apply(frame) for frame in frames]
    """

    def __init__(
        self,
        *,
        learning_rate: float = 0.002,
        threshold: float = 2.5,
        initial_variance: float = 130.0,
        min_variance: float | None = None,
        rgb: bool = False,
    ) -> None:
        super().__init__(1, rgb)
        check_gaussian(learning_rate, threshold)
        self.learning_rate = learning_rate
        self.threshold = threshold
        self.initial_variance = initial_variance
        self.min_variance = variance_floor(min_variance, initial_variance)

    def _step(self, learning_rate: float | None) -> tuple[Callable[..., None], tuple[float, ...]]:
        return update_single, (
            self.learning_rate if learning_rate is None else learning_rate,
            self.threshold**2,
            self.initial_variance,
            self.min_variance,
        )


def check_gaussian(rate: float, threshold: float) -> None:
    """Refuse parameters that the single Gaussian and the classic mixture cannot work with."""
    require(0 <= rate <= 1, "learning_rate", "from 0 to 1")
    require(0 < threshold <= 1e6, "threshold", "above 0 and at most 1e6")


def variance_floor(least: float | None, initial: float) -> float:
    """The checked `min_variance`, with its default filled in."""
    require(1e-6 <= initial <= 1e9, "initial_variance", "from 1e-6 to 1e9")
    least = min(64.0, initial) if least is None else least
    require(1e-6 <= least <= initial, "min_variance", "from 1e-6 to initial_variance")
    return least
