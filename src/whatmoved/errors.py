"""Errors whose message is one plain line that names the cause."""


class WhatmovedError(Exception):
    """Base of every error that a user can put right."""


class SettingsError(WhatmovedError, ValueError):
    """An option or setting is wrong. The command exits with status 2."""


class FrameError(WhatmovedError, ValueError):
    """A frame cannot be used. The model that refused it is unharmed."""


class InputError(WhatmovedError):
    """A file, folder or stream cannot be read. The command exits with status 1."""


class OutputError(WhatmovedError):
    """A result cannot be written. The command exits with status 1."""
