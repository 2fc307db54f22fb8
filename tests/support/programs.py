"""Finding the real programs that some tests run against."""

import ctypes
import os
import shutil

import pytest

UNDER_WINE = os.name == "nt" and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


def require(name):
    """The program's path. Without it the test skips, or fails where CI promises the program."""
    path = shutil.which(name)
    if path is None:
        give_up = pytest.fail if os.environ.get("WHATMOVED_REQUIRE_PROGRAMS") else pytest.skip
        give_up(f"{name} is not installed")
    return path
