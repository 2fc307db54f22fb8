"""Publishing messages, and retained states that home automation can show, to an MQTT broker."""

import json
from collections.abc import Iterator
from threading import Condition, Thread
from typing import Any

from whatmoved.address import Address
from whatmoved.errors import SettingsError
from whatmoved.notify.names import escape_name
from whatmoved.notify.outbox import DeliveryError
from whatmoved.results.rows import Row

KEEP_ALIVE = 20
PATIENCE = 3.0
AT_LEAST_ONCE = 1

_ONLINE = {"connected": "online", "back": "online", "lost": "offline", "stopped": "offline"}
_MOTION = {"event_started": "ON", "event_ended": "OFF"}


class MqttPublisher:
    """A `Recipient`. `TOPIC/status` is "online" while it is connected, and "offline" otherwise."""

    def __init__(self, broker: Address, topic: str) -> None:
        try:
            from paho.mqtt.client import Client
            from paho.mqtt.enums import CallbackAPIVersion
        except ImportError:
            raise SettingsError('MQTT needs an extra: pip install "whatmoved[mqtt]"') from None
        self.name = f"broker {broker.server}"
        self._topic, self._status = topic, f"{topic}/status"
        self._states = {self._status: "online"}
        self._changed = Condition()
        self._trouble: str | None = "no connection"
        self._confirmed: set[int] = set()
        self._pending: tuple[Row, int] | None = None
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish = self._on_publish
        client.will_set(self._status, "offline", AT_LEAST_ONCE, retain=True)
        client.reconnect_delay_set(1, 8)
        if broker.credentials:
            client.username_pw_set(*broker.credentials)
        if is_secure := broker.scheme == "mqtts":
            client.tls_set()
        port = broker.port or (8883 if is_secure else 1883)
        client.connect_async(broker.host.strip("[]"), port, KEEP_ALIVE)
        client.loop_start()

    def deliver(self, message: Row) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._trouble is None, PATIENCE):
                raise DeliveryError(self._trouble or "")
        # Once the client has a message it sends it again by itself, so a retry only waits.
        if self._pending is None or self._pending[0] is not message:
            self._confirmed.clear()
            camera = f"{self._topic}/{escape_name(message['camera'])}"
            for topic, state in _states_in(message):
                self._set_state(f"{camera}/{topic}", state)
            topic, payload = f"{camera}/{message['kind']}", json.dumps(message)
            self._pending = message, self._client.publish(topic, payload, AT_LEAST_ONCE).mid
        if not self._is_confirmed(self._pending[1]):
            raise DeliveryError("no answer")

    def close(self) -> None:
        if self._trouble is None and self._is_confirmed(self._set_state(self._status, "offline")):
            self._client.disconnect()  # Otherwise the broker sends the last will.
        # Stopping waits for any attempt to connect, which can take long.
        stopper = Thread(target=self._client.loop_stop, name="whatmoved-mqtt", daemon=True)
        stopper.start()
        stopper.join(1)

    def _set_state(self, topic: str, state: str) -> int:
        self._states[topic] = state
        return self._client.publish(topic, state, AT_LEAST_ONCE, retain=True).mid

    def _is_confirmed(self, number: int) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: number in self._confirmed, PATIENCE)

    def _on_connect(self, client: Any, data: Any, flags: Any, reason: Any, *rest: Any) -> None:
        if not reason.is_failure:  # A broker that has restarted may have forgotten them.
            for topic, state in list(self._states.items()):
                client.publish(topic, state, AT_LEAST_ONCE, retain=True)
        with self._changed:
            self._trouble = f"refused: {str(reason).lower()}" if reason.is_failure else None
            self._changed.notify_all()

    def _on_disconnect(self, *details: Any) -> None:
        self._trouble = self._trouble or "no connection"

    def _on_publish(self, client: Any, data: Any, number: int, *rest: Any) -> None:
        with self._changed:
            self._confirmed.add(number)
            self._changed.notify_all()


def _states_in(message: Row) -> Iterator[tuple[str, str]]:
    """The retained topics below a camera's own that a message changes."""
    kind = message["kind"]
    if kind in _ONLINE:
        yield "status", _ONLINE[kind]
    if kind == "connected":  # A process that was killed may have left them on.
        yield from ((_motion_topic(zone), "OFF") for zone in message["zones"] or [None])
    if kind in _MOTION:
        yield _motion_topic(message["zone"]), _MOTION[kind]


def _motion_topic(zone: str | None) -> str:
    return "motion" if zone is None else f"motion/{escape_name(zone)}"
