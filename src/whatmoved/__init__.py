"""Find what moved in fixed-camera video.

`scan` answers in one call, `search` asks its stored results, `watch` yields frame after frame, and
`Detector` serves programs that own the loop. Names load on first use, so importing is free.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whatmoved.background.published.adaptive import AdaptiveMixture as AdaptiveMixture
    from whatmoved.background.published.classic import GaussianMixture as GaussianMixture
    from whatmoved.background.published.single import SingleGaussian as SingleGaussian
    from whatmoved.detector import Detector as Detector
    from whatmoved.errors import WhatmovedError as WhatmovedError
    from whatmoved.evaluation import compare as compare
    from whatmoved.evaluation import evaluate as evaluate
    from whatmoved.geometry import Line as Line
    from whatmoved.geometry import Zone as Zone
    from whatmoved.pipeline import scan as scan
    from whatmoved.pipeline import watch as watch
    from whatmoved.records.activity import Event as Event
    from whatmoved.records.activity import Track as Track
    from whatmoved.records.archive import Matches as Matches
    from whatmoved.records.archive import Results as Results
    from whatmoved.records.matches import Match as Match
    from whatmoved.records.moment import Moment as Moment
    from whatmoved.records.moment import MovingObject as MovingObject
    from whatmoved.records.result import ScanResult as ScanResult
    from whatmoved.regions.morphology import Morphology as Morphology
    from whatmoved.results.loading import load_result as load_result
    from whatmoved.searching import search as search
    from whatmoved.searching.labelling import label as label
    from whatmoved.settings import Settings as Settings

_HOMES = {
    "AdaptiveMixture": "background.published.adaptive",
    "Detector": "detector",
    "Event": "records.activity",
    "GaussianMixture": "background.published.classic",
    "Line": "geometry",
    "Match": "records.matches",
    "Matches": "records.archive",
    "Morphology": "regions.morphology",
    "Moment": "records.moment",
    "MovingObject": "records.moment",
    "Results": "records.archive",
    "ScanResult": "records.result",
    "Settings": "settings",
    "SingleGaussian": "background.published.single",
    "Track": "records.activity",
    "WhatmovedError": "errors",
    "Zone": "geometry",
    "compare": "evaluation",
    "evaluate": "evaluation",
    "label": "searching.labelling",
    "load_result": "results.loading",
    "scan": "pipeline",
    "search": "searching",
    "watch": "pipeline",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'whatmoved' has no attribute {name!r}")
    return getattr(import_module(f"whatmoved.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
