"""Works out which camera the user means."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from ...errors import SettingsError
from .addresses import is_address, without_secrets
from .camera import Source
from .certificates import TLS_PORTS, read_certificate
from .mounting import CameraSetup, MountedCamera
from .picamera import PiCamera
from .usb import open_device

STREAM_SCHEMES = ("rtsp", "rtsps", "http", "https")


def find_source(
    source: str | int | os.PathLike[str],
    *,
    loop: bool = False,
    setup: CameraSetup | None = None,
    full_size: bool = False,
) -> Source:
    """Opens no camera, so it also serves to check settings.

    With `full_size`, a Pi or USB camera gives the largest frames that it can.
    """
    setup = setup or CameraSetup()
    cert = None if setup.cert is None else Path(setup.cert)
    if isinstance(source, str) and (named := re.fullmatch(r"picamera(?::([0-9]+))?", source.strip().lower())):
        found = Source(
            named[0],
            partial(PiCamera, int(named[1] or 0), setup.camera_region(), setup.exposure_ms, full_size),
        )
        setup = replace(setup, region=None, exposure_ms=None)  # The camera itself sees to these.
    else:
        found = other_source(source, cert, loop=loop, full_size=full_size)
    if setup.exposure_ms is not None:
        raise SettingsError(f"exposure_ms works only with picamera, and the source is {found.name}")
    if cert and not found.name.lower().startswith(tuple(f"{scheme}://" for scheme in TLS_PORTS)):
        raise SettingsError(
            f"a camera's cert works only with https and rtsps, and the source is {found.name}"
        )
    if setup.rotation or setup.mirror or setup.region:
        found = replace(found, open=partial(MountedCamera, found.open, setup))
    return replace(found, name=setup.name or found.name)


def other_source(
    source: str | int | os.PathLike[str], cert: Path | None, *, loop: bool, full_size: bool
) -> Source:
    text = str(source) if isinstance(source, int) else os.fspath(source)
    word = text.strip()
    if not isinstance(source, os.PathLike) and re.fullmatch(r"[0-9]{1,4}", word):
        return Source(f"camera {int(word)}", partial(open_device, int(word), full_size))
    if word.startswith(("/dev/video", "/dev/v4l/")):
        return Source(word, partial(open_device, Path(word), full_size))
    if is_address(text):
        return stream_source(word, cert)
    from .video import open_file  # A device with a camera of its own is spared the memory of FFmpeg.

    path = Path(os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for a file named ~draft)
    is_on_disk = os.path.isfile(path)  # noqa: PTH113 (Path.is_file raises where it may not look)
    return Source(text, partial(open_file, path, loop=loop), is_file=True, is_on_disk=is_on_disk)


def stream_source(address: str, cert: Path | None) -> Source:
    name = without_secrets(address)
    scheme, _, rest = address.partition("://")
    if scheme.lower() not in STREAM_SCHEMES:
        raise SettingsError(f"{name}: a stream's address begins rtsp://, rtsps://, http:// or https://")
    if not is_well_formed(address):
        raise SettingsError(
            f"{name}: cannot make out the host and port. In a password, write / as %2F, ? as %3F, "
            "# as %23, [ as %5B and ] as %5D"
        )
    if cert:
        read_certificate(cert)
    from .streams import StreamOpener

    return Source(name, StreamOpener(f"{scheme.lower()}://{rest}", name, cert))


def is_well_formed(address: str) -> bool:
    """Says no more than yes or no, because `urlsplit`'s own errors quote the password."""
    try:
        parts = urlsplit(address)
        return bool(parts.hostname) and parts.port != 0 and address.isprintable()
    except ValueError:
        return False
