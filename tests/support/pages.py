"""The page's server on loopback, a client for it, and a browser."""

import json
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle, takewhile
from typing import NamedTuple

import cv2
import numpy as np

from tests.support.streams import PATIENCE, http_server, until
from whatmoved import Event, Track, scan
from whatmoved.pipeline.collector import Collector
from whatmoved.results.layout import SUMMARY
from whatmoved.results.summary import to_stored
from whatmoved.results.tables import open_table
from whatmoved.settings.file import gather_settings
from whatmoved.video import open_source
from whatmoved.web.server import Listener, make_server
from whatmoved.web.workspace import open_workspace


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def text(self):
        return self.body.decode()


def as_shape(line):
    points = [line["start"], line["end"]]
    return {"id": line.get("id", "1"), "kind": "line", "name": line["name"], "points": points}


class Site:
    """A running server."""

    def __init__(self, listener):
        self.url, self.port = listener.url, listener.port

    def fetch(self, path, method="GET", body=None, **headers):
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)) as connection:
            connection.request(method, f"/{path}", content, named)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def ask(self, path, method="GET", body=None):
        answer = self.fetch(f"api/{path}", method, body)
        assert answer.status == 200, answer.text
        return json.loads(answer.body)

    def refusal(self, path, method="GET", body=None):
        answer = self.fetch(f"api/{path}", method, body)
        assert answer.status == 400, answer.text
        return answer.text

    def change(self, **settings):
        """The body of an edit. `lines` stand for all shapes."""
        if "lines" in settings:
            settings["shapes"] = [as_shape(line) for line in settings.pop("lines")]
        return {"revision": self.ask("state")["revision"], "settings": settings}

    def edit(self, **settings):
        return self.ask("settings", "PUT", self.change(**settings))

    def save(self):
        return self.ask("settings/file", "POST", self.change())

    def scan(self, **settings):
        """Scan every input, and return the state at the end."""
        self.edit(**settings)
        self.ask("scan", "POST")
        return self.scan_ended()

    def scan_ended(self):
        return until(lambda: (state := self.ask("scan"))["state"] != "running" and state)


@contextmanager
def serving(*inputs, config=None, output=None, token=None, port=0, **options):
    settings = gather_settings(config if config and config.exists() else None, **options)
    with (
        Listener("127.0.0.1", port, token) as listener,
        open_workspace([*map(str, inputs)], settings, config=config, output=output) as workspace,
    ):
        server = make_server(workspace, listener)
        thread = threading.Thread(target=server.run, args=([listener.socket],), daemon=True)
        thread.start()
        try:
            yield Site(listener)
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@contextmanager
def chromium(program):
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@contextmanager
def pausing_scans(monkeypatch, at):
    """Yield a flag. While it is clear, scans wait at this time in their input."""
    go_on, add = threading.Event(), Collector.add

    def pausing(self, moment, happenings):
        add(self, moment, happenings)
        if moment.time > at:
            go_on.wait(PATIENCE)

    monkeypatch.setattr(Collector, "add", pausing)
    try:
        yield go_on
    finally:
        go_on.set()


GATE = {"name": "gate", "start": [80, 0], "end": [80, 120]}


@contextmanager
def camera(frames, fps=15):
    """Yield the `HOST:PORT` of an MJPEG camera that loops over frames, and a switch for it."""
    pictures = [cv2.imencode(".jpg", frame)[1].tobytes() for frame in frames]
    head = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n"
    on = threading.Event()
    on.set()

    def handle(request):
        request.send_response(200 if on.is_set() else 503)
        request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        request.end_headers()
        for picture in takewhile(lambda _: on.is_set(), cycle(pictures)):
            request.wfile.write(head % len(picture) + picture + b"\r\n")
            time.sleep(1 / fps)

    with http_server(handle) as place:
        try:
            yield place, on
        finally:
            on.clear()


def busy_results(video, folder, events):
    """Results for `video` that hold this many events, spread evenly, each with one track."""
    result = scan(video, output=folder, end=0.5)
    with open_source(video) as source:
        result.end, (width, height) = source.duration, source.size
    step = result.end / events
    with open_table(result.folder, Track, result) as write:
        result.events = []
        for number in range(1, events + 1):
            times = (number - 1 + np.linspace(0, 0.1 + number % 7 / 10, 20)) * step
            side = height // 12 * (1 + number % 5)
            lefts = np.linspace(0, width - side, 20).astype(int).tolist()
            boxes = [(left, height // 2, left + side, height // 2 + side) for left in lefts]
            write(Track(number, times, np.array(boxes), (side, side), width))
            best = {"best_time": times[10], "best_boxes": (boxes[10],)}
            result.events.append(Event(number, times[0], times[-1], None, (number,), 1, **best))
    (result.folder / SUMMARY).write_text(json.dumps(to_stored(result)))
    return result.folder
