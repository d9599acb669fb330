"""Whom a stream's password may be sent to: a server that the system trusts, or the camera that was named."""

from __future__ import annotations

import re
import ssl
from pathlib import Path
from urllib.parse import urlsplit

import certifi

from ...errors import CameraError, SettingsError

PEM = re.compile(f"{ssl.PEM_HEADER}.*?{ssl.PEM_FOOTER}", re.DOTALL)
MOST_BYTES = 1_000_000
TLS_PORTS = {"https": 443, "rtsps": 322}


def authorities() -> str:
    """The file of the authorities that the system trusts, or of Mozilla's where the system has none."""
    return ssl.get_default_verify_paths().cafile or certifi.where()


def read_certificate(path: Path) -> bytes:
    """The first certificate of a PEM file, as DER."""
    try:
        with path.open(encoding="ascii", errors="ignore") as file:
            found = PEM.search(file.read(MOST_BYTES))
        certificate = ssl.PEM_cert_to_DER_cert(found[0] if found else "")
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=certificate)
    except (ValueError, ssl.SSLError):
        raise SettingsError(f"the camera's cert {path} holds no certificate in PEM form") from None
    except OSError as error:
        raise SettingsError(f"the camera's cert {path}: {error.strerror}") from None
    return certificate


def distrust(address: str, name: str, cert: Path | None, cause: object) -> CameraError:
    """The refusal of a server's certificate, which says how to trust it."""
    parts = urlsplit(address)
    server = parts.netloc.rpartition("@")[2] + ("" if parts.port else f":{TLS_PORTS.get(parts.scheme, 443)}")
    fault = f"is not the one in {cert}, or is not valid" if cert else "is not trusted"
    return CameraError(
        f"the certificate of {name} {fault} ({cause}), so no password was sent. If this is your camera, save "
        f"its certificate with `openssl s_client -connect {server} </dev/null | openssl x509 >camera.pem`, "
        "and give that file as --camera-cert or camera.cert"
    )
