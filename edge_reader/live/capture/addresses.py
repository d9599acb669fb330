"""Names a stream without giving away its secrets."""

from __future__ import annotations

import re

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/+", re.IGNORECASE)
PARAMETERS = re.compile(r"[?#;]|[^/@?#;]*=")
CHANNEL = re.compile(r"[?&]((?:channel|subtype|camera|stream)=\d{1,3})(?=&|$)", re.IGNORECASE)


def without_secrets(address: str) -> str:
    """Keep the scheme, host and path, and the numbers that tell one recorder's cameras apart.

    Cameras take passwords before the host, in the query and as `name=value` in the path, and people paste
    them unescaped. So only what lies after the last `@` and before the first parameter is known to be safe.
    """
    scheme = found.group() if (found := SCHEME.match(address)) else ""
    rest = address.removeprefix(scheme)
    start = rest.rfind("@") + 1
    end = found.start() if (found := PARAMETERS.search(rest)) else len(rest)
    channel = "&".join(CHANNEL.findall(rest, max(start, end)))
    return scheme + (rest[start:end] or "...") + (f"?{channel}" if channel else "")
