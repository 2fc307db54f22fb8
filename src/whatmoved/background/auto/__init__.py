"""The default method. docs/detector.md describes it."""

from whatmoved.background.auto.method import AutoMethod

__all__ = ["AutoMethod"]
