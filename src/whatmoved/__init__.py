"""Find what moved in fixed-camera video.

`scan` answers in one call, `watch` yields frame after frame, and `Detector` serves programs that
own the loop. Names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whatmoved.detector import Detector as Detector
    from whatmoved.errors import WhatmovedError as WhatmovedError

_HOMES = {
    "AdaptiveMixture": "background.adaptive",
    "Detector": "detector",
    "Event": "records.activity",
    "GaussianMixture": "background.classic",
    "Line": "geometry",
    "Morphology": "foreground.morphology",
    "Moment": "records.moment",
    "MovingObject": "records.moment",
    "ScanResult": "records.result",
    "Settings": "settings",
    "SingleGaussian": "background.single",
    "Track": "records.activity",
    "WhatmovedError": "errors",
    "Zone": "geometry",
    "compare": "evaluation",
    "evaluate": "evaluation",
    "load_result": "outputs.loading",
    "scan": "pipeline",
    "watch": "pipeline",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'whatmoved' has no attribute {name!r}")
    return getattr(import_module(f"whatmoved.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
