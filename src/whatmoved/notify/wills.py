"""A last will for each camera's status. MQTT allows one will a connection, so each has its own."""

from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from paho.mqtt.client import Client


class Wills:
    """Keeps idle connections alive, all on one thread, so that each costs a single socket.

    Args:
        client_with_will: Makes a client, not yet connected, whose will is on this topic.
        can_connect: Whether the broker is known to be there, and to accept us.
    """

    def __init__(
        self, client_with_will: Callable[[str], Client], can_connect: Callable[[], bool]
    ) -> None:
        self._client_with_will, self._can_connect = client_with_will, can_connect
        self._clients: dict[str, Client] = {}
        self._wake = Event()
        self._is_closed = False
        self._thread = Thread(target=self._run, name="whatmoved-wills", daemon=True)
        self._thread.start()

    def add(self, topic: str) -> None:
        if topic not in self._clients:
            self._clients[topic] = self._client_with_will(topic)
            self._wake.set()

    def close(self) -> None:
        """Withdraw the wills."""
        self._is_closed = True
        self._wake.set()
        self._thread.join(1)

    def _run(self) -> None:
        while not self._is_closed:
            self._wake.clear()
            for client in list(self._clients.values()):
                if client.socket() is None and self._can_connect():
                    with suppress(OSError):
                        client.reconnect()
                client.loop_read()
                client.loop_misc()
            self._wake.wait(1)
        for client in self._clients.values():
            client.disconnect()
