"""Tries what the settings name, without starting anything. Both `serve` and `serve --check` begin here."""

from __future__ import annotations

import os
import ssl
from pathlib import Path

from ..errors import SettingsError
from ..journal.database import check_readable
from ..live.capture.sources import find_source
from .network import listen
from .settings import MqttSettings, ServerSettings, Settings


def check_settings(settings: Settings) -> None:
    """Leaves alone the port, the camera and the broker, which a server that is running may be using."""
    server, camera = settings.server, settings.camera
    _check_certificate(server)
    listen(server.host, 0).close()
    if server.screen_port == server.port:
        raise SettingsError("server.screen_port must differ from server.port")
    if camera.source is not None and (source := find_source(camera.source, setup=camera.setup)).is_file:
        source.open().close()
    if (journal := settings.journal.path) is not None:
        _check_writable("journal.path", journal)
        if not journal.parent.is_dir():
            raise SettingsError(f"journal.path: there is no folder {journal.parent}")
        if journal.exists() and journal.stat().st_size:
            check_readable(journal)
    if settings.mqtt.host is not None:
        _check_mqtt(settings.mqtt)


def _check_writable(key: str, path: Path) -> None:
    nearest = next(place for place in (path, *path.absolute().parents) if os.path.lexists(place))
    if nearest.is_dir() == (nearest is path) or not os.access(nearest, os.W_OK):
        raise SettingsError(f"{key}: cannot write a file at {path}")


def _check_mqtt(settings: MqttSettings) -> None:
    if settings.outbox is not None:
        _check_writable("mqtt.outbox", settings.outbox)
    if settings.ca_cert is not None:
        try:
            ssl.create_default_context(cafile=settings.ca_cert)
        except OSError as error:
            raise SettingsError(f"mqtt.ca_cert {settings.ca_cert}: {error.strerror}") from None


def _check_certificate(settings: ServerSettings) -> None:
    if settings.tls_cert is None:
        return
    files = f"server.tls_cert {settings.tls_cert} and server.tls_key {settings.tls_key or '(not set)'}"
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, "")
    except ssl.SSLError:
        raise SettingsError(f"{files} must be a PEM certificate and its key, with no passphrase") from None
    except OSError as error:
        raise SettingsError(f"{files}: {error.strerror}") from None
