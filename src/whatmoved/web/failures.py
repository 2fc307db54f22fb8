"""Failures in words that the page can show."""

import logging

from whatmoved.address import hide_passwords
from whatmoved.errors import WhatmovedError


class OutOfDateError(WhatmovedError):
    """The page has not seen the settings that it wants to change."""


def explain(error: Exception) -> str:
    """One line that names the cause and holds no password. The unexpected is logged too."""
    text = hide_passwords(str(error)).encode(errors="backslashreplace").decode()
    if isinstance(error, WhatmovedError):
        return text
    logging.getLogger("whatmoved").error("%s: %s", type(error).__name__, text)
    return f"Something went wrong inside whatmoved ({type(error).__name__}: {text})."
