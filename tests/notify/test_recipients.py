import json
import random
import sys
from base64 import b64encode
from itertools import pairwise
from pathlib import PurePosixPath, PureWindowsPath
from threading import Event
from time import monotonic

import pytest

from tests.support import programs
from tests.support.streams import free_port, http_server, mosquitto, retained, subscribe, until
from whatmoved.address import Address
from whatmoved.errors import SettingsError
from whatmoved.notify import outbox as outbox_module
from whatmoved.notify.journal import Journal
from whatmoved.notify.mqtt import MqttPublisher
from whatmoved.notify.names import escape_name
from whatmoved.notify.outbox import DeliveryError, Outbox
from whatmoved.notify.webhook import Webhook


def answering(status_for, bodies):
    def handle(request):
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        bodies.append(body | {"login": request.headers["Authorization"]})
        request.send_response(status_for(body))
        request.send_header("Location", "/elsewhere")
        request.end_headers()

    return http_server(handle)


def test_a_webhook_gets_messages_in_order_and_refusals_are_reported(caplog, monkeypatch):
    monkeypatch.setattr(outbox_module, "FIRST_PAUSE", 0.001)
    bodies = []
    with answering(lambda body: body["status"], bodies) as server:
        outbox = Outbox(Webhook(Address.parse(f"http://me:hun/ter2@{server}/hunter2")))
        for status in (200, 500, 404, 302, 204):
            outbox.put({"status": status})
        until(lambda: outbox.delivered == 2)
        outbox.close()
    assert [body["status"] for body in bodies] == [200, 500, 500, 500, 500, 404, 302, 204]
    assert bodies[0]["login"] == "Basic " + b64encode(b"me:hun/ter2").decode()
    assert "status 404" in caplog.text
    assert "3 of 5 messages were not delivered" in caplog.text
    assert "ter2" not in caplog.text


def refusing(headers, arrivals, refusals=1):
    def handle(request):
        request.rfile.read(int(request.headers["Content-Length"]))
        arrivals.append(monotonic())
        request.send_response_only(429 if len(arrivals) <= refusals else 204)
        for header in headers.items():
            request.send_header(*header)
        request.end_headers()

    return http_server(handle)


@pytest.mark.parametrize(
    ("value", "seconds"),
    [("7", 7), ("1.5", 1.5), ("Mon, 31 Mar 2025 10:00:30 GMT", 30), ("9" * 30, 3600), ("soon", 0)],
)
def test_retry_after_is_read_in_each_form(value, seconds):
    headers = {"Retry-After": value, "Date": "Mon, 31 Mar 2025 10:00:00 GMT"}
    with refusing(headers, []) as server, pytest.raises(DeliveryError) as caught:
        Webhook(Address.parse(f"http://{server}")).deliver({})
    assert caught.value.retry_after == seconds


def test_nothing_is_posted_before_retry_after_even_at_the_end():
    arrivals = []
    with refusing({"Retry-After": "0.3"}, arrivals, refusals=4) as server:
        outbox = Outbox(Webhook(Address.parse(f"http://{server}")))
        outbox.put({"n": 0})
        outbox.put({"n": 1})
        assert outbox.flush(60)
        outbox.close()
    assert (outbox.lost, outbox.delivered, len(arrivals)) == (1, 1, 5)
    assert min(later - earlier for earlier, later in pairwise(arrivals)) > 0.28


@pytest.mark.parametrize("before", ["", '{"n": 0}\n', '{"n": 0}', '{"n": 0}\n{"kind": "eve'])
def test_a_journal_goes_on_with_a_line_of_its_own(tmp_path, before):
    (path := tmp_path / "watch.jsonl").write_bytes(before.encode())
    journal = Journal.appending_to(path)
    journal.deliver({"n": 1})
    journal.close()
    assert path.read_text().splitlines() == [*before.splitlines(), '{"n": 1}']


def test_a_stuck_receiver_holds_up_nobody_and_gets_the_newest(caplog, monkeypatch):
    monkeypatch.setattr(outbox_module, "CAPACITY", 3)
    bodies, release = [], Event()
    with answering(lambda body: release.wait() and 200, bodies) as server:
        outbox = Outbox(Webhook(Address.parse(f"http://{server}")))
        outbox.put({"n": 0})
        until(lambda: bodies)
        for number in range(1, 100):
            outbox.put({"n": number})
        release.set()
        assert outbox.flush(60)
        outbox.close()
    assert [body["n"] for body in bodies] == [0, 97, 98, 99]
    assert caplog.text.count("the oldest are dropped") == 1
    assert "96 of 100 messages were not delivered" in caplog.text


def test_messages_wait_for_a_broker_and_states_survive_its_restart(tmp_path, caplog):
    program, port = programs.require("mosquitto"), free_port()
    outbox = Outbox(MqttPublisher(Address.parse(f"mqtt://me:hunter2@127.0.0.1:{port}"), "home"))
    outbox.put({"kind": "event_started", "camera": "a/+#é", "zone": "$/door"})
    camera = "home/a%2F%2B%23é"
    expected = {"home/status": "online", f"{camera}/motion/%24%2Fdoor": "ON"}
    with mosquitto(program, tmp_path, port):
        until(lambda: outbox.delivered == 1)
        assert retained(port) == expected
    with mosquitto(program, tmp_path, port), subscribe(port) as messages:
        until(lambda: dict(messages) == expected, "the states")
        outbox.put({"kind": "crossing", "camera": "a/+#é"})
        assert outbox.flush(60)
        outbox.close()
        until(lambda: ("home/status", "offline") in messages)
        assert json.loads(dict(messages)[f"{camera}/crossing"])["camera"] == "a/+#é"
    assert outbox.lost == 0
    assert "hunter2" not in caplog.text


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "paho.mqtt.client", None)
    with pytest.raises(SettingsError, match=r'-m pip install "paho-mqtt>=[\d.]+"$'):
        MqttPublisher(Address.parse("mqtt://127.0.0.1"), "home")


def test_any_name_becomes_one_harmless_part_of_its_own():
    rng = random.Random(0)
    pieces = [*"/\\+#$%:*?. \0\n\ud800é門a", "..", "CON", "nul.", "%2F", "x" * 90]
    names = {"".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(3000)}
    escaped = set(map(escape_name, names))
    assert len(escaped) == len(names)
    for name in escaped:
        assert PurePosixPath(name).parts == PureWindowsPath(name).parts == (name,)
        assert name.isprintable() and len(name.encode()) <= 100
        assert name == name.strip(". ") and not set(name) & set("+#$:*?")
        assert name.partition(".")[0].upper() not in ("CON", "NUL")
    assert escape_name("Front door 門") == "Front door 門"
