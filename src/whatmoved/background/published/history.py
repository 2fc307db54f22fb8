"""One pixel's mixture over time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whatmoved.records.picture import Image


@dataclass(frozen=True, slots=True)
class PixelHistory:
    """What a model held for one pixel after each frame. Components are in rank order.

    Attributes:
        values: Frames × channels: the pixel itself.
        moved: For each frame, whether the pixel was foreground.
        weights, variances: Frames × components. An unused component has weight 0.
        means: Frames × components × channels.
    """

    x: int
    y: int
    values: NDArray[np.uint8]
    moved: NDArray[np.bool_]
    weights: NDArray[np.float32]
    means: NDArray[np.float32]
    variances: NDArray[np.float32]

    def plot(self, channel: int | None = None) -> Image:
        """A BGR chart of the values and components over time, the weights, and the last density.

        Args:
            channel: The channel to show. The default is the mean of them all.
        """
        from whatmoved.background.published.plot import plot_mixture

        chosen = slice(None) if channel is None else [channel]
        return plot_mixture(
            f"Pixel ({self.x}, {self.y})",
            self.values[:, chosen].mean(axis=-1),
            self.moved,
            self.weights,
            self.means[..., chosen].mean(axis=-1),
            np.sqrt(self.variances),
        )
