"""Everything that `serve` can be told: one dataclass for each table of the settings file."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Literal, get_args

from msgspec import Meta

from ..live.capture.mounting import CameraSetup, Region
from ..live.capture.sources import find_source
from ..options import Options, Positive, Text

Language = Literal["en", "ko", "ja", "zh", "zh-Hans", "zh-Hant"]
LANGUAGES = get_args(Language)


def _matching(pattern: str, wanted: str) -> Meta:
    return Meta(pattern=rf"(?a)\A(?:{pattern})\Z", title=wanted)


def _whole(least: int, most: int) -> Meta:
    return Meta(ge=least, le=most, title=f"a whole number from {least} to {most}, without quotes")


Port = Annotated[int, _whole(1, 65535)]
Host = Annotated[
    str,
    _matching(
        r"[\w.-]{1,253}|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*", "a name or address, with no scheme or port"
    ),
]
Origin = Annotated[
    str,
    _matching(
        r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d+)?/?", 'an origin with no path, as in "https://example.org"'
    ),
]
Token = Annotated[str, _matching(r"[\w.~+/=-]{16,256}", "16 to 256 letters, digits or signs out of ._~+/=-")]
Topic = Annotated[str, _matching(r"[^$#+\0][^#+\0]{0,999}", "a topic with no + or #, and no $ at its start")]


@dataclass(frozen=True)
class CameraSettings:
    source: Text | int | None = None
    loop: bool = True
    """A video file starts again at its end."""
    rotation: Annotated[Literal[0, 90, 180, 270], Meta(title="0, 90, 180 or 270, without quotes")] = 0
    mirror: bool = False
    region: Annotated[Region, Meta(title="four fractions, as in [0.25, 0, 0.5, 0.4]")] | None = None
    exposure_ms: Positive | None = None
    name: Text | None = None
    cert: Path | None = None

    def __post_init__(self) -> None:
        if self.source is not None:
            find_source(self.source, setup=self.setup)

    @property
    def setup(self) -> CameraSetup:
        return CameraSetup(**{part.name: getattr(self, part.name) for part in fields(CameraSetup)})


@dataclass(frozen=True)
class ServerSettings:
    host: Host = "127.0.0.1"
    port: Annotated[int, _whole(0, 65535)] = 8080
    """0 takes any free port."""
    names: tuple[Host, ...] = ()
    """Further names by which clients reach this device. The first goes into the QR code."""
    origins: tuple[Origin, ...] = ()
    """The operator's own sites, whose pages may call the API."""
    token: Token | None = field(default=None, repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    screen_port: Port | None = None
    """Plain HTTP on loopback as well, so that the device's own browser need not trust the certificate."""
    max_upload_mb: Annotated[float, Meta(ge=0.01, le=1000, title="a number from 0.01 to 1000")] = 100


@dataclass(frozen=True)
class PageSettings:
    title: Text | None = None
    language: Language | None = None
    """Without one, the page follows the browser."""
    uploads: bool = False
    """Beside a live camera, the device's own screen also takes photos, which count as a guest's."""
    idle_s: Annotated[int, _whole(0, 86400)] = 90
    """Left alone for this long, the device's own screen forgets its visitor. With 0 it never does."""


@dataclass(frozen=True)
class JournalSettings:
    path: Path | None = None
    keep_days: Positive | None = None
    keep_rows: Annotated[int, _whole(1, 10**12)] | None = None
    """Without one of these two, nothing is ever deleted."""


@dataclass(frozen=True)
class MqttSettings:
    host: Host | None = None
    """Without one, nothing is published."""
    port: Port | None = None
    """1883, or 8883 with TLS."""
    topic: Topic | None = None
    username: Text | None = None
    password: Text | None = field(default=None, repr=False)
    tls: bool = False
    ca_cert: Path | None = None
    outbox: Path | None = None
    position: bool = False
    """Whether a sighting says where its photo was taken."""
    protocol: Annotated[Literal["5", "3.1.1"], Meta(title='"5" or "3.1.1", in quotes')] = "5"
    """Under 3.1.1 a broker drops in silence what its access list refuses."""


@dataclass(frozen=True)
class Settings:
    camera: CameraSettings = CameraSettings()
    server: ServerSettings = ServerSettings()
    page: PageSettings = PageSettings()
    detector: Options = field(default_factory=Options)
    journal: JournalSettings = JournalSettings()
    mqtt: MqttSettings = MqttSettings()


NEEDS = {
    **{f"camera.{part.name}": "camera.source" for part in fields(CameraSetup)},
    "server.tls_key": "server.tls_cert",
    "journal.keep_days": "journal.path",
    "journal.keep_rows": "journal.path",
    "mqtt.password": "mqtt.username",
    "mqtt.ca_cert": "mqtt.tls",
}
"""Settings that would do nothing, in silence, without another."""
