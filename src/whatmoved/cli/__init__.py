"""The command: one file a subcommand, and all the printing."""

import sys
from typing import NoReturn


def main() -> NoReturn:
    """Run the command line and exit with its status."""
    from whatmoved.cli.app import run

    sys.exit(run(sys.argv[1:]))
