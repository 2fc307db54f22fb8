"""One settings model for the library, the command, the file and the page."""

from whatmoved.settings.flat import Settings as Settings
