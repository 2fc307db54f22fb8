"""Verifying the certificates of cameras, brokers and webhooks, and saying why one is refused."""

import re
import socket
import ssl
from base64 import b64decode
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any

from whatmoved.errors import SettingsError

UNTRUSTED = "its TLS certificate is not trusted"

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.S)
_MAX_BYTES = 2**22


class Trust(ssl.SSLContext):
    """Accepts what the system's authorities or the given ones have signed, and pinned certificates.

    Each certificate given is pinned: a server that shows that very one is accepted whatever its
    name and dates, since cameras make theirs before they know their address or the time.

    Args:
        trusted: Files of certificates, PEM or DER, and fingerprints as `sha256:HEX`.
    """

    def __new__(cls, trusted: Iterable[Path | str] = ()) -> Trust:
        return super().__new__(cls, ssl.PROTOCOL_TLS_CLIENT)

    def __init__(self, trusted: Iterable[Path | str] = ()) -> None:
        self.load_default_certs()
        self._pins: set[str] = set()
        for each in trusted:
            self._pins.update([each] if isinstance(each, str) else self._load(each))

    def _load(self, path: Path) -> list[str]:
        try:
            with path.expanduser().open("rb") as file:
                content = file.read(_MAX_BYTES)
            certificates = [b64decode(text) for text in _PEM.findall(content)] or [content]
            for certificate in certificates:
                self.load_verify_locations(cadata=certificate)
        except ssl.SSLError, ValueError:
            raise SettingsError(f"trust: {path} holds no certificate in PEM or DER form") from None
        except OSError as error:
            raise SettingsError(f"trust: cannot read {path}: {error.strerror}") from None
        return [_fingerprint(each) for each in certificates]

    def wrap_socket(  # type: ignore[override]
        self, sock: socket.socket, *, server_hostname: str, **unused: Any
    ) -> ssl.SSLSocket:
        """Shake hands, as `http.client` and paho ask a context to."""
        peer, timeout = sock.getpeername()[:2], sock.gettimeout()
        try:
            return super().wrap_socket(sock, server_hostname=server_hostname)
        except ssl.SSLCertVerificationError as error:
            reason = error.verify_message.rstrip(".")
        # A failed handshake does not give the certificate away, so a pin takes a second one.
        unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
        secure = unverified.wrap_socket(
            socket.create_connection(peer, timeout), server_hostname=server_hostname
        )
        shown = _fingerprint(secure.getpeercert(binary_form=True) or b"")
        if shown in self._pins:
            return secure
        secure.close()
        raise UntrustedError(
            f"{UNTRUSTED} ({reason[0].lower()}{reason[1:]}); if it is yours, add --trust {shown}"
        )

    def connect(self, host: str, port: int, timeout: float) -> ssl.SSLSocket:
        host = host.strip("[]")
        with socket.create_connection((host, port), timeout) as plain:
            return self.wrap_socket(plain, server_hostname=host)


class UntrustedError(OSError):
    """The server's certificate is neither signed by a trusted authority nor pinned."""


def explain(error: BaseException | str | None) -> str:
    """Why a connection failed, in words that hold no address."""
    if isinstance(error, UntrustedError):
        return str(error)
    if isinstance(error, ssl.SSLError):
        return f"TLS failed: {(error.reason or 'no answer').replace('_', ' ').lower()}"
    return (getattr(error, "strerror", None) or "no connection").lower()


def _fingerprint(certificate: bytes) -> str:
    return f"sha256:{sha256(certificate).hexdigest()}"
