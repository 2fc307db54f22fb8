"""The page's server on loopback, a client for it, and a browser."""

import json
import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import NamedTuple

from tests.support.streams import PATIENCE, until
from whatmoved.settings.file import gather_settings
from whatmoved.web.server import Listener, make_server
from whatmoved.web.workspace import open_workspace


class Answer(NamedTuple):
    status: int
    headers: object
    body: bytes

    @property
    def text(self):
        return self.body.decode()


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

    def scan(self, **settings):
        """Scan every input, and return the state at the end."""
        self.ask("scan", "POST", {"settings": settings})
        return self.scan_ended()

    def scan_ended(self):
        return until(lambda: (state := self.ask("scan"))["state"] != "running" and state)


@contextmanager
def serving(*inputs, config=None, output=None, token=None, **options):
    settings = gather_settings(config if config and config.exists() else None, **options)
    with (
        Listener("127.0.0.1", 0, token) as listener,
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
