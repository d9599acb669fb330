"""Asks an RTSP server what FFmpeg does not tell: who it is, and what login it wants."""

from __future__ import annotations

import re
import socket
import ssl
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...errors import CameraError
from .camera import SILENCE_S, cannot_open
from .certificates import TLS_PORTS, authorities, distrust, read_certificate

PLAIN_PORT = 554
MOST_HEADER_BYTES = 8192
UNKNOWN_DIGEST = re.compile(r'(?im)^WWW-Authenticate:\s*Digest.*algorithm="?(SHA-[\w-]{1,16})')


def tls_options(address: str, name: str, cert: Path | None) -> dict[str, str]:
    """Tries the server's certificate, and gives the options with which FFmpeg will check it too."""
    options = {"tls_verify": "1", "ca_file": str(cert or authorities())}
    if urlsplit(address).scheme != "rtsps":
        return options  # The server may yet redirect to rtsps.
    with _connect(address, name, cert) as link:
        assert isinstance(link, ssl.SSLSocket)
        fields: Any = link.getpeercert()
    # A camera's own certificate seldom bears the address by which it is reached.
    names = [value for kind, value in fields.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
    names += [value for part in fields["subject"] for key, value in part if key == "commonName"]
    return options | ({"verifyhost": names[0]} if cert and names else {})


def check_login_method(address: str, name: str, cert: Path | None) -> None:
    """Raises if the server asks for a digest that FFmpeg does not know, which looks like a wrong password."""
    parts = urlsplit(address)
    without_login = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    with suppress(OSError), _connect(address, name, cert) as link:
        link.sendall(f"DESCRIBE {without_login} RTSP/1.0\r\nCSeq: 1\r\n\r\n".encode())
        if found := UNKNOWN_DIGEST.search(link.recv(MOST_HEADER_BYTES).decode("latin-1")):
            raise CameraError(
                f"{name} asks for a {found[1]} digest login, and over RTSP only MD5 is known: choose MD5 "
                "in the camera's settings, or use its http or https stream"
            ) from None


def _connect(address: str, name: str, cert: Path | None) -> socket.socket:
    parts = urlsplit(address)
    try:
        link = socket.create_connection(
            (parts.hostname, parts.port or TLS_PORTS.get(parts.scheme, PLAIN_PORT)), SILENCE_S
        )
        if parts.scheme != "rtsps":
            return link
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(cert or authorities())
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
        context.check_hostname = cert is None
        secure = context.wrap_socket(link, server_hostname=parts.hostname)
    except ssl.SSLCertVerificationError as error:
        raise distrust(address, name, cert, error.verify_message) from None
    except (OSError, UnicodeError) as error:
        raise cannot_open(name, getattr(error, "strerror", None) or "no answer") from None
    if cert and secure.getpeercert(binary_form=True) != read_certificate(cert):
        secure.close()
        raise distrust(address, name, cert, "its fingerprint differs")
    return secure
