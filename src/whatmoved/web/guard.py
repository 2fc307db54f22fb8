"""Who may talk to the server: its own page, and with a token only those who hold that."""

import ipaddress
from secrets import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # The same address shows other footage after a restart, and none should linger on disk.
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this computer."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """Refuses other sites' pages, other host names and, given a token, those without it."""

    def __init__(self, app: ASGIApp, *, token: str | None, port: int) -> None:
        self._app, self._token = app, token
        self._cookie = f"whatmoved-{port}"  # Browsers share cookies among a host's ports.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._intercept(Request(scope)) or self._app)(scope, receive, send_marked)

    def _intercept(self, request: Request) -> Response | None:
        if _is_from_elsewhere(request):
            return PlainTextResponse("Requests from other sites are refused.", 403)
        if self._token is None:
            # Another site can point its own name at this computer, and so pass for our origin.
            host = request.headers.get("host", "")
            name, _, port = host.rpartition(":")
            if is_loopback(name if port.isdigit() else host):
                return None
            return PlainTextResponse("Open this page as localhost, or start it with --token.", 403)
        if self._is_token(request.query_params.get("token", "")) and request.scope["path"] == "/":
            response = RedirectResponse("./", 303)
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="lax")
            return response
        if self._is_token(request.cookies.get(self._cookie, "")):
            return None
        return PlainTextResponse("Open the address that whatmoved printed, token included.", 403)

    def _is_token(self, text: str) -> bool:
        return compare_digest(ascii(text), ascii(self._token))


def _is_from_elsewhere(request: Request) -> bool:
    headers = request.headers
    origin = headers.get("origin")
    if origin is not None and origin.partition("://")[2] != headers.get("host"):
        return True
    follows_link = request.scope["path"] == "/" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not follows_link
