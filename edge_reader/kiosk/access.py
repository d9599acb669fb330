"""Who may do what: the checks of Host, Origin and token, and the links that carry a token."""

from __future__ import annotations

import hmac
import secrets
import socket
from enum import IntEnum
from urllib.parse import urlencode, urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from .network import address_of, base_url, is_every_address, is_loopback, lan_address, own_name
from .settings import ServerSettings

PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


class Role(IntEnum):
    STRANGER = 0
    GUEST = 1
    """Has the token from the screen's QR code, as any passer-by may. Can only send pictures."""
    OWNER = 2


class Access:
    def __init__(self, settings: ServerSettings, port: int) -> None:
        self._settings, self._port = settings, port
        self.exposed = not is_loopback(settings.host)
        # On loopback, the only reason to set a token is to have it asked for.
        self.trusts_own_screen = self.exposed or settings.token is None
        self.invites = self.exposed or bool(settings.names)
        """Whether a phone could reach this server, directly or through a proxy."""
        self.origins = set(map(_as_browsers_send, settings.origins))
        self.cookie = f"edge_reader_{port}"
        owner = settings.token or secrets.token_urlsafe(24)
        guest = hmac.new(owner.encode(), b"guest", "sha256").hexdigest()[:32]
        self._tokens = {Role.OWNER: owner, Role.GUEST: guest}
        own_names = (settings.host, socket.gethostname(), own_name(), f"{own_name()}.local")
        self._names = {name.lower() for name in settings.names + (own_names if self.exposed else ())}

    def link(self, role: Role) -> str:
        """The page's address for another device, with the token of `role`."""
        host = self._settings.names[0] if self._settings.names else self._settings.host
        if is_every_address(host):
            host = lan_address() or f"{own_name()}.local"
        tls = self._settings.tls_cert is not None
        # A named server on loopback stands behind a proxy, which is there to speak HTTPS.
        proxied = self.invites and not self.exposed and not tls
        page = f"https://{host}/" if proxied else base_url(host, self._port, tls=tls)
        return f"{page}?{urlencode({'token': self._tokens[role]})}"

    def check_site(self, request: Request) -> None:
        """Refuse what another site makes a browser send, openly or by pointing its name here."""
        host = _host_of(request)
        arrived_at = address_of(request.scope["server"][0])
        if not (is_loopback(host) or host in self._names or address_of(host) == arrived_at):
            raise HTTPException(400, "this Host is not a name of this device; add it to server.names")
        origin, site = request.headers.get("origin"), request.headers["host"].lower()
        if origin in self.origins:
            return
        # A proxy may have put its own idea of this server's name into Host.
        named = (f"https://{name.lower()}" for name in self._settings.names)
        if origin is not None and origin.lower() not in (f"http://{site}", f"https://{site}", *named):
            raise HTTPException(403, "requests from another site's page are refused; see server.origins")
        # A browser sends no Origin with an <img> or a <script>. A link to the page is welcome.
        if (
            request.headers.get("sec-fetch-site") in ("cross-site", "same-site")
            and request.scope["path"] != "/"
        ):
            raise HTTPException(403, "requests from another site's page are refused")

    def is_own_screen(self, request: Request) -> bool:
        """A proxy on this device also comes from loopback, and need leave no trace in a request.

        So a server that other devices can reach knows its screen only by a port of its own. One that is for
        this device alone must serve programs that have no token, and can only look for a proxy's traces.
        """
        if self.invites and request.scope["server"][1] != self._settings.screen_port:
            return False
        near = request.client is not None and is_loopback(request.client.host)
        return near and is_loopback(_host_of(request)) and not self._shows_a_proxy(request)

    def is_screens_visitor(self, request: Request) -> bool:
        """Whether a POST comes from the device's own screen, and not from a program on the device."""
        on_screen_port = request.scope["server"][1] == self._settings.screen_port
        return self.is_own_screen(request) and (on_screen_port or "origin" in request.headers)

    def _shows_a_proxy(self, request: Request) -> bool:
        # No browser speaks HTTP/1.0, but nginx does, when it is told no more than where to pass requests.
        if request.scope.get("http_version") == "1.0" or any(map(request.headers.get, PROXY_HEADERS)):
            return True
        # The page's own requests name the address at which the browser opened it. A link may be anywhere.
        referer = request.headers.get("referer")
        if not referer or request.scope["path"] == "/" or request.headers.get("origin") in self.origins:
            return False
        return not is_loopback(_host_in(referer))

    def is_https(self, request: Request) -> bool:
        """Whether the browser speaks HTTPS, to this server or to a proxy in front of it."""
        # A proxy may not say so, but a browser sends Sec-Fetch headers only over HTTPS and to loopback.
        vouched = "sec-fetch-site" in request.headers and not is_loopback(_host_of(request))
        return vouched or "https" in (request.scope["scheme"], request.headers.get("x-forwarded-proto"))

    def role_of_token(self, token: str) -> Role:
        given = token.strip().encode()
        matches = (role for role, known in self._tokens.items() if hmac.compare_digest(given, known.encode()))
        return max(matches, default=Role.STRANGER)

    def role_of(self, request: Request) -> Role:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        role = self.role_of_token(
            bearer if scheme.lower() == "bearer" else request.cookies.get(self.cookie, "")
        )
        return Role.OWNER if self.trusts_own_screen and self.is_own_screen(request) else role

    def require(self, request: Request, needed: Role) -> Role:
        role = self.role_of(request)
        if role is Role.STRANGER:
            advice = "the token is missing or wrong; send it as `Authorization: Bearer TOKEN`"
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
        if role < needed:
            raise HTTPException(403, "the token from the screen's QR code is only for sending pictures")
        return role


def _as_browsers_send(origin: str) -> str:
    plain = origin.lower().rstrip("/")
    return plain.removesuffix(":443" if plain.startswith("https") else ":80")


def _host_of(request: Request) -> str:
    return _host_in("//" + request.headers.get("host", ""))


def _host_in(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    return "" if "@" in parts.netloc else parts.hostname or ""
