"""Publishing messages, and retained states that home automation can show, to an MQTT broker."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from threading import Condition, Lock, Thread
from typing import TYPE_CHECKING, Any

from whatmoved.address import Address
from whatmoved.errors import SettingsError
from whatmoved.extras import missing_extra
from whatmoved.notify.names import escape_name
from whatmoved.notify.outbox import DeliveryError
from whatmoved.notify.wills import Wills
from whatmoved.results.rows import Row
from whatmoved.tls import Trust, explain

if TYPE_CHECKING:
    from paho.mqtt.client import Client, MQTTMessage

KEEP_ALIVE = 20
PATIENCE = 3.0
AT_LEAST_ONCE = 1

_ONLINE = {"connected": "online", "back": "online", "lost": "offline", "stopped": "offline"}
_MOTION = {"event_started": "ON", "event_ended": "OFF"}


class MqttPublisher:
    """A `Recipient`. `TOPIC/status` is "online" while any process that shares it is connected.

    Another process's exit, or the late will of a broken connection, can set a status of ours to
    "offline". So it subscribes to them, and puts that right.
    """

    def __init__(self, broker: Address, topic: str, trusted: Sequence[Path | str] = ()) -> None:
        self.name = f"broker {broker.server}"
        self._broker, self._trust = broker, Trust(trusted) if broker.scheme == "mqtts" else None
        self._topic, self._status = topic, f"{topic}/status"
        self._states = {self._status: "online"}
        self._changed, self._setting = Condition(), Lock()
        self._trouble: str | None = "no connection"
        self._confirmed: set[int] = set()
        self._pending: tuple[Row, int] | None = None
        client = self._client = self._client_with_will(self._status)
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish, client.on_message = self._on_publish, self._on_status
        client.on_connect_fail = self._on_connect_fail
        client.reconnect_delay_set(1, 8)
        self._wills = Wills(self._client_with_will, lambda: self._trouble is None)
        client.loop_start()

    def _client_with_will(self, status: str) -> Client:
        try:
            from paho.mqtt.client import Client
            from paho.mqtt.enums import CallbackAPIVersion
        except ImportError:
            raise SettingsError(missing_extra("MQTT", "mqtt")) from None
        broker, client = self._broker, Client(CallbackAPIVersion.VERSION2)
        client.will_set(status, "offline", AT_LEAST_ONCE, retain=True)
        if broker.credentials:
            client.username_pw_set(*broker.credentials)
        if self._trust:
            client.tls_set_context(self._trust)
        port = broker.port or (8883 if self._trust else 1883)
        client.connect_async(broker.host.strip("[]"), port, KEEP_ALIVE)
        return client

    def deliver(self, message: Row) -> None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._trouble is None, PATIENCE):
                raise DeliveryError(self._trouble or "")
        # Once the client has a message it sends it again by itself, so a retry only waits.
        if self._pending is None or self._pending[0] is not message:
            self._confirmed.clear()
            camera = f"{self._topic}/{escape_name(message['camera'])}"
            self._wills.add(f"{camera}/status")
            for topic, state in _states_in(message):
                self._set_state(f"{camera}/{topic}", state)
            topic, payload = f"{camera}/{message['kind']}", json.dumps(message)
            self._pending = message, self._client.publish(topic, payload, AT_LEAST_ONCE).mid
        if not self._is_confirmed(self._pending[1]):
            raise DeliveryError("no answer")

    def close(self) -> None:
        online = [topic for topic, state in self._states.items() if state == "online"]
        # The process's own comes last, so its confirmation stands for all.
        numbers = [self._set_state(topic, "offline") for topic in reversed(online)]
        if self._trouble is None and self._is_confirmed(numbers[-1]):
            self._client.disconnect()  # Otherwise the broker sends the last will.
        self._wills.close()
        # Stopping waits for any attempt to connect, which can take long.
        stopper = Thread(target=self._client.loop_stop, name="whatmoved-mqtt", daemon=True)
        stopper.start()
        stopper.join(1)

    def _set_state(self, topic: str, state: str) -> int:
        with self._setting:
            self._states[topic] = state
            return self._client.publish(topic, state, AT_LEAST_ONCE, retain=True).mid

    def _is_confirmed(self, number: int) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: number in self._confirmed, PATIENCE)

    def _on_connect(self, client: Any, data: Any, flags: Any, reason: Any, *rest: Any) -> None:
        if not reason.is_failure:  # A broker that has restarted may have forgotten them.
            with self._setting:
                for topic, state in self._states.items():
                    client.publish(topic, state, AT_LEAST_ONCE, retain=True)
            client.subscribe([(self._status, 0), (f"{self._topic}/+/status", 0)])
        with self._changed:
            self._trouble = f"refused: {str(reason).lower()}" if reason.is_failure else None
            self._changed.notify_all()

    def _on_status(self, client: Any, data: Any, message: MQTTMessage) -> None:
        with self._setting:
            if message.payload == b"offline" and self._states.get(message.topic) == "online":
                client.publish(message.topic, "online", AT_LEAST_ONCE, retain=True)

    def _on_connect_fail(self, *details: Any) -> None:
        self._trouble = explain(sys.exception())  # paho calls this while it handles the error.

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
