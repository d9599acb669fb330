import signal
import subprocess
import sys

import cv2
import pytest

from edge_reader import demo
from edge_reader.cli import main
from edge_reader.journal import read_entries

COMMAND = [sys.executable, "-c", "import sys, edge_reader.cli; sys.exit(edge_reader.cli.main())", "serve"]


def test_flags_override_the_file(tmp_path, capsys):
    pytest.importorskip("starlette")
    (path := tmp_path / "settings.toml").write_text('server.port = 9000\ndetector.effort = "fast"\n')
    assert main(["serve", "--check", "--config", str(path), "--effort", "thorough"]) == 0
    assert {"server.port = 9000", 'detector.effort = "thorough"'} <= set(capsys.readouterr().out.splitlines())


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("detector.threads = 100", "threads must be"),
        ('detector.scripts = ["korean"]', "'korean'"),
        ('detector.model = "absent"', "not a model folder"),
        ('detector.reader = "absent"', "absent"),
        ('detector.glossary = "absent.csv"', "absent.csv"),
        ('server.tls_cert = "notes.txt"', "PEM certificate"),
        ("server.port = 8099\nserver.screen_port = 8099", "must differ"),
        ('camera.source = "absent.mp4"', "absent.mp4"),
        ('journal.path = "notes.txt"', "notes.txt"),
        ('journal.path = "notes.txt/seen.db"', "cannot write"),
        ('journal.path = "absent/seen.db"', "no folder"),
        ('journal.path = "."', "cannot write"),
        ('mqtt = {host = "127.0.0.1", tls = true, ca_cert = "notes.txt"}', "mqtt.ca_cert"),
    ],
)
def test_the_check_refuses_what_the_server_refuses(tmp_path, capsys, setting, cause):
    pytest.importorskip("starlette")
    (tmp_path / "notes.txt").write_text("Not a certificate, and not a journal.")
    (path := tmp_path / "settings.toml").write_text(setting)
    words = ["serve", "--config", str(path), *(["--port", "0"] * ("port" not in setting))]
    refusal = main([*words, "--check"]), capsys.readouterr().err
    assert refusal[0] and cause in refusal[1]
    assert (main(words), capsys.readouterr().err) == refusal


def test_a_bad_flag_is_wrong_usage(capsys):
    assert main(["serve", "--language", "fr"]) == 2
    assert "page.language must be one of en, ko, ja, zh" in capsys.readouterr().err


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGHUP])
def test_a_video_is_served_upright_and_a_signal_saves_the_lines_in_view(tmp_path, client_of, stop):
    pytest.importorskip("starlette")
    video, journal, sign = tmp_path / "hall.avi", tmp_path / "seen.db", cv2.imread(str(demo.PICTURE))
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), 10, sign.shape[1::-1])
    for _ in range(4):
        writer.write(cv2.rotate(sign, cv2.ROTATE_180))
    writer.release()
    words = [*COMMAND, "--port", "0", "--source", video, "--rotation", "180", "--journal", journal]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            address, port = server.stderr.readline().strip("/\n").rsplit(":", 1)
            assert address.endswith("http://127.0.0.1")
            with client_of(int(port)).watch() as take:
                lines = [take("result")["lines"] for _ in range(12)][-1]
                server.send_signal(stop)
                assert (server.wait(60), server.stderr.read()) == (0, "")
        finally:
            server.kill()
    assert len(list(read_entries(journal))) == len(lines) > 0
    assert min(lines, key=lambda line: line["quad"][0][1])["script"] == "hangul"


def test_a_made_up_token_goes_to_a_private_file_and_not_to_the_log(tmp_path, client_of, monkeypatch):
    pytest.importorskip("starlette")
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path))
    words = [*COMMAND, "--port", "0", "--names", "kiosk.test"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(server.stderr.readline().strip("/\n").rpartition(":")[2])
            log = server.stderr.readline()
            (file,) = tmp_path.glob("owner-link*")
            token = file.read_text().strip().rpartition("=")[2]
            assert client_of(port).ask("/healthz", Authorization=f"Bearer {token}").status == 200
        finally:
            server.terminate()
        assert str(file) in log and token not in log + server.stderr.read()
    assert not file.stat().st_mode & 0o077
