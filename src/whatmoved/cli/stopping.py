"""Stopping on Ctrl-C or a polite kill, even if the interruption is swallowed.

Python drops an exception that is raised inside a finaliser or a C callback, as while kernels load.
"""

import signal
from typing import NoReturn

_asked: list[int] = []


def stop_on_signals() -> None:
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


def stop_if_asked() -> None:
    if _asked:
        raise KeyboardInterrupt


def _interrupt(number: int, frame: object) -> NoReturn:
    _asked.append(number)
    raise KeyboardInterrupt
