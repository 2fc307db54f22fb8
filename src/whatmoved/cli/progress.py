"""A progress bar on standard error, shown only to a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from whatmoved.cli.console import plain
from whatmoved.cli.stopping import stop_if_asked

Advance = Callable[[float, float | None, str], None]
"""Takes the work done, the work in all, and a label."""


@contextmanager
def progress_bar() -> Iterator[Advance]:
    """Yield the function that moves the bar. Lines printed meanwhile appear above it."""
    if not sys.stderr.isatty():
        yield lambda done, total, label: stop_if_asked()
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(compact=True),
        console=Console(file=sys.stderr, soft_wrap=True),
        redirect_stdout=sys.stdout.isatty(),
        refresh_per_second=5,
        transient=True,
    ) as bar:
        task = bar.add_task("", total=None)

        def advance(done: float, total: float | None, label: str) -> None:
            stop_if_asked()
            bar.update(task, completed=done, total=total, description=plain(label)[-36:])

        yield advance
