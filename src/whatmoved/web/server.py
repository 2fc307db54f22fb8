"""Listening on an address, and running the server until it is stopped."""

import re
import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import uvicorn

from whatmoved.errors import SettingsError
from whatmoved.web.app import make_app
from whatmoved.web.guard import Guard, is_loopback
from whatmoved.web.workspace import Workspace

USUAL_PORT = 8765


def token_for(host: str, given: str | None) -> str | None:
    """The token to ask of visitors: the one given, or a new one for any address but loopback."""
    if given is None:
        return None if is_loopback(host) else secrets.token_urlsafe(18)
    if not re.fullmatch(r"[A-Za-z0-9._~-]{12,200}", given):
        raise SettingsError("a token takes 12 to 200 letters, digits and the signs . _ ~ -")
    return given


class Listener:
    """An open port. Without a `port` it is the usual one or, if that is taken, any."""

    def __init__(self, host: str, port: int | None, token: str | None = None) -> None:
        self.host, self.token = host.strip("[]"), token_for(host, token)
        try:
            self.socket = self._bind(port)
        except (OSError, TypeError) as error:
            cause = re.sub(r" \(while .*", "", getattr(error, "strerror", None) or str(error))
            place = host if port is None else f"{host} port {port}"
            raise SettingsError(f"cannot listen on {place}: {cause}") from None
        self.port: int = self.socket.getsockname()[1]

    @property
    def url(self) -> str:
        host = socket.gethostname() if self.host in ("", "0.0.0.0", "::") else self.host
        host = f"[{host}]" if ":" in host else host
        return f"http://{host}:{self.port}/" + (f"?token={self.token}" if self.token else "")

    def _bind(self, port: int | None) -> socket.socket:
        if port is None:
            with suppress(OSError):
                return self._bind(USUAL_PORT)
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        listening = socket.create_server((self.host, port or 0), family=family)
        # Connections inherit this. Without it each small answer waits 40 ms for an acknowledgement.
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listening

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.socket.close()


def make_server(workspace: Workspace, listener: Listener) -> uvicorn.Server:
    """A server to `run` on the listener's socket."""
    app = Guard(make_app(workspace), token=listener.token, port=listener.port)
    config = uvicorn.Config(
        app,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="critical",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def serve(workspace: Workspace, listener: Listener, on_ready: Callable[[], None]) -> None:
    """Serve until Ctrl-C, SIGTERM or a closed terminal; then return, so that callers tidy up."""
    server = make_server(workspace, listener)
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, server.handle_exit)
    on_ready()
    server.run([listener.socket])
