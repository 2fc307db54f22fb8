"""Naming objects with a neural detector, and parting those that overlap."""

from importlib.util import find_spec


def is_installed() -> bool:
    """Whether the extra is there. It imports nothing."""
    return all(map(find_spec, ("torch", "transformers", "timm")))
