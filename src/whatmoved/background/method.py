"""What the detector asks of a method."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from whatmoved.records.moment import Box, Segmentation
from whatmoved.records.picture import Image, Picture, State


class Verdict(NamedTuple):
    """What the tracker made of a region, in source pixels: an object, or else only light."""

    box: Box
    area: int
    is_object: bool


class Method(Protocol):
    """A background model with its foreground steps.

    Pictures all have one size, and are all grey or all colour; their arrays are uint8.
    """

    def segment(
        self, picture: Picture, elapsed: float, verdicts: Sequence[Verdict] = ()
    ) -> Segmentation:
        """Find what moved, and learn. `elapsed` and `verdicts` speak of the previous picture."""

    def start_from(self, empty_scene: Picture) -> None:
        """Take this picture as the background, before any frame."""

    def prime(self, pictures: Sequence[Picture]) -> None:
        """Before any frame, see pictures from further on. The published methods do not look."""

    def distrust_start(self, seconds: float) -> None:
        """Keep no memory of what leaves the background this soon: it was a resting object."""

    def resume(self) -> None:
        """Frames were lost, so the next may differ from the last without anything moving."""

    @property
    def background(self) -> Image:
        """The empty scene as uint8 grey or BGR, at the size analysed."""

    def state(self) -> State:
        """Everything learned so far. The arrays may be the method's own."""

    def restore(self, state: State) -> None:
        """Copy in a `state`. One that does not fit raises `KeyError` or `ValueError`."""
