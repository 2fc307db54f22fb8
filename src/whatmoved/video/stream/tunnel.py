"""Carrying FFmpeg's plain connections over TLS that we verify.

FFmpeg cannot pin a certificate, and on Windows it ignores a file of authorities too.
"""

import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from selectors import EVENT_READ, DefaultSelector
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread

_CHUNK = 1 << 16
"""More than a TLS record, so nothing stays in the TLS layer, where `select` cannot see it."""


@contextmanager
def tunnel(connect: Callable[[], ssl.SSLSocket]) -> Iterator[int]:
    """Yield a port on loopback, each connection to which is joined to one that `connect` makes.

    The first is made at once, so that its failure is raised here.
    """

    class Handler(BaseRequestHandler):
        def handle(self) -> None:
            with suppress(OSError), ready.pop() if ready else connect() as remote:
                _relay(self.request, remote)

    with connect() as first, ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        ready, server.daemon_threads = [first], True
        Thread(target=server.serve_forever, args=[0.2], name="whatmoved-tls", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def _relay(one: socket.socket, other: socket.socket) -> None:
    """Copy both ways until either closes. A TLS socket cannot be shared by two threads."""
    with DefaultSelector() as selector:
        selector.register(one, EVENT_READ, (one, other))
        selector.register(other, EVENT_READ, (other, one))
        while True:
            for key, _ in selector.select():
                source, target = key.data
                source.setblocking(False)
                with suppress(ssl.SSLWantReadError):  # Part of a record, or one without data.
                    if not (data := source.recv(_CHUNK)):
                        return
                    target.setblocking(True)
                    target.sendall(data)
