"""Presses of a button that Linux shows as a key."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from pathlib import Path

from ..errors import SettingsError

INPUT_EVENT = struct.Struct("llHHi")  # Its fields are seconds, microseconds, kind, code and value.
KEY, PRESSED = 1, 1


def presses(device: Path) -> Iterator[None]:
    """Yields whenever any key of an input device goes down. Holding or releasing it gives nothing."""
    if device.is_file():
        raise SettingsError(f"--button {device} is a file; name a device in /dev/input/by-path")
    try:
        with device.open("rb") as events:
            while len(event := events.read(INPUT_EVENT.size)) == INPUT_EVENT.size:
                *_, kind, _, value = INPUT_EVENT.unpack(event)
                if (kind, value) == (KEY, PRESSED):
                    yield
    except PermissionError:
        raise SettingsError(
            f"no permission to use {device}: run `sudo usermod -aG input $USER` and log in again"
        ) from None
    except OSError as error:
        raise SettingsError(f"--button {device}: {error.strerror}; see /dev/input/by-path") from None
