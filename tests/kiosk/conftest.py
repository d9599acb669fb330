import http.client
import json
import queue
import socket
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from types import SimpleNamespace

import cv2
import pytest

from edge_reader import Detector, Line, Result, Script, demo
from edge_reader.images import load_picture
from edge_reader.live import Counters, LiveFrame
from edge_reader.sightings import Sighting
from edge_reader.workers import ALONE

PATIENCE_S = 60
LINES = tuple(
    Line(((100.0, top), (500.0, top), (500.0, top + 60), (100.0, top + 60)), script, 0.9, text=text)
    for top, script, text in [
        (50.0, Script.HANGUL, "나가는 곳"),
        (150.0, Script.LATIN, "<img src=x onerror=alert(1)>"),
        (250.0, Script.HAN, "出口"),
    ]
)


class FakeDetector:
    """Finds LINES in any picture, and stands still while `may_finish` is clear."""

    scripts = (Script.LATIN, Script.HANGUL, Script.HAN, Script.DIGIT)
    reader = budget_ms = None
    finder = SimpleNamespace(workers=ALONE)
    loading = Detector.loading

    def __init__(self):
        self.may_finish = threading.Event()
        self.may_finish.set()

    def detect(self, source, **_):
        picture = load_picture(source)
        assert self.may_finish.wait(PATIENCE_S)
        return Result(LINES, picture.width, picture.height, {"blobs": 2.0, "total": 5.0})


class FakeLive:
    """A frame loop that gives a frame when the test says so."""

    name = "platform 2"
    camera_fault = reading_fault = None
    counters = Counters(frames=7, drops=3, camera_restarts=2)

    def __init__(self):
        self.pixels = cv2.imread(str(demo.PICTURE))
        self.shown = 0

    def open(self, source, detector, on_sighting, on_event=None, **options):
        self.on_sighting, self.on_event, self._frames = on_sighting, on_event, queue.SimpleQueue()
        return self

    def show(self):
        lines = tuple(replace(line, track=track) for track, line in enumerate(LINES))
        result = Result(lines, *self.pixels.shape[1::-1], {"total": 5.0})
        self._frames.put(LiveFrame(self.pixels, result, self.shown, time.time(), 5.0, False))
        self.shown += 1

    def crash(self, error):
        self._frames.put(error)

    def __iter__(self):
        for frame in iter(self._frames.get, None):
            if isinstance(frame, Exception):
                raise frame
            yield frame

    def stop(self, *_):
        self._frames.put(None)

    close = __exit__ = stop

    def __enter__(self):
        return self


class Client:
    def __init__(self, port, host="127.0.0.1", tls=None):
        self.port, self.host, self.tls = port, host, tls
        self.url = f"http://127.0.0.1:{port}/"

    def connect(self):
        if self.tls:
            return http.client.HTTPSConnection(self.host, self.port, timeout=PATIENCE_S, context=self.tls)
        return http.client.HTTPConnection(self.host, self.port, timeout=PATIENCE_S)

    def ask(self, path, body=None, **headers):
        with closing(self.connect()) as link:
            headers = {name.replace("_", "-"): value for name, value in headers.items()}
            link.request("GET" if body is None else "POST", path, body, headers)
            reply = link.getresponse()
            content = reply.read()
        parsed = json.loads(content) if reply.headers["Content-Type"] == "application/json" else None
        return SimpleNamespace(status=reply.status, headers=reply.headers, body=content, json=parsed)

    def metric(self, name):
        rows = dict(row.rsplit(" ", 1) for row in self.ask("/metrics").body.decode().splitlines())
        return float(rows[f"edge_reader_{name}"])

    @contextmanager
    def watch(self, query="", headers=()):
        """Gives a function that returns the data of the next event of a name."""

        def take(name):
            while (row := reply.readline()) != f"event: {name}\n".encode():
                assert row, "the stream ended"
            data = json.loads(reply.readline().removeprefix(b"data: "))
            return data | {"id": reply.readline().split()[1].decode()} if name == "event" else data

        with closing(self.connect()) as link:
            link.request("GET", f"/v1/live{query}", headers=dict(headers))
            with link.getresponse() as reply:
                assert reply.status == 200
                yield take


@pytest.fixture
def client_of():
    return Client


@pytest.fixture
def until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)
        return value

    return wait


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@pytest.fixture(scope="session")
def photo():
    return demo.PICTURE.read_bytes()


@pytest.fixture
def sighting():
    return lambda number=0: Sighting("platform 2", 1.8e9 + number, replace(LINES[0], track=number), None)


@pytest.fixture
def detector():
    return FakeDetector()


@pytest.fixture
def live(monkeypatch):
    pytest.importorskip("starlette")
    fake = FakeLive()
    monkeypatch.setattr("edge_reader.kiosk.service.Live", fake.open)
    return fake


@pytest.fixture
def serve(detector, caplog):
    """Starts a real server on loopback. Settings are named as in `server__token`."""
    pytest.importorskip("starlette")
    from edge_reader.kiosk.server import open_server
    from edge_reader.kiosk.settings_file import load_settings

    def start(detector=detector, **settings):
        flags = {"server.port": 0} | {key.replace("__", "."): value for key, value in settings.items()}
        parts = running.enter_context(ExitStack())
        server = parts.enter_context(open_server(load_settings(None, flags), detector))
        thread = threading.Thread(target=server.run, daemon=True)
        thread.start()
        parts.callback(thread.join, PATIENCE_S)
        parts.callback(server.stop)
        client = Client(server.port)
        client.server, client.stop = server, parts.close
        return client

    with ExitStack() as running:
        yield start
        detector.may_finish.set()
    assert not [record for record in caplog.get_records("call") + caplog.records if record.exc_info]


@pytest.fixture
def certificate(make_certificate):
    return make_certificate()
