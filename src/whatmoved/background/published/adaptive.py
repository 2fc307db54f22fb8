"""The mixture in which each pixel chooses its number of components."""

from collections.abc import Callable

from whatmoved.background.published.adaptive_kernel import update_adaptive
from whatmoved.background.published.base import Mixture, require


class AdaptiveMixture(Mixture):
    """Zivkovic's adaptive Gaussian mixture, with the defaults of OpenCV's MOG2.

    Args:
        components: The most that a pixel may use (K).
        history: Frames remembered. The learning rate α is 1 / min(2 × frames seen, history).
        learning_rate: A constant α, in place of `history`.
        threshold: Standard deviations from a background component beyond which a pixel has moved.
            Raising it finds less.
        match_threshold: Standard deviations within which a value updates a component instead of
            starting one. Raising it gives fewer, wider components.
        background_ratio: The heaviest components, up to this total weight, are background (T).
        initial_variance: A new component's σ².
        min_variance, max_variance: The bounds of σ².
        prior: The complexity prior. Raising it drops light components sooner.
        shadows: Mark shadows with `shadow_value` instead of 255.
        shadow_threshold: The darkest shadow, as a share of the background's brightness.
        rgb: Frames are RGB, not BGR.

    Reference:
        Z. Zivkovic, "Improved adaptive Gaussian mixture model for background subtraction", 2004.

    Example:
        >>> model = AdaptiveMixture(history=200)
        >>> masks = [model.apply(frame) for frame in frames]
    """

    def __init__(
        self,
        *,
        components: int = 5,
        history: float = 500,
        learning_rate: float | None = None,
        threshold: float = 4.0,
        match_threshold: float = 3.0,
        background_ratio: float = 0.9,
        initial_variance: float = 15.0,
        min_variance: float = 4.0,
        max_variance: float = 75.0,
        prior: float = 0.05,
        shadows: bool = False,
        shadow_threshold: float = 0.5,
        shadow_value: int = 127,
        rgb: bool = False,
    ) -> None:
        super().__init__(components, rgb)
        require(history >= 1, "history", "at least 1")
        require(learning_rate is None or 0 <= learning_rate <= 1, "learning_rate", "from 0 to 1")
        require(threshold > 0 and match_threshold > 0, "a threshold", "above 0")
        require(0 < background_ratio <= 1, "background_ratio", "above 0 and at most 1")
        require(initial_variance > 0, "initial_variance", "above 0")
        require(0 < min_variance <= max_variance, "min_variance", "from above 0 to max_variance")
        require(0 <= prior < 0.5, "prior", "from 0 to below 0.5")
        require(0 <= shadow_threshold <= 1, "shadow_threshold", "from 0 to 1")
        require(shadow_value in range(256), "shadow_value", "a whole number from 0 to 255")
        self.history = history
        self.learning_rate = learning_rate
        self.threshold = threshold
        self.match_threshold = match_threshold
        self.background_ratio = background_ratio
        self.initial_variance = initial_variance
        self.min_variance = min_variance
        self.max_variance = max_variance
        self.prior = prior
        self.shadows = shadows
        self.shadow_threshold = shadow_threshold
        self.shadow_value = shadow_value

    def _step(self, learning_rate: float | None) -> tuple[Callable[..., None], tuple[float, ...]]:
        if learning_rate is None and self.frames:
            learning_rate = self.learning_rate
        if learning_rate is None:
            learning_rate = 1 / min(2 * (self.frames + 1), max(self.history, 1))
        return update_adaptive, (
            learning_rate,
            self.prior,
            self.threshold**2,
            self.match_threshold**2,
            self.background_ratio,
            self.initial_variance,
            self.min_variance,
            self.max_variance,
            self.shadow_threshold,
            self.shadow_value if self.shadows else -1,
        )

    def _background_share(self) -> float:
        return self.background_ratio
