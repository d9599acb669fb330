"""Against real servers, on loopback."""

import base64
import hashlib
import shutil
import socket
import ssl
import subprocess
import threading
import time
import traceback
from contextlib import ExitStack, closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import parse_http_list, parse_keqv_list

import av
import cv2
import numpy as np
import pytest

from edge_reader.errors import CameraError
from edge_reader.live import CameraSetup, Live
from edge_reader.live.capture import streams, web
from edge_reader.live.capture.rtsp import tls_options
from edge_reader.live.capture.sources import find_source

PASSWORD = "opensesame"
SHA_256 = 'Digest realm="camera", nonce="once", algorithm=SHA-256'


def sha(*parts):
    return hashlib.sha256(":".join(parts).encode()).hexdigest()


class Camera(BaseHTTPRequestHandler):
    """Knows no Range."""

    def do_GET(self):
        self.server.logins.append(self.headers["Authorization"])
        if not self.is_admin(self.headers["Authorization"] or ""):
            self.answer(401, {"WWW-Authenticate": self.server.challenge})
        elif isinstance(body := self.server.files.get(self.path), str):
            self.answer(302, {"Location": body})
        elif body:
            self.answer(200, {self.server.length_header.decode(): len(body)})
            with suppress(OSError):
                self.wfile.write(body)
        elif self.path == "/live":
            self.answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
            with suppress(OSError):
                self.stream()
        else:
            self.answer(404, {})

    def do_DESCRIBE(self):
        self.answer(401, {"CSeq": self.headers["CSeq"], "WWW-Authenticate": self.server.challenge})

    do_OPTIONS = do_DESCRIBE

    def parse_request(self):
        if b"RTSP/1.0" in self.raw_requestline:
            self.protocol_version = "RTSP/1.0"
            self.raw_requestline = self.raw_requestline.replace(b"RTSP/1.0", b"HTTP/1.1")
        return super().parse_request()

    def is_admin(self, login):
        if self.server.challenge != SHA_256:
            return login == "Basic " + base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
        given = parse_keqv_list(parse_http_list(login.removeprefix("Digest ")))
        return given.get("response") == sha(sha("admin", "camera", PASSWORD), "once", sha("GET", self.path))

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def stream(self):
        part = b"--frame\r\nContent-Type: image/jpeg\r\n%b: %d\r\n\r\n%b\r\n"
        while self.server.state != "off":
            if self.server.state == "on":
                self.wfile.write(part % (self.server.length_header, len(jpeg := self.server.jpeg), jpeg))
            time.sleep(0.03)

    def log_message(self, *_):
        pass


@pytest.fixture
def start_camera(sign):
    def start(certificate=None):
        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Camera))
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        server.state, server.jpeg = "on", cv2.imencode(".jpg", sign("EXIT 4"))[1].tobytes()
        server.files, server.logins, server.challenge = {}, [], 'Basic realm="camera"'
        server.length_header = b"Content-Length"
        server.url = f"{'https' if certificate else 'http'}://admin:{PASSWORD}@127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.callback(server.shutdown)
        servers.callback(setattr, server, "state", "off")
        return server

    with ExitStack() as servers:
        yield start


@pytest.fixture
def camera(start_camera):
    return start_camera()


@pytest.fixture
def clip(tmp_path):
    """The file of some frames, ten a second, whose grey level is eight times their number."""

    def encode(numbers, suffix=".ts"):
        noise = np.random.default_rng(0)
        with av.open(path := tmp_path / f"clip{suffix}", "w") as file:
            track = file.add_stream("libx264", 10, {"tune": "zerolatency", "crf": "1"}, width=320, height=240)
            for number in numbers:
                pixels = noise.integers(0, 256, (240, 320, 3), np.uint8)
                pixels[:32, :32] = 8 * number
                frame = av.VideoFrame.from_ndarray(pixels, "bgr24")
                frame.pts = number
                file.mux(track.encode(frame))
            file.mux(track.encode(None))
        return path.read_bytes()

    return encode


def number_of(pixels):
    return round(pixels[:16, :16].mean() / 8)


def playlist(*segments, first=0):
    head = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:{first}\n"
    return (head + "".join(f"#EXTINF:0.5,\n{segment}\n" for segment in segments)).encode()


def first_frame(address, **setup):
    with closing(find_source(address, setup=CameraSetup(**setup)).open()) as stream:
        return stream.read()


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
    monkeypatch.setattr(streams.Stream, "patience_s", 0.5)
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
    told = repr((live.name, sightings, caplog.text, capfd.readouterr()))
    assert PASSWORD not in told and "/live" not in told.replace("/live/", "")


@pytest.mark.parametrize("challenge", ['Basic realm="camera"', SHA_256])
def test_a_login_works_and_a_wrong_password_is_not_repeated(camera, bright_text, challenge):
    camera.challenge = challenge
    assert first_frame(f"{camera.url}/live").shape == (360, 480, 3)
    assert {login.split()[0] for login in camera.logins if login} == {challenge.split()[0]}
    with pytest.raises(CameraError, match="check the address and password") as refusal:
        Live(camera.url.replace(PASSWORD, "mistyped") + "/live", bright_text())
    assert "mistyped" not in str(refusal.value)


def test_motion_jpeg_need_not_state_its_frames_lengths(camera):
    camera.length_header = b"X-Other"
    with closing(find_source(f"{camera.url}/live").open()) as stream:
        assert [stream.read().shape for _ in range(5)] == [(360, 480, 3)] * 5


def test_an_rtsp_camera_that_wants_sha_256_is_not_blamed_on_the_password(camera):
    address = camera.url.replace("http", "rtsp") + "/live"
    with pytest.raises(CameraError, match="check the address and password"):
        first_frame(address)
    camera.challenge = SHA_256
    with pytest.raises(CameraError, match=r"SHA-256 digest login.*choose MD5"):
        first_frame(address)


@pytest.mark.parametrize("path", ["/key-1234.m3u8", "/key-1234"])
def test_no_error_gives_away_the_password_or_the_path(camera, path, capfd, caplog):
    camera.files["/key-1234.m3u8"] = playlist("key-1234.ts", "key-1234.ts") + b"#EXT-X-ENDLIST\n"
    with caplog.at_level("DEBUG"), pytest.raises(CameraError, match="cannot open") as refusal:
        first_frame(camera.url + path)
    told = repr((traceback.format_exception(refusal.value), capfd.readouterr(), caplog.text))
    assert PASSWORD not in told and "key-1234" not in told and "being dropped" not in told


def test_only_a_trusted_https_camera_is_sent_the_password(start_camera, make_certificate, monkeypatch):
    own, other = make_certificate("DNS:another"), make_certificate()
    camera = start_camera(own)
    for trusted, cert in [(other[0], None), (own[0], None), (own[0], other[0])]:
        monkeypatch.setenv("SSL_CERT_FILE", str(trusted))
        with pytest.raises(CameraError, match=f"-connect 127.0.0.1:{camera.server_port} .*--camera-cert"):
            first_frame(f"{camera.url}/live", cert=cert)
    assert camera.logins == []
    assert first_frame(f"{camera.url}/live", cert=own[0]).any()
    monkeypatch.setenv("SSL_CERT_FILE", str(other[0]))
    assert first_frame(f"{start_camera(other).url}/live").any()


def test_a_playlists_segments_are_held_to_the_certificate_too(start_camera, make_certificate, clip):
    own = make_certificate()
    camera, false, plain = start_camera(own), start_camera(make_certificate()), start_camera()
    camera.files = {"/list": "/hls/list", "/hls/0.ts": clip(range(3, 8))}
    camera.files["/hls/list"] = playlist("0.ts") + b"#EXT-X-ENDLIST\n"
    assert number_of(first_frame(f"{camera.url}/list", cert=own[0])) == 3
    for server, cause in {false: "certificate", plain: "401"}.items():
        elsewhere = server.url.replace(f"admin:{PASSWORD}@", "")
        camera.files["/hls/list"] = playlist(f"{elsewhere}/0.ts") + b"#EXT-X-ENDLIST\n"
        with pytest.raises(CameraError, match=cause):
            first_frame(f"{camera.url}/list", cert=own[0])
        assert not any(server.logins)


@pytest.mark.parametrize("challenge", ['Basic realm="camera"', SHA_256])
def test_a_redirection_takes_no_login_to_another_server(start_camera, challenge):
    camera, other = start_camera(), start_camera()
    camera.challenge = other.challenge = challenge
    camera.files = {"/near": "/live", "/far": f"http://127.0.0.1:{other.server_port}/live"}
    assert first_frame(f"{camera.url}/near").any()
    with pytest.raises(CameraError, match="401"):
        first_frame(f"{camera.url}/far")
    assert other.logins == [None]


def assert_gives_each_frame_once(url, count):
    with closing(find_source(url).open()) as video:
        assert [number_of(video.read()) for _ in range(count)] == list(range(count))
        with pytest.raises(EOFError):
            video.read()


@pytest.mark.parametrize("length_header", [b"Content-Length", b"X-Other"])
@pytest.mark.parametrize("suffix", [".ts", ".mp4", ".avi", ".h264"])
def test_a_video_on_a_server_without_range_gives_each_frame_once(camera, clip, suffix, length_header):
    camera.length_header = length_header
    camera.files[f"/clip{suffix}"] = clip(range(6), suffix)
    assert_gives_each_frame_once(f"{camera.url}/clip{suffix}", 6)


def test_a_video_of_unstated_length_that_is_too_large_to_hold_is_still_a_file(camera, clip, monkeypatch):
    monkeypatch.setattr(web, "AHEAD_BYTES", 2000)
    camera.files["/clip"], camera.length_header = clip(range(6)), b"X-Other"
    assert_gives_each_frame_once(f"{camera.url}/clip", 6)


def test_a_stream_that_hangs_up_is_reopened_until_it_would_be_replayed(camera, clip, monkeypatch):
    monkeypatch.setattr(web, "AHEAD_S", 0)
    source, camera.length_header = find_source(f"{camera.url}/clip"), b"X-Other"
    for numbers in (range(3), range(3, 6)):
        camera.files["/clip"] = clip(numbers)
        with closing(source.open()) as stream:
            assert [number_of(stream.read()) for _ in numbers] == list(numbers)
            with pytest.raises(CameraError, match="gives no frames"):
                stream.read()
        monkeypatch.setattr(web, "AHEAD_S", 1)
    with pytest.raises(EOFError):
        source.open()


def test_live_hls_gives_each_frame_once_at_its_pace_across_a_wait_and_a_reconnection(
    camera, clip, monkeypatch
):
    monkeypatch.setattr(streams, "SILENCE_S", 0.2)
    camera.files = {f"/{n}.ts": clip(range(5 * n, 5 * n + 5)) for n in range(5)}
    camera.files["/list.m3u8"] = playlist("0.ts", "1.ts")
    source, numbers = find_source(f"{camera.url}/list.m3u8"), []

    def add_segments(*names, first):
        threading.Timer(0.8, camera.files.update, [{"/list.m3u8": playlist(*names, first=first)}]).start()

    add_segments("1.ts", "2.ts", first=1)
    with closing(source.open()) as stream:
        began = time.monotonic()
        numbers += [number_of(stream.read()) for _ in range(7)]
        assert time.monotonic() - began > 0.55
    add_segments("2.ts", "3.ts", "4.ts", first=2)
    with closing(source.open()) as stream:
        numbers += [number_of(stream.read()) for _ in range(5)]
    assert numbers == list(range(5, 17))


def test_a_stream_that_goes_on_with_nothing_but_damage_is_lost(camera, monkeypatch):
    monkeypatch.setattr(streams, "SILENCE_S", 1)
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


@pytest.fixture
def mediamtx(tmp_path, sign, eventually, make_certificate):
    """Gives a context in which a sign is served at its `url`, and at its `secure_url` with its `cert`."""
    if not (shutil.which("mediamtx") and shutil.which("ffmpeg")):
        pytest.skip("needs mediamtx and ffmpeg")
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        port, secure_port = one.getsockname()[1], other.getsockname()[1]
    cert, key = make_certificate("DNS:another")
    cv2.imwrite(str(tmp_path / "sign.png"), sign("EXIT 4"))
    (tmp_path / "mediamtx.yml").write_text(
        f"rtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp]\nrtmp: no\nhls: no\nwebrtc: no\nsrt: no\n"
        f"rtspEncryption: optional\nrtspsAddress: 127.0.0.1:{secure_port}\n"
        f"rtspServerCert: {cert}\nrtspServerKey: {key}\n"
        f"authInternalUsers:\n- user: admin\n  pass: {PASSWORD}\n"
        "  permissions: [action: read, action: publish]\n"
        "paths: {sign: }\n"
    )

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", secure_port)) == 0

    @contextmanager
    def serving():
        encode = "-re -loop 1 -r 10 -i sign.png -c:v libx264 -preset ultrafast -pix_fmt yuv420p -g 5"
        with process("mediamtx", cwd=tmp_path):
            eventually(listening)
            publish = f"ffmpeg -v quiet {encode} -tune zerolatency -f rtsp -rtsp_transport tcp {serving.url}"
            with process(*publish.split(), cwd=tmp_path):
                yield

    serving.url = f"rtsp://admin:{PASSWORD}@127.0.0.1:{port}/sign"
    serving.secure_url, serving.cert = f"rtsps://admin:{PASSWORD}@127.0.0.1:{secure_port}/sign", cert
    return serving


def test_an_rtsp_camera_survives_its_servers_restart(
    mediamtx, bright_text, eventually, quick_retries, caplog, capfd
):
    with ExitStack() as stack:
        with mediamtx():
            live = Live(mediamtx.url, bright_text(), wait=True)
            frames = stack.enter_context(running(live))
            eventually(lambda: frames)
        eventually(lambda: live.camera_fault)
        before = len(frames)
        with mediamtx():
            eventually(lambda: len(frames) > before + 1)
    assert [line.track for line in frames[-1].result.lines] == [1]
    assert PASSWORD not in repr((live.name, caplog.text, capfd.readouterr()))


def test_only_a_trusted_rtsps_camera_is_played(
    mediamtx, make_certificate, bright_text, eventually, quick_retries
):
    address, other = mediamtx.secure_url, make_certificate("DNS:another")[0]
    with mediamtx():
        live = Live(address, bright_text(), wait=True, setup=CameraSetup(cert=mediamtx.cert))
        with running(live) as frames:
            eventually(lambda: frames)
        for cert in (None, other):
            with pytest.raises(CameraError, match=r"no password was sent.*--camera-cert"):
                first_frame(address, cert=cert)
        # FFmpeg makes a connection of its own, which a server could answer with another certificate.
        options = tls_options(address, "the camera", mediamtx.cert) | {"ca_file": str(other)}
        with pytest.raises(av.FFmpegError):
            av.open(address, options=options)
