"""Posting each message to a URL."""

import json
from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC, datetime
from email.message import Message
from email.utils import parsedate_to_datetime
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import HTTPRedirectHandler, HTTPSHandler, Request, build_opener

from whatmoved.address import Address
from whatmoved.notify.outbox import DeliveryError
from whatmoved.results.rows import Row
from whatmoved.tls import Trust, explain

TIMEOUT = 10.0
TRIES = 4
"""For a message that reached the server and may itself be what makes it fail."""

LONGEST_RETRY_AFTER = 3600.0


class _NoRedirects(HTTPRedirectHandler):
    """Following one would drop the message, and pass the login to another server."""

    def redirect_request(self, *request: object, **named: object) -> None:
        return None


class Webhook:
    """A `Recipient`. Its name leaves out the path, which for most services is the secret."""

    def __init__(self, address: Address, trusted: Sequence[Path | str] = ()) -> None:
        self.name = f"webhook {address.server}"
        self._address = address
        self._opener = build_opener(_NoRedirects, HTTPSHandler(context=Trust(trusted)))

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
            tries, pause = (TRIES, _retry_after(error.headers)) if may_pass else (1, 0.0)
            raise DeliveryError(f"status {error.code}", tries=tries, retry_after=pause) from None
        except URLError as error:
            raise DeliveryError(explain(error.reason)) from None
        except OSError, HTTPException, ValueError:
            raise DeliveryError("no answer", tries=TRIES) from None

    def close(self) -> None:
        pass


def _retry_after(headers: Message) -> float:
    """Seconds to wait. A date is set against the server's own clock, which may differ from ours."""
    text = headers.get("Retry-After", "").strip()
    try:
        if text.replace(".", "", 1).isdigit():
            seconds = float(text)
        else:
            now = _http_date(headers["Date"]) if "Date" in headers else datetime.now(UTC)
            seconds = (_http_date(text) - now).total_seconds()
    except ValueError, OverflowError:
        return 0.0
    return min(max(seconds, 0.0), LONGEST_RETRY_AFTER)


def _http_date(text: str) -> datetime:
    date = parsedate_to_datetime(text)
    return date if date.tzinfo else date.replace(tzinfo=UTC)
