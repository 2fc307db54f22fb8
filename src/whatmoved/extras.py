"""Telling users how to install an optional part."""

import os
import sys
from importlib import import_module
from typing import Any


def optional_module(name: str) -> Any:
    """A neighbour such as pandas, which only those who want its types have to install."""
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"this needs {error.name}: pip install {name}") from None


def missing_extra(feature: str, extra: str) -> str:
    """A message with a command that works, in the environment that is running.

    It names the extra's own packages. whatmoved is not on PyPI, so pip could not find it by name.
    """
    import shlex
    import subprocess
    from importlib import metadata

    packages = [
        requirement.partition(";")[0].strip()
        for requirement in metadata.requires("whatmoved") or ()
        if requirement.replace('"', "'").endswith(f"extra == '{extra}'")
    ]
    python = (subprocess.list2cmdline if os.name == "nt" else shlex.join)([sys.executable])
    quoted = " ".join(f'"{package}"' for package in packages)
    return f"{feature} needs the extra '{extra}': {python} -m pip install {quoted}"
