"""How kernels are compiled, announced and cached.

Numba's own disk cache misses changes to helpers in other files, fails where it cannot write, and
lets two processes give one file name to different signatures. Ours names each file by all that
its code depends on.
"""

import hashlib
import logging
import os
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast
from uuid import uuid4

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.misc.appdirs import AppDirs

# Without reference counting kernels compile and run faster, but cannot allocate arrays.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that Python calls: on first use, cached, and free of the GIL."""
    compiled = numba.njit(**_OPTIONS)(function)
    compiled._cache = _DiskCache(function)
    return cast(Function, compiled)


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    compiled = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
    return cast(Function, compiled)


class _DiskCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def _path(self, signature: Any, codegen: Any) -> Path:
        module = self._function.__module__
        key = (signature, codegen.magic_tuple(), module, _sources_digest(module))
        digest = hashlib.sha256(repr(key).encode()).hexdigest()[:24]
        folder = os.environ.get("WHATMOVED_CACHE") or AppDirs("whatmoved", False).user_cache_dir
        return Path(folder) / f"{self._function.__name__}-{digest}.kernel"

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            payload = pickle.loads(self._path(signature, context.codegen()).read_bytes())
        except OSError, EOFError, pickle.UnpicklingError:
            _announce()
            return None
        return CompileResult._rebuild(context, *payload)

    def save_overload(self, signature: Any, result: Any) -> None:
        path = self._path(signature, result.codegen)
        partial = path.with_suffix(f".{uuid4().hex}")
        with suppress(OSError):  # With nowhere to write, the next run compiles again.
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(dumps(result._reduce()))
            partial.replace(path)


@cache
def _sources_digest(module: str) -> str:
    """Covers a module and all of ours that it imports, however indirectly.

    Numba freezes helpers and constants into the code, so a change to any of them must recompile.
    """
    sources, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name], imported = _read_module(name)
            waiting += imported
    digest = hashlib.sha256(b"".join(sources[name] for name in sorted(sources)))
    return f"{digest.hexdigest()} {numba.__version__} {sys.version}"


@cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    """A module's source, and the modules of its own package that it imports from."""
    source = Path(sys.modules[name].__file__ or "").read_bytes()
    package = name.partition(".")[0]
    imports = re.findall(rf"^from ({package}[\w.]*) import (\([^)]*|.*)", source.decode(), re.M)
    names = [parent for parent, _ in imports]
    names += [f"{parent}.{word}" for parent, rest in imports for word in re.findall(r"\w+", rest)]
    return source, [name for name in names if name in sys.modules]


@cache
def _announce() -> None:
    logging.getLogger("whatmoved").info(
        "Compiling for this processor. That takes a few seconds, once."
    )
