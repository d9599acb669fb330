"""Requests from other devices are made up as ASGI scopes. Only servers on loopback get real ones."""

import socket
import ssl
from urllib.parse import urlsplit

import pytest

pytest.importorskip("starlette")

from starlette.exceptions import HTTPException
from starlette.requests import Request

from edge_reader import EdgeReaderError, SettingsError
from edge_reader.journal import read_entries
from edge_reader.kiosk.access import Access, Role
from edge_reader.kiosk.settings import ServerSettings

TOKEN = "a-token-for-the-tests"
DEVICE, PHONE = "192.0.2.1", "192.0.2.7"
OWNERS_ROUTES = ["/healthz", "/metrics", "/v1/live", "/v1/qr.svg"]


def request(client=PHONE, host=DEVICE, port=8080, **headers):
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    scope = {"type": "http", "path": "/v1/info", "client": (client, 5000), "server": (DEVICE, port)}
    return Request(scope | {"headers": [(b"host", f"{host}:8080".encode()), *pairs]})


def token_in(link):
    return urlsplit(link).query.removeprefix("token=")


@pytest.fixture
def exposed():
    return Access(ServerSettings(host="0.0.0.0", names=("Kiosk.test",)), 8080)


def test_another_device_needs_a_token_even_if_none_was_set(exposed):
    assert exposed.role_of(request()) is Role.STRANGER
    assert exposed.role_of(request(authorization="Bearer ")) is Role.STRANGER
    for role in (Role.GUEST, Role.OWNER):
        assert exposed.role_of(request(authorization=f"Bearer {token_in(exposed.link(role))}")) is role


def test_only_the_devices_own_screen_goes_without():
    exposed = Access(ServerSettings(host="0.0.0.0", port=8443, screen_port=8080), 8443)
    assert exposed.role_of(request("127.0.0.1", "localhost", port=8443)) is Role.STRANGER
    assert exposed.role_of(request("127.0.0.1", "localhost")) is Role.OWNER
    assert exposed.role_of(request("::ffff:127.0.0.1", "[::1]")) is Role.OWNER
    assert exposed.role_of(request(PHONE, "localhost")) is Role.STRANGER
    assert exposed.role_of(request("127.0.0.1", "kiosk.test")) is Role.STRANGER
    assert exposed.role_of(request("127.0.0.1", "localhost", x_forwarded_for=PHONE)) is Role.STRANGER


@pytest.mark.parametrize("host", ["other.invalid", "localhost.invalid", "192.0.2.99", "a@localhost", "[", ""])
def test_a_foreign_host_is_refused_and_the_devices_own_are_not(exposed, host):
    for own in (DEVICE, "KIOSK.test", "localhost"):
        exposed.check_site(request(host=own))
    with pytest.raises(HTTPException, match=r"server\.names"):
        exposed.check_site(request(host=host))


def test_the_link_names_an_address_that_a_phone_can_reach(monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.access.lan_address", lambda: DEVICE)
    access = Access(ServerSettings(host="0.0.0.0", token=TOKEN), 8080)
    assert access.link(Role.OWNER) == f"http://{DEVICE}:8080/?token={TOKEN}"


def test_another_sites_page_is_refused(serve, photo):
    kiosk = serve()
    assert kiosk.ask("/v1/detect", photo, Origin=kiosk.url.rstrip("/")).status == 200
    for origin in ("http://other.invalid", "null", "http://127.0.0.1:1"):
        assert kiosk.ask("/v1/detect", photo, Origin=origin).status == 403
    assert kiosk.ask("/v1/info", Sec_Fetch_Site="cross-site").status == 403
    assert kiosk.ask("/", Sec_Fetch_Site="cross-site").status == 200
    assert kiosk.ask("/", Host="other.invalid").status == 400


def test_without_the_token_no_route_gives_anything(serve, live, photo):
    kiosk = serve(server__token=TOKEN, camera__source=0)
    for path in ["/", "/v1/info", *OWNERS_ROUTES]:
        assert kiosk.ask(path, Authorization="Bearer wröng").status == 401
    assert kiosk.ask("/v1/detect", photo).status == 401
    assert kiosk.ask("/v1/detect", photo, Authorization=f"Bearer {TOKEN}").status == 200
    assert "Set-Cookie" not in kiosk.ask("/?token=wrong").headers


def test_a_passer_by_may_send_pictures_and_nothing_else(serve, live, photo, tmp_path):
    journal = tmp_path / "seen.db"
    kiosk = serve(server__token=TOKEN, camera__source=0, journal__path=journal)
    welcome = kiosk.ask(f"/?token={token_in(kiosk.server.access.link(Role.GUEST))}")
    assert (welcome.status, welcome.headers["Location"]) == (303, "./")
    assert "HttpOnly" in welcome.headers["Set-Cookie"]
    cookie = welcome.headers["Set-Cookie"].split(";")[0]
    assert kiosk.ask("/v1/detect", photo, Cookie=cookie).status == 200
    assert [kiosk.ask(path, Cookie=cookie).status for path in OWNERS_ROUTES] == [403] * 4
    kiosk.stop()
    assert list(read_entries(journal)) == []


def test_a_photo_from_a_public_screen_is_a_guests(serve, client_of, live, photo, free_port, tmp_path):
    journal = tmp_path / "seen.db"
    kiosk = serve(camera__source=0, page__uploads=True, server__screen_port=free_port, journal__path=journal)
    assert client_of(free_port).ask("/v1/detect?name=screen", photo).status == 200
    assert kiosk.ask("/v1/detect?name=page", photo, Origin=kiosk.url.rstrip("/")).status == 200
    assert kiosk.ask("/v1/detect?name=program", photo).status == 200
    kiosk.stop()
    assert {entry.source for entry in read_entries(journal)} == {"program"}


def test_tls_leaves_the_screen_a_plain_port(serve, client_of, certificate, free_port):
    cert, key = certificate
    kiosk = serve(server__tls_cert=cert, server__tls_key=key, server__screen_port=free_port)
    assert client_of(kiosk.port, tls=ssl.create_default_context(cafile=cert)).ask("/healthz").status == 200
    assert client_of(free_port).ask("/healthz").status == 200


def test_a_bad_certificate_is_named(serve, certificate, tmp_path):
    with pytest.raises(SettingsError, match="must be a PEM certificate and its key"):
        serve(server__tls_cert=certificate[0])
    with pytest.raises(SettingsError, match=r"absent\.pem.*No such file"):
        serve(server__tls_cert=tmp_path / "absent.pem")


def test_a_port_in_use_is_named(serve):
    port = serve().port
    with pytest.raises(EdgeReaderError, match=f"port {port}: address already in use"):
        serve(server__port=port)


def test_a_proxy_that_rewrites_host_to_loopback_makes_nobody_the_owner(serve, client_of, photo, free_port):
    kiosk = serve(server__names=["kiosk.test"], server__screen_port=free_port)
    guest = f"Bearer {token_in(kiosk.server.access.link(Role.GUEST))}"
    assert kiosk.ask("/healthz").status == 401
    assert kiosk.ask("/healthz", Authorization=guest).status == 403
    assert kiosk.ask("/v1/detect", photo, Authorization=guest, Origin="https://kiosk.test").status == 200
    assert client_of(free_port).ask("/healthz").status == 200


def test_guests_stay_guests_behind_a_proxy_that_leaves_no_trace_also_without_names():
    access = Access(ServerSettings(host="0.0.0.0"), 8080)
    guest = f"Bearer {access.link(Role.GUEST).rpartition('=')[2]}"
    assert access.role_of(request("127.0.0.1", "localhost", authorization=guest)) is Role.GUEST
    assert access.role_of(request("127.0.0.1", "localhost")) is Role.STRANGER


def test_a_server_for_this_device_alone_lets_in_no_page_that_was_opened_through_a_proxy(serve):
    kiosk = serve()
    assert kiosk.ask("/v1/info", Referer=kiosk.url).status == 200
    assert kiosk.ask("/", Referer="https://kiosk.test/").status == 200
    assert kiosk.ask("/v1/info", Referer="https://kiosk.test/").status == 401
    from_nginx = request("127.0.0.1", "localhost")
    from_nginx.scope["http_version"] = "1.0"
    assert kiosk.server.access.role_of(from_nginx) is Role.STRANGER


@pytest.mark.parametrize(
    "sent", [b"", b"GET / HT", b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET / HT"]
)
def test_a_connection_that_asks_for_nothing_is_closed(serve, monkeypatch, sent):
    monkeypatch.setattr("edge_reader.kiosk.server.PATIENCE_S", 0.3)
    with socket.create_connection(("127.0.0.1", serve().port), timeout=4) as link:
        link.sendall(sent)
        assert link.makefile("rb").read().count(b"200 OK") == sent.count(b"healthz")


def test_a_viewer_is_not_taken_for_an_idle_connection(serve, live, monkeypatch):
    monkeypatch.setattr("edge_reader.kiosk.server.PATIENCE_S", 0.3)
    with serve(camera__source=0).watch() as take:
        assert [take("status")["camera"] for _ in range(2)] == ["starting"] * 2
