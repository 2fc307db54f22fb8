"""The subcommands, and how their failures become one line and a status."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from whatmoved.cli.compare import compare
from whatmoved.cli.console import complain, showing_log
from whatmoved.cli.demo import demo
from whatmoved.cli.evaluate import evaluate
from whatmoved.cli.label import label
from whatmoved.cli.scan import scan
from whatmoved.cli.search import search
from whatmoved.cli.view import view
from whatmoved.cli.watch import watch
from whatmoved.errors import SettingsError, WhatmovedError

FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130

# Plain help, since loading rich for it would take as long as all the rest.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in (
    demo,
    scan,
    search,
    label,
    watch,
    view,
    evaluate,
    compare,
):
    app.command()(command)


@app.callback(invoke_without_command=True)
def whatmoved(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Find what moved in fixed-camera video, and when. To see it work: whatmoved demo"""
    if version:
        from importlib import metadata

        typer.echo(f"whatmoved {metadata.version('whatmoved')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help(), err=True)
        raise typer.Exit(WRONG_USAGE)


def expand_wildcards(argument: str) -> list[str]:
    """What a Unix shell would make of `*` and `?`, which Windows's shells pass on as they are.

    Typer's own expansion would also take brackets in names, and `%` and `$` in passwords.
    """
    if not {"*", "?"} & set(argument) or argument.startswith("-") or "://" in argument:
        return [argument]
    from glob import glob

    return sorted(glob(argument.replace("[", "[[]"), recursive=True)) or [argument]  # noqa: PTH207


def run(arguments: Sequence[str]) -> int:
    """Run a command line and return its exit status."""
    if sys.platform == "win32":
        arguments = [path for each in arguments for path in expand_wildcards(each)]
    try:
        with showing_log():
            status: int = app(arguments, prog_name="whatmoved", standalone_mode=False) or 0
    except typer.TyperException as error:
        complain(error.format_message())
        return error.exit_code
    except WhatmovedError as error:
        complain(str(error))
        return WRONG_USAGE if isinstance(error, SettingsError) else FAILED
    except Exception as error:
        if os.environ.get("WHATMOVED_DEBUG"):
            raise
        complain(f"{type(error).__name__}: {error} (set WHATMOVED_DEBUG=1 to see where)")
        return FAILED
    if status == INTERRUPTED:
        complain("interrupted")
    return status
