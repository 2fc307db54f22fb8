"""The mixture with a fixed number of components, ranked by weight over spread."""

from collections.abc import Callable

from whatmoved.background.published.base import Mixture, require
from whatmoved.background.published.classic_kernel import update_classic
from whatmoved.background.published.single import check_gaussian, variance_floor


class GaussianMixture(Mixture):
    """Stauffer and Grimson's mixture of Gaussians.

    Args:
        components: Gaussians for each pixel (K), usually 3 to 5.
        learning_rate: How fast the weights follow the frames (α). Raising it takes a still object
            into the background sooner.
        threshold: Standard deviations within which a value matches a component (D), usually 2 to
            3. Raising it finds less.
        background_ratio: The best-ranked components, until their weights sum past this, are the
            background (T). Raising it lets more of them in.
        initial_variance: A new component's σ².
        initial_weight: A new component's ω, before the weights are renormalised.
        min_variance: The floor of σ², without which a still pixel would fire on any change.
            The default is 64, or `initial_variance` if that is less.
        rgb: Frames are RGB, not BGR.

    Reference:
        C. Stauffer and W. E. L. Grimson, "Adaptive background mixture models for real-time
        tracking", 1999, as given in L. Sun, PeerJ Computer Science 10:e1812, 2024.

    Example:
        >>> model = GaussianMixture(components=5, learning_rate=0.005)
        >>> masks = [model.apply(frame) for frame in frames]
        >>> model.weights[120, 160], model.density(frames[-1])[120, 160]
    """

    def __init__(
        self,
        *,
        components: int = 3,
        learning_rate: float = 0.001,
        threshold: float = 2.5,
        background_ratio: float = 0.75,
        initial_variance: float = 130.0,
        initial_weight: float = 0.01,
        min_variance: float | None = None,
        rgb: bool = False,
    ) -> None:
        super().__init__(components, rgb)
        check_gaussian(learning_rate, threshold)
        require(0 < background_ratio <= 1, "background_ratio", "above 0 and at most 1")
        require(1e-6 <= initial_weight <= 1, "initial_weight", "from 1e-6 to 1")
        self.learning_rate = learning_rate
        self.threshold = threshold
        self.background_ratio = background_ratio
        self.initial_variance = initial_variance
        self.initial_weight = initial_weight
        self.min_variance = variance_floor(min_variance, initial_variance)

    def _step(self, learning_rate: float | None) -> tuple[Callable[..., None], tuple[float, ...]]:
        return update_classic, (
            self.learning_rate if learning_rate is None else learning_rate,
            self.threshold**2,
            self.background_ratio,
            self.initial_variance,
            self.initial_weight,
            self.min_variance,
        )

    def _background_share(self) -> float:
        return self.background_ratio
