import sys
from pathlib import Path

import pytest

pytest.importorskip("starlette")

from edge_reader.errors import CameraError

SYSTEM = Path(__file__).parents[2] / "deploy/system"
EXPOSED = 'server.host = "0.0.0.0"\n'
SUGGESTED = [row.removeprefix("# ") for row in (SYSTEM / "settings.toml").read_text().splitlines()]


@pytest.fixture
def check(deploy_module, tmp_path):
    def check(settings, screen=None):
        (tmp_path / "settings.toml").write_text(settings)
        if screen is not None:
            (tmp_path / "screen.env").write_text(screen)
        deploy_module("self_test").check_this_device(tmp_path / "settings.toml", tmp_path / "screen.env")

    return check


@pytest.mark.parametrize(
    ("settings", "screen"),
    [
        (EXPOSED, None),
        (EXPOSED + "server.screen_port = 8081", "# EDGE_READER_URL=http://127.0.0.1:8081/"),
        (EXPOSED + "server.port = 9000", 'EDGE_READER_URL="http://localhost:9000/"\r\n'),
        ('server.names = ["kiosk.test"]', "EDGE_READER_URL=http://127.0.0.1:8080/?token=secret"),
    ],
)
def test_a_screen_that_would_be_taken_for_a_stranger_is_named_with_a_cure_that_works(check, settings, screen):
    with pytest.raises(SystemExit, match=r"screen_port = 8081.*URL=http://127\.0\.0\.1:8081/") as refusal:
        check(settings, screen)
    assert "secret" not in str(refusal.value)
    cured = settings if "screen_port" in settings else settings + "\nserver.screen_port = 8081"
    check(cured, "EDGE_READER_URL=http://127.0.0.1:8081/")


@pytest.mark.parametrize(
    ("settings", "screen"),
    [
        ((SYSTEM / "settings.toml").read_text(), None),
        (EXPOSED + "server.port = 8443\nserver.screen_port = 8080", None),
        (EXPOSED, "EDGE_READER_URL=http://another-kiosk.test:8080/"),
        (
            "\n".join(row for row in SUGGESTED if row.startswith(("[server]", "host =", "screen_port ="))),
            "\n".join(row for row in SUGGESTED if row.startswith("EDGE_READER_URL")),
        ),
    ],
    ids=["as shipped", "with the main port moved", "showing another kiosk", "as suggested"],
)
def test_a_screen_that_works_is_accepted(check, settings, screen):
    assert check(settings, screen) is None


def test_the_screens_default_address_is_the_units(deploy_module):
    unit = (SYSTEM / "edge-reader-screen.service").read_text()
    assert f"Environment=EDGE_READER_URL={deploy_module('self_test').SCREEN_URL}\n" in unit


@pytest.mark.parametrize("source", ["picamera", "PiCamera:1"])
def test_an_old_picamera2_fails_it(check, monkeypatch, source):
    monkeypatch.setitem(sys.modules, "picamera2", type("Module", (), {"Picamera2": object}))
    with pytest.raises(CameraError, match=r"older than 0\.3\.20"):
        check(f'camera.source = "{source}"')
