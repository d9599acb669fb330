import pytest

from edge_reader.cli import COMMANDS, main
from edge_reader.demo import PICTURE

ADDRESSES = [
    "rtsp://admin:Sesame@camera.invalid/live",
    "rtsp://admin:it's \\Sesame@camera.invalid",
    "admin:Sesame@camera.invalid/live",
    "rtsps://camera.invalid:7441/Sesame",
]


@pytest.fixture
def refusal(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with pytest.raises(SystemExit) as ended:
            raise SystemExit(main(words))
        assert ended.value.code
        told = "".join(capsys.readouterr())
        assert "sesame" not in told.lower()
        return told

    return run


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_in_the_wrong_place_is_named_by_its_host(refusal, address):
    for words in (
        [address],
        ["serve", address],
        ["serve", "--port", address],
        ["serve", f"--config={address}"],
        ["live", "clip.mp4", address],
        ["live", "clip.mp4", "--record", address],
        ["live", "clip.mp4", "--effort", address],
        ["detect", str(PICTURE), f"-j{address}"],
        ["journal", address],
    ):
        assert "camera.invalid" in refusal(*words), words
    refusal("serve", "--mqtt", address)
    refusal("detect", str(PICTURE), "--scripts", address)


def test_a_login_without_a_scheme_is_not_taken_for_a_picture(refusal):
    assert "an address is no file" in refusal("detect", ADDRESSES[2], "--no-read")


@pytest.mark.parametrize("command", COMMANDS)
def test_the_value_of_an_unknown_flag_is_not_shown(refusal, command):
    assert "--password ... --tokn=..." in refusal(command, "x", "--password", "Sesame", "--tokn=Sesame")


def test_an_ambiguous_flag_hides_its_value_and_a_stray_file_is_named(refusal):
    assert "--t=... could match" in refusal("serve", "--t=Sesame")
    assert "unrecognized arguments: b.mp4" in refusal("live", "a.mp4", "b.mp4")


def test_a_login_in_the_wrong_setting_is_not_shown(refusal, tmp_path):
    (tmp_path / "kiosk.toml").write_text('mqtt.host = "mqtt://kiosk:Sesame@broker.invalid"')
    assert "mqtt.host must be" in refusal("serve", "--config", "kiosk.toml")
