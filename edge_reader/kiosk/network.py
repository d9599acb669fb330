"""Listening sockets, and this device's own addresses. Nothing here sends a packet."""

from __future__ import annotations

import fcntl
import socket
import struct
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address

from ..errors import EdgeReaderError, SettingsError

SIOCGIFADDR = 0x8915
VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr")
UNSENT_BYTES = 64 * 1024
DEAD_PEER_MS = 30_000


def address_of(host: str) -> IPv4Address | IPv6Address | None:
    """None for a name. An IPv4 client of an IPv6 socket gets its IPv4 address back."""
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_loopback(host: str) -> bool:
    address = address_of(host)
    return host.lower() == "localhost" if address is None else address.is_loopback


def is_every_address(host: str) -> bool:
    address = address_of(host)
    return address is not None and address.is_unspecified


def own_name() -> str:
    return socket.gethostname().split(".")[0].lower()


def lan_address() -> str | None:
    """The IPv4 address of the first real interface. Ask each time: it may come late, and change."""
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as handle:
        for _, name in socket.if_nameindex():
            with suppress(OSError):
                reply = fcntl.ioctl(handle, SIOCGIFADDR, struct.pack("256s", name.encode()))
                address = socket.inet_ntoa(reply[20:24])
                if not (is_loopback(address) or name.startswith(VIRTUAL_INTERFACES)):
                    return address
    return None


def base_url(host: str, port: int, *, tls: bool) -> str:
    return f"{'https' if tls else 'http'}://{f'[{host}]' if ':' in host else host}:{port}/"


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        listener = socket.create_server(address[:2], family=family, dualstack_ipv6=host == "::")
    except (socket.gaierror, UnicodeError):
        raise SettingsError(f"server.host: {host!r} is not a name or address of this device") from None
    except OSError as error:
        cause = str(error.strerror).split(" (")[0].lower()
        raise EdgeReaderError(f"cannot listen on {host}, port {port}: {cause}") from None
    # Connections inherit these. A slow viewer then skips frames where the kernel would queue megabytes
    # of old ones, and a phone that has walked away is let go.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in {"NODELAY": 1, "NOTSENT_LOWAT": UNSENT_BYTES, "USER_TIMEOUT": DEAD_PEER_MS}.items():
        if hasattr(socket, f"TCP_{option}"):
            listener.setsockopt(socket.IPPROTO_TCP, getattr(socket, f"TCP_{option}"), value)
    return listener
