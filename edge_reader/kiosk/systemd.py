"""Speaks sd_notify(3). Outside a `Type=notify` unit it does nothing."""

from __future__ import annotations

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from pathlib import Path

log = logging.getLogger(__name__)


def notify(message: str) -> None:
    if not (address := os.environ.get("NOTIFY_SOCKET")):
        return
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as link:
            link.setblocking(False)
            link.sendto(message.encode(), "\0" + address[1:] if address.startswith("@") else address)
    except OSError as error:
        log.warning("systemd cannot be told %s: %s", message, error.strerror)


async def feed_watchdog(alive: Callable[[], bool]) -> None:
    """Runs on the event loop, so that a server that hangs starves the watchdog as a frame loop does."""
    period_s = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
    while period_s:
        if alive():
            notify("WATCHDOG=1")
        await asyncio.sleep(period_s / 4)


def state_folder() -> Path:
    """The service's state directory, or else the user's."""
    if folders := os.environ.get("STATE_DIRECTORY"):
        return Path(folders.split(":")[0])
    return Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "edge-reader")
