"""Started by edge-reader-screen.service: shows EDGE_READER_URL in a browser that fills the screen."""

from __future__ import annotations

import os
import sys
from urllib.parse import urlsplit

COMPOSITOR = ["/usr/bin/cage", "--"]
BROWSER = [
    "/usr/bin/chromium",
    "--kiosk",
    "--ozone-platform=wayland",
    # On a board of 512 MB, Raspberry Pi OS's launcher would otherwise wait for the answer to a question.
    "--no-memcheck",
    # The profile lives in memory, so a power cut leaves no offer to restore pages.
    "--user-data-dir=/run/edge-reader-screen/profile",
    # Without this, Chromium on Linux has no voices, and the page offers no Listen.
    "--enable-speech-dispatcher",
    "--no-first-run",
    "--noerrdialogs",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-features=Translate",
]


def page_arguments(url: str) -> list[str]:
    """The browser can reach no host but the page's, which keeps it from calling home."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        host = ""
    if not host or parts.scheme not in ("http", "https"):
        # The address is not repeated, since it may hold a token.
        sys.exit("EDGE_READER_URL must be an address such as http://127.0.0.1:8080/")
    return [f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {host}", url]


if __name__ == "__main__":
    command = [*COMPOSITOR, *BROWSER, *page_arguments(os.environ.get("EDGE_READER_URL", "").strip())]
    os.execv(command[0], command)
