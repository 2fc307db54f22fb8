"""The default method. docs/detector.md describes it."""

from whatmoved.methods.auto.method import AutoMethod

__all__ = ["AutoMethod"]
