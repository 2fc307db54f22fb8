"""`whatmoved view`."""

from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whatmoved.cli.console import say
from whatmoved.cli.options import ACTIVITY, BATCH, DETECTION, LABELS, READING, only, takes_settings
from whatmoved.cli.watch import LIVE
from whatmoved.errors import WhatmovedError
from whatmoved.extras import missing_extra

if TYPE_CHECKING:
    from whatmoved.settings import Settings

_EXTRA = ("starlette", "uvicorn", "tomlkit")


@takes_settings(
    ACTIVITY,
    LABELS,
    DETECTION,
    READING,
    only(BATCH, "join"),
    only(LIVE, "trust"),
    creates_config=True,
)
def view(
    inputs: Annotated[
        list[str],
        typer.Argument(metavar="INPUT...", help="Videos, folders, results, or one live stream."),
    ],
    settings: Settings,
    config: Path | None,
    options: Collection[str],
    keep: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="DIR", help="Keep the page's scans here."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="Default: 8765, or any free port."),
    ] = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback requires a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            envvar="WHATMOVED_TOKEN", metavar="TEXT", help="Default: a random one, if required."
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Draw lines and zones, tune, scan and review in a web page.

    Save writes the file named by --config, or else a new one in this folder. Without -o, the
    page's scans last until the command is stopped.
    """
    if not all(map(find_spec, _EXTRA)):
        raise WhatmovedError(missing_extra("view", "web"))
    from whatmoved.web.server import Listener, serve
    from whatmoved.web.workspace import open_workspace

    if any(camera.name in inputs for camera in settings.cameras):
        settings = settings.shared_by_cameras(options)

    def announce() -> None:
        print(listener.url, flush=True)
        say("Press Ctrl-C to stop.")
        if browser:
            _open_browser(listener.url)

    with (
        Listener(host, port, token) as listener,
        open_workspace(inputs, settings, config=config, output=keep) as workspace,
    ):
        serve(workspace, listener, announce)
        if command := workspace.draft.unsaved:
            say(f"The page's settings were not saved. As options, they are: {command}")


def _open_browser(url: str) -> None:
    import webbrowser
    from threading import Thread

    # Some browsers do not return until they are closed.
    Thread(target=webbrowser.open, args=(url,), daemon=True).start()
