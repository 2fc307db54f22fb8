"""Posting each message to a URL."""

import json
from base64 import b64encode
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from whatmoved.address import Address
from whatmoved.notify.outbox import DeliveryError
from whatmoved.results.rows import Row

TIMEOUT = 10.0
TRIES = 4
"""For a message that reached the server and may itself be what makes it fail."""


class _NoRedirects(HTTPRedirectHandler):
    """Following one would drop the message, and pass the login to another server."""

    def redirect_request(self, *request: object, **named: object) -> None:
        return None


class Webhook:
    """A `Recipient`. Its name leaves out the path, which for most services is the secret."""

    def __init__(self, address: Address) -> None:
        self.name = f"webhook {address.server}"
        self._address = address
        self._opener = build_opener(_NoRedirects)

    def deliver(self, message: Row) -> None:
        headers = {"Content-Type": "application/json", "User-Agent": "whatmoved"}
        if login := self._address.credentials:
            headers["Authorization"] = "Basic " + b64encode(":".join(login).encode()).decode()
        request = Request(self._address.reveal(login=False), json.dumps(message).encode(), headers)
        try:
            self._opener.open(request, timeout=TIMEOUT).close()
        except HTTPError as error:
            error.close()
            may_pass = error.code >= 500 or error.code in (408, 429)
            raise DeliveryError(f"status {error.code}", tries=TRIES if may_pass else 1) from None
        except URLError as error:
            cause = getattr(error.reason, "strerror", None) or "no connection"
            raise DeliveryError(cause.lower()) from None
        except (OSError, HTTPException, ValueError):
            raise DeliveryError("no answer", tries=TRIES) from None

    def close(self) -> None:
        pass
