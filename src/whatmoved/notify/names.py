"""Users' names as one part of a path or of an MQTT topic."""

import re
from hashlib import sha256

MAX_BYTES = 100

_UNSAFE = re.compile(r"[^\w .-]|^[ .]|[ .]$|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)).", re.I)


def escape_name(name: str) -> str:
    """The name with all that could steer a path or topic written as `%XX`. No two become alike."""
    text = _UNSAFE.sub(lambda match: "%" + _bytes(match[0]).hex("%").upper(), name)
    if len(whole := text.encode()) <= MAX_BYTES:
        return text
    return f"{whole[: MAX_BYTES - 9].decode(errors='ignore')}~{sha256(whole).hexdigest()[:8]}"


def _bytes(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
