"""One settings model for the library, the command, the file and the page."""
