"""The connected regions of one of the maps, to be measured and painted."""

import numpy as np
from numpy.typing import NDArray

from whatmoved.background.auto import maps as m
from whatmoved.background.auto.blob_filter_kernel import MEASURES, VERDICTS, judge
from whatmoved.background.auto.blobs_kernel import Sums, paint, probe_outlines, sum_over
from whatmoved.background.auto.model import BackgroundModel
from whatmoved.background.auto.shadow_rescue import rescue_from_shadow
from whatmoved.parameters import DEFAULTS as p
from whatmoved.regions.components import BlobFinder


class Blobs:
    """The blobs that `find` last found."""

    def __init__(self, model: BackgroundModel) -> None:
        self._maps, self._width = model.maps, model.width
        self._finder = BlobFinder((1, 1), 0, most=model.maps[0].size)

    def find(self, which: int, *, of_zeros: bool = False) -> Sums:
        """Find a map's blobs, and return their areas."""
        self._runs, self._blobs = self._finder.find(self._maps[which], of_zeros=of_zeros)
        return np.asarray(self._blobs["area"])

    def perimeters(self) -> Sums:
        """Those of the blobs' boxes."""
        blobs = self._blobs
        return np.asarray(2 * (blobs["x2"] - blobs["x1"] + blobs["y2"] - blobs["y1"]))

    def total(self, which: int) -> Sums:
        """The sum of each blob's pixels in a map."""
        sums = np.zeros(len(self._blobs))
        sum_over(self._runs, self._maps[which], sums)
        return sums

    def votes(self) -> Sums:
        """Outline found in the frame alone, outline found in the scene alone, and all outline."""
        votes = np.zeros((3, len(self._blobs)))
        probe_outlines(self._runs, self._maps, self._maps.ravel(), self._width, votes, p.packed)
        return votes

    def verdicts(self, strictness: float) -> NDArray[np.bool_]:
        """What `judge` makes of them."""
        count = len(self._blobs)
        sums, verdicts = np.zeros((MEASURES, count)), np.empty((VERDICTS, count), np.bool_)
        found = self._runs, self._blobs, self._maps, self.votes()
        judge(*found, strictness, sums, verdicts, p.packed)
        return verdicts

    def paint(self, which: int, chosen: NDArray[np.bool_], value: int = 255, grow: int = 0) -> None:
        paint(self._runs, chosen, value, grow, self._maps[which])

    def rescue_from_shadow(self) -> bool:
        """Add grey objects to the candidates, and say whether there were any."""
        rims = np.zeros((2, len(self.find(m.DIM))))
        maps = self._maps
        return rescue_from_shadow(
            self._runs, self._blobs, maps, maps.ravel(), self._width, rims, p.packed
        )

    def fill_holes(self, which: int, least_contrast: float = 0) -> None:
        """Fill a map's holes, but not those that show the scene with less than this contrast."""
        area = self.find(which, of_zeros=True)
        if len(area) > 1:
            filled = area > 0
            filled[0] = False  # The margin makes the outside one blob, and the first.
            if least_contrast:
                filled &= self.total(m.CONTRAST) >= least_contrast * area
            self.paint(which, filled)
