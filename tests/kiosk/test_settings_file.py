from pathlib import Path

import pytest

from edge_reader import SettingsError
from edge_reader.kiosk.settings_file import KINDS, describe, load_settings

CLEAN = 'version = 1\n[page]\ntitle = "서울역"\n[server]\nport = 9000\n[journal]\npath = "seen.db"\n'


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, flags=None):
        path = tmp_path / "settings.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_settings(path, flags)

    return write_and_load


def test_by_default_nothing_is_exposed_stored_or_sent():
    settings = load_settings()
    assert (settings.server.host, settings.journal.path, settings.mqtt.host) == ("127.0.0.1", None, None)


@pytest.mark.parametrize(
    "text", [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", " \r\n\r\n"), CLEAN.replace("\n", "\r")]
)
def test_a_file_as_editors_save_it(load, text, tmp_path):
    settings = load(text)
    assert (settings.page.title, settings.server.port) == ("서울역", 9000)
    assert settings.journal.path == tmp_path / "seen.db"


def test_only_flags_that_were_given_override(load):
    settings = load(CLEAN, {"server.port": 0, "page.title": None, "journal.path": "here.db"})
    assert (settings.server.port, settings.page.title, settings.journal.path) == (
        0,
        "서울역",
        Path("here.db"),
    )


def test_a_video_is_looked_for_beside_the_file_and_a_camera_is_not(load, tmp_path):
    (tmp_path / "hall.mp4").touch()
    assert load('camera.source = "hall.mp4"').camera.source == str(tmp_path / "hall.mp4")
    assert load('camera.source = "picamera"').camera.source == "picamera"
    assert load("camera.source = 0").camera.source == 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[server]\nprot = 1", r"unknown setting server.prot; did you mean port under \[server\]"),
        ('source = "0"', r"did you mean source under \[camera\]"),
        ("[sever]", r"unknown table \[sever\]"),
        ("[[server]]\nport = 1", "server"),
        ('server.port = "80"', "server.port must be a whole number.* without quotes, not '80'"),
        ("server.port = true", "server.port must be a whole number"),
        ("server.port = 70000", "server.port must be a whole number from 0 to 65535"),
        ('server.names = "kiosk"', "server.names must be a list"),
        ('server.names = ["http://kiosk"]', "server.names must be a list.* a name or address"),
        ('mqtt.host = "broker:1883"', "mqtt.host must be a name or address, with no scheme or port"),
        ('mqtt.topic = "signs/#"', "mqtt.topic must be"),
        ("detector.budget_ms = nan", "detector.budget_ms must be a number above 0"),
        ('detector.effort = "quick"', "detector.effort must be one of fast, balanced, thorough"),
        ('detector.read = "no"', "detector.read must be true or false"),
        ('journal.path = ""', "journal.path must be a path"),
        ("journal.keep_days = 30", "journal.keep_days does nothing without journal.path"),
        ("page.title = “Hall”", "line 1.*curly quotes"),
        ('camera.rotation = "90"', "camera.rotation must be 0, 90, 180 or 270, without quotes"),
        ("camera.rotation = 90", "camera.rotation does nothing without camera.source"),
        ("[camera]\nsource = 0\nregion = [0, 0, 640, 480]", "region must be .* fractions"),
        ("[camera]\nsource = 0\nexposure_ms = 10", "only with picamera"),
        ("mqtt.protocol = 5", "mqtt.protocol must be .* in quotes"),
        ("version = 2", "version is 2"),
        ("[server]\nport = 1\nport = 2\n", "not valid TOML.*line 3"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.encode("cp949"), "not UTF-8"),
        pytest.param("#" * 2_000_000, "too large", id="huge"),
    ],
)
def test_a_mistake_is_named(load, content, message):
    with pytest.raises(SettingsError, match=message):
        load(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(SettingsError, match=r"absent\.toml: No such file"):
        load_settings(tmp_path / "absent.toml")


def test_secrets_are_never_printed(load):
    with pytest.raises(SettingsError, match=r"server\.token must be 16") as refusal:
        load('server.token = "hunter2"')
    flags = {
        "server.token": "hunter2" * 3,
        "mqtt.username": "kiosk",
        "mqtt.password": "hunter2",
        "camera.source": "rtsp://admin:hunter2@127.0.0.1/hall",
    }
    shown = describe(load_settings(None, flags))
    assert "rtsp://127.0.0.1#" in shown and "/hall" not in shown
    assert "hunter2" not in shown + str(refusal.value)


def test_every_setting_is_documented():
    manual = (Path(__file__).parents[2] / "docs/kiosk.md").read_text()
    assert [key for key in KINDS if f"`{key}`" not in manual] == []
