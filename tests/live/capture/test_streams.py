"""Against real servers, on loopback."""

import base64
import shutil
import socket
import subprocess
import threading
import time
import traceback
from contextlib import ExitStack, closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import cv2
import pytest

from edge_reader.errors import CameraError
from edge_reader.live import Live
from edge_reader.live.capture import video
from edge_reader.live.capture.sources import find_source

PASSWORD = "opensesame"
PLAYLIST = b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\ngone.ts\n#EXT-X-ENDLIST\n"


class MjpegCamera(BaseHTTPRequestHandler):
    def do_GET(self):
        if (
            self.headers["Authorization"]
            != "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        ):
            self.answer(401, {"WWW-Authenticate": 'Basic realm="camera"'})
        elif body := self.server.files.get(self.path):
            self.answer(200, {"Content-Length": len(body)})
            self.wfile.write(body)
        elif self.path == "/live":
            self.answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
            with suppress(OSError):
                self.stream()
        else:
            self.answer(404, {})

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self):
        part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
        while self.server.state != "off":
            if self.server.state == "on":
                self.wfile.write(part % (len(jpeg := self.server.jpeg), jpeg))
            time.sleep(0.03)

    def log_message(self, *_):
        pass


@pytest.fixture
def camera(sign):
    with ThreadingHTTPServer(("127.0.0.1", 0), MjpegCamera) as server:
        server.state, server.jpeg = "on", cv2.imencode(".jpg", sign("EXIT 4"))[1].tobytes()
        server.files = {"/list.m3u8": PLAYLIST}
        server.url = f"http://admin:{PASSWORD}@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.state = "off"
        server.shutdown()


@contextmanager
def running(live):
    """The frames so far, gathered on another thread."""
    frames = []
    runner = threading.Thread(target=lambda: frames.extend(frame for frame in live))
    runner.start()
    try:
        yield frames
    finally:
        live.stop()
        runner.join()


@pytest.mark.parametrize("failure", ["off", "frozen"])
def test_an_http_camera_is_lost_and_found_again(
    camera, bright_text, eventually, quick_retries, failure, monkeypatch, caplog, capfd
):
    monkeypatch.setattr(video, "SILENCE_S", 1)
    sightings = []
    live = Live(f"{camera.url}/live", bright_text(), on_sighting=sightings.append)
    with running(live) as frames:
        eventually(lambda: sightings)
        camera.state = failure
        eventually(lambda: live.camera_fault)
        camera.state, before = "on", len(frames)
        eventually(lambda: len(frames) > before + 3)
    assert live.counters.camera_restarts >= 1
    assert (len(sightings), frames[-1].result.lines[0].track) == (1, 1)
    assert live.name in caplog.text
    assert PASSWORD not in repr((live.name, sightings, caplog.text, capfd.readouterr()))


def test_a_wrong_password_is_an_error_that_does_not_repeat_it(camera, bright_text):
    with pytest.raises(CameraError, match="check the address and password") as refusal:
        Live(camera.url.replace(PASSWORD, "mistyped") + "/live", bright_text())
    assert "mistyped" not in str(refusal.value)


def test_a_video_behind_a_url_plays_once(camera, sign, save_video, bright_text):
    camera.files["/clip.avi"] = save_video([sign("EXIT")] * 6).read_bytes()
    live = Live(f"{camera.url}/clip.avi", bright_text())
    assert list(live)[-1].number == 5
    assert live.counters.camera_restarts == 0


@pytest.mark.parametrize("path", ["/list.m3u8", "/absent"])
def test_ffmpegs_own_messages_do_not_give_the_password_away(camera, path, capfd, caplog):
    with pytest.raises(av.FFmpegError, match=PASSWORD):
        av.open(camera.url + path)
    with caplog.at_level("DEBUG"), pytest.raises(CameraError, match="cannot open") as refusal:
        find_source(camera.url + path).open()
    assert PASSWORD not in repr((traceback.format_exception(refusal.value), capfd.readouterr(), caplog.text))


def test_a_stream_that_goes_on_with_nothing_but_damage_is_lost(camera, monkeypatch):
    monkeypatch.setattr(video, "SILENCE_S", 1)
    with closing(find_source(f"{camera.url}/live").open()) as stream:
        camera.jpeg = b"\xff\xd8 no picture \xff\xd9"
        with pytest.raises(CameraError, match="gives no frames"):
            for _ in range(1000):
                stream.read()


@contextmanager
def process(*words, cwd):
    with subprocess.Popen(words, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as child:
        try:
            yield child
        finally:
            child.kill()


@pytest.mark.skipif(
    not (shutil.which("mediamtx") and shutil.which("ffmpeg")), reason="needs mediamtx and ffmpeg"
)
def test_an_rtsp_camera_survives_its_servers_restart(
    tmp_path, sign, bright_text, eventually, quick_retries, caplog, capfd
):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/sign"
    cv2.imwrite(str(tmp_path / "sign.png"), sign("EXIT 4"))
    (tmp_path / "mediamtx.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\nrtmp: no\nhls: no\nwebrtc: no\nsrt: no\n"
        f"authInternalUsers:\n- user: admin\n  pass: {PASSWORD}\n"
        "  permissions: [action: read, action: publish]\n"
        "paths: {sign: }\n"
    )

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    @contextmanager
    def serving():
        encode = "-re -loop 1 -r 10 -i sign.png -c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 5"
        with process("mediamtx", cwd=tmp_path):
            eventually(listening)
            publish = f"ffmpeg -v quiet {encode} -tune zerolatency -f rtsp -rtsp_transport tcp {url}"
            with process(*publish.split(), cwd=tmp_path):
                yield

    with ExitStack() as stack:
        with serving():
            live = Live(url, bright_text(), wait=True)
            frames = stack.enter_context(running(live))
            eventually(lambda: frames)
        eventually(lambda: live.camera_fault)
        before = len(frames)
        with serving():
            eventually(lambda: len(frames) > before + 1)
    assert [line.track for line in frames[-1].result.lines] == [1]
    assert PASSWORD not in repr((live.name, caplog.text, capfd.readouterr()))
