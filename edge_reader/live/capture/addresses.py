"""Names a stream without giving away its secrets."""

from __future__ import annotations

import hashlib
import os
import re

SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:/+", re.IGNORECASE)
LOGIN = re.compile(r"[^/:]+:.*@")
PARAMETERS = re.compile(r"[?#;]|[^/@?#;]*=")
CHANNEL = re.compile(r"[?&]((?:channel|subtype|camera|stream)=\d{1,3})(?=&|$)", re.IGNORECASE)
DIGEST_DIGITS = 6


def is_address(text: str) -> bool:
    """Say whether the text begins with a scheme or a login, and is not the name of a file."""
    exists = os.path.lexists(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises for ~draft)
    return bool(SCHEME.match(text.strip()) or LOGIN.match(text.strip())) and not exists


def without_secrets(address: str) -> str:
    """Keep the scheme and the host, and a digest that tells one recorder's cameras apart.

    Cameras take passwords before the host, in the query and as `name=value` in the path, and people paste
    them unescaped. So only what lies after the last `@` and before the first parameter is free of them, and
    even there the path may be a secret key. The digest is made of that path and the channel's number. It
    leaves out the passwords, since a short one could be guessed from it.
    """
    scheme = found.group() if (found := SCHEME.match(address)) else ""
    rest = address.removeprefix(scheme)
    start = rest.rfind("@") + 1
    end = found.start() if (found := PARAMETERS.search(rest)) else len(rest)
    host, _, path = rest[start:end].partition("/")
    if not host or "/" in rest[:start]:  # That `@` may be a part of the path.
        host = "..."
    stream = "&".join([path, *CHANNEL.findall(rest, max(start, end))])
    digest = hashlib.sha256(stream.encode(errors="replace")).hexdigest()[:DIGEST_DIGITS]
    return f"{scheme}{host}#{digest}" if stream else f"{scheme}{host}"
