"""The command: one file a subcommand, and all the printing."""

import sys
from typing import NoReturn

from whatmoved.cli.stopping import stop_on_signals


def main() -> NoReturn:
    """Run the command line and exit with its status."""
    stop_on_signals()
    try:
        from whatmoved.cli.app import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
