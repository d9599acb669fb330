"""Everything that `serve` can be told: one dataclass for each table of the settings file."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from ..finding.blobs import SOURCES
from ..finding.effort import EFFORTS, METHODS
from .schema import Rule, between, one_of

LANGUAGES = ("en", "ko", "zh")


def _matching(pattern: str, wanted: str) -> Rule:
    return Rule(lambda text: re.fullmatch(pattern, text, re.ASCII) is not None, wanted)


Port = Annotated[int, between(1, 65535)]
Positive = Annotated[float, Rule(lambda number: 0 < number < float("inf"), "a number above 0")]
Host = Annotated[
    str,
    _matching(
        r"[\w.-]{1,253}|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*", "a name or address, with no scheme or port"
    ),
]
Token = Annotated[str, _matching(r"[\w.~+/=-]{16,256}", "16 to 256 letters, digits or signs out of ._~+/=-")]
Topic = Annotated[str, _matching(r"[^$#+\0][^#+\0]{0,999}", "a topic with no + or #, and no $ at its start")]


@dataclass(frozen=True)
class CameraSettings:
    source: str | int | None = None
    loop: bool = True
    """A video file starts again at its end."""


@dataclass(frozen=True)
class ServerSettings:
    host: Host = "127.0.0.1"
    port: Annotated[int, between(0, 65535)] = 8080
    """0 takes any free port."""
    names: tuple[Host, ...] = ()
    """Further names by which clients reach this device. The first goes into the QR code."""
    token: Token | None = field(default=None, repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    screen_port: Port | None = None
    """Plain HTTP on loopback as well, so that the device's own browser need not trust the certificate."""
    max_upload_mb: Annotated[float, between(0.01, 1000)] = 100


@dataclass(frozen=True)
class PageSettings:
    title: str | None = None
    language: Annotated[str, one_of(LANGUAGES)] | None = None
    """Without one, the page follows the browser."""
    uploads: bool = False
    """Beside a live camera, the device's own screen also offers its files. Not for a screen in public."""


@dataclass(frozen=True)
class DetectorSettings:
    """The arguments of `Detector`. None leaves its default."""

    effort: Annotated[str, one_of(EFFORTS)] | None = None
    budget_ms: Positive | None = None
    blobs: Annotated[str, one_of(SOURCES)] | None = None
    method: Annotated[str, one_of(METHODS)] | None = None
    model: Path | None = None
    scripts: tuple[str, ...] | None = None
    threads: Annotated[int, between(1, 256)] | None = None
    characters: bool | None = None
    read: bool | None = None
    reader: Path | None = None
    reader_scripts: tuple[str, ...] | None = None


@dataclass(frozen=True)
class JournalSettings:
    path: Path | None = None
    keep_days: Positive | None = None
    keep_rows: Annotated[int, between(1, 10**12)] | None = None
    """Without one of these two, nothing is ever deleted."""


@dataclass(frozen=True)
class MqttSettings:
    host: Host | None = None
    """Without one, nothing is published."""
    port: Port | None = None
    """1883, or 8883 with TLS."""
    topic: Topic | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: bool = False
    ca_cert: Path | None = None
    outbox: Path | None = None


@dataclass(frozen=True)
class Settings:
    camera: CameraSettings = CameraSettings()
    server: ServerSettings = ServerSettings()
    page: PageSettings = PageSettings()
    detector: DetectorSettings = DetectorSettings()
    journal: JournalSettings = JournalSettings()
    mqtt: MqttSettings = MqttSettings()


NEEDS = {
    "server.tls_key": "server.tls_cert",
    "journal.keep_days": "journal.path",
    "journal.keep_rows": "journal.path",
    "mqtt.password": "mqtt.username",
    "mqtt.ca_cert": "mqtt.tls",
}
"""Settings that would do nothing, in silence, without another."""
