"""Against a real Mosquitto, which each test starts on loopback."""

import getpass
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import threading
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer

import pytest

pytest.importorskip("paho.mqtt")

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from edge_reader import EdgeReaderError
from edge_reader.kiosk.mqtt import Publisher
from edge_reader.kiosk.outbox import Outbox, Queue
from edge_reader.kiosk.settings import MqttSettings
from edge_reader.sightings import Event, EventKind

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")
RELEASED_OUTBOX = Path(__file__).parents[1] / "released/format-1/outbox.db"


def full(*_):
    raise sqlite3.OperationalError("database or disk is full")


class Broker:
    """Has one lasting subscriber, so that nothing published is missed across a restart."""

    def __init__(self, folder, port, until):
        self.folder, self.port, self.until = folder, port, until
        self.heard = []
        self.process = self.subscriber = None

    def start(self, *more):
        rows = [f"user {getpass.getuser()}", "persistence true", f"persistence_location {self.folder}/"]
        rows += [
            "per_listener_settings true",
            f"listener {self.port} 127.0.0.1",
            "allow_anonymous true",
            *more,
        ]
        (self.folder / "mosquitto.conf").write_text("\n".join(rows) + "\n")
        words = [MOSQUITTO, "-c", self.folder / "mosquitto.conf"]
        self.process = subprocess.Popen(words, stderr=subprocess.DEVNULL)
        self.until(self.listening)
        subscribed = []
        self.subscriber = client = Client(CallbackAPIVersion.VERSION2, "fleet", clean_session=False)
        client.on_message = lambda _, __, message: self.heard.append(
            (message.topic, message.payload.decode())
        )
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.connect("127.0.0.1", self.port)
        client.subscribe("hall/#", qos=1)
        client.loop_start()
        self.until(lambda: subscribed)

    def allow(self, *topics):
        """Lets clients publish to these topics alone. Returns the row that has the broker read the list."""
        rows = ["topic read #", *(f"topic write hall/{topic}" for topic in topics)]
        (self.folder / "access").write_text("\n".join(rows) + "\n")
        if self.process:
            self.process.send_signal(signal.SIGHUP)
        return f"acl_file {self.folder}/access"

    def listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def stop(self):
        if self.process:
            self.subscriber.disconnect()
            self.subscriber.loop_stop()
            self.process.terminate()
            self.process.wait()

    def said(self, subtopic):
        return [payload for topic, payload in self.heard if topic == f"hall/{subtopic}"]

    def tracks(self):
        """In order of arrival, without repeats."""
        return list(
            {message["id"]: message["track"] for message in map(json.loads, self.said("sightings"))}.values()
        )


@pytest.fixture
def broker(tmp_path, free_port, until):
    if MOSQUITTO is None:
        pytest.skip("needs mosquitto")
    broker = Broker(tmp_path, free_port, until)
    yield broker
    broker.stop()


@pytest.fixture
def publish(broker, tmp_path, monkeypatch):
    for name in ("FIRST_RECONNECT_S", "LONGEST_RECONNECT_S", "STEADY_S"):
        monkeypatch.setattr(f"edge_reader.kiosk.broker.{name}", 0.2)
    for name in ("channel.RETRY_S", "channel.ASIDE_RETRY_S", "mqtt.TICK_S"):
        monkeypatch.setattr(f"edge_reader.kiosk.{name}", 0.1)
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))
    usual = {"host": "127.0.0.1", "port": broker.port, "topic": "hall"}
    return lambda **settings: closing(Publisher(MqttSettings(**usual | settings)))


def test_a_server_publishes_sightings_health_and_its_farewell(broker, serve, live, sighting, until, tmp_path):
    broker.start()
    where = {"mqtt__host": "127.0.0.1", "mqtt__port": broker.port, "mqtt__topic": "hall"}
    kiosk = serve(camera__source=0, mqtt__outbox=tmp_path / "outbox", **where)
    live.on_sighting(replace(sighting(4), previous_text="출구", row_texts=("10:30",), video_time=0.0))
    message = json.loads(until(lambda: broker.said("sightings"))[0])
    assert (message["source"], message["script"], message["text"]) == ("platform 2", "hangul", "나가는 곳")
    assert (message["previous_text"], message["row_texts"], message["video_time"]) == ("출구", ["10:30"], 0)
    assert "crop" not in message
    until(lambda: live.show() or any(json.loads(health)["healthy"] for health in broker.said("health")))
    kiosk.stop()
    until(lambda: broker.said("availability") == ["online", "offline"])


def test_what_was_seen_while_the_broker_was_away_comes_in_order(broker, publish, sighting, until):
    broker.start()
    with publish() as publisher:
        publisher.add(sighting(0))
        until(broker.tracks)
        broker.stop()
        for number in range(1, 70):
            publisher.add(sighting(number))
        until(lambda: not publisher.connected)
        assert publisher.error is None
        broker.start()
        until(lambda: len(broker.tracks()) == 70 and publisher.pending == 0)
    assert broker.tracks() == list(range(70))


def test_unsent_sightings_outlast_a_restart_and_sent_ones_do_not(broker, publish, sighting, until):
    with publish() as publisher:
        publisher.add(sighting(0))
    broker.start()
    for number in (1, 2):
        with publish() as publisher:
            publisher.add(sighting(number))
            until(lambda: publisher.pending == 0)
    until(lambda: broker.tracks() == [0, 1, 2])
    assert len(broker.said("sightings")) == 3


def test_the_broker_tells_of_a_device_that_vanishes(broker, publish, until):
    broker.start()
    with publish() as publisher:
        until(lambda: broker.said("availability"))
        publisher._broker.link._client.socket().shutdown(socket.SHUT_RDWR)
        until(lambda: broker.said("availability") == ["online", "offline", "online"])


def test_a_full_disk_is_reported_and_does_not_stop_publishing(broker, publish, sighting, until, monkeypatch):
    monkeypatch.setattr(Queue, "put", full)
    with publish() as publisher:
        publisher.add(sighting(0))
        assert "disk is full" in until(lambda: publisher.error)
        broker.start()
        until(lambda: broker.tracks() == [0])


def test_a_refused_topic_makes_the_kiosk_unhealthy_and_loses_nothing(
    broker, serve, live, sighting, until, tmp_path
):
    broker.start(broker.allow("availability", "health"))
    where = {"mqtt__host": "127.0.0.1", "mqtt__port": broker.port, "mqtt__topic": "hall"}
    kiosk = serve(camera__source=0, mqtt__outbox=tmp_path / "outbox", **where)
    for number in range(45):
        live.on_sighting(sighting(number))
    until(lambda: any("refuses hall/sightings (Not authorized)" in said for said in broker.said("health")))
    assert kiosk.ask("/healthz").status == 503
    assert (kiosk.metric("mqtt_pending"), broker.tracks()) == (45, [])
    broker.allow("#")
    until(lambda: live.show() or kiosk.ask("/healthz").status == 200)
    until(lambda: len(broker.tracks()) == 45 and kiosk.metric("mqtt_pending") == 0)
    assert broker.tracks() == list(range(45))


@pytest.mark.parametrize("disk_is_full", [False, True])
def test_a_device_that_may_publish_nothing_catches_up_once_it_may(
    broker, publish, sighting, until, monkeypatch, caplog, disk_is_full
):
    if disk_is_full:
        monkeypatch.setattr(Queue, "put", full)
    broker.start(broker.allow())
    with publish() as publisher:
        for number in range(5):
            publisher.add(sighting(number))
        until(lambda: "refuses hall/sightings" in caplog.text)
        broker.allow("#")
        until(lambda: broker.tracks() == list(range(5)) and broker.said("availability") == ["online"])
    assert (publisher.lost, caplog.text.count("refuses hall/sightings")) == (0, 1)


def test_refused_sightings_outlast_a_restart(broker, publish, sighting, until):
    broker.start(broker.allow("availability"))
    with publish() as publisher:
        publisher.add(sighting(0))
        until(lambda: publisher.error)
    broker.allow("#")
    with publish():
        until(lambda: broker.tracks() == [0])


@pytest.mark.parametrize(
    ("limit", "protocol", "cause"),
    [
        ("max_packet_size 900", "5", "Packet too large"),
        ("max_packet_size 900", "3.1.1", "it hangs up on them"),
        ("message_size_limit 900", "5", "it hangs up on them"),
    ],
)
def test_a_message_that_is_too_large_waits_aside_while_later_ones_go(
    broker, publish, sighting, until, limit, protocol, cause
):
    broker.start(limit)
    with publish(protocol=protocol) as publisher:
        for number in range(4):
            publisher.add(replace(sighting(number), previous_text="x" * 1000 * (number == 1)))
        until(lambda: sorted(broker.tracks()) == [0, 2, 3] and publisher.pending == 1)
        assert f"refuses hall/sightings in part ({cause})" in publisher.error
        publisher.report_health(["x" * 1000])
        assert json.loads(until(lambda: broker.said("health"))[-1])["healthy"] is False
        broker.stop()
        broker.start()
        until(lambda: publisher.error is None and not publisher.pending)
    until(lambda: sorted(broker.tracks()) == [0, 1, 2, 3])


class Doorman(BaseRequestHandler):
    """Stands before the real broker, and hangs up with a reason code on any message that holds `banned`."""

    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.broker_port)) as inner, suppress(OSError):
            while data := (side := select([inner, self.request], [], [])[0][0]).recv(65536):
                if side is self.request and b"banned" in data:
                    self.request.sendall(bytes([0xE0, 1, self.server.reason]))
                    while self.request.recv(65536):
                        pass
                    return
                (inner if side is self.request else self.request).sendall(data)


@pytest.mark.parametrize(
    ("reason", "cause", "heard"), [(0x97, "Quota exceeded", [0, 2]), (0x87, "Not authorized", [0])]
)
def test_a_broker_that_hangs_up_is_quoted(broker, publish, sighting, until, reason, cause, heard):
    broker.start()
    with ThreadingTCPServer(("127.0.0.1", 0), Doorman) as door:
        door.broker_port, door.reason = broker.port, reason
        threading.Thread(target=door.serve_forever, args=[0.02], daemon=True).start()
        with publish(port=door.server_address[1]) as publisher:
            publisher.add(sighting(0))
            until(lambda: publisher.pending == 0)
            publisher.add(replace(sighting(1), previous_text="banned"))
            publisher.add(sighting(2))
            until(lambda: "hall/sightings" in (publisher.error or "") and broker.tracks() == heard)
            assert cause in publisher.error
            until(lambda: publisher.pending == 3 - len(heard))
        door.shutdown()


def test_events_outlast_a_restart_and_a_refusal_of_them_holds_up_no_sighting(
    broker, publish, sighting, until
):
    broker.start(broker.allow("availability", "sightings"))
    with publish() as publisher:
        for number in range(3):
            publisher.add(Event("platform 2", 1.8e9, EventKind.ADDED, row=("10:30", str(number))))
            publisher.add(sighting(number))
        until(lambda: broker.tracks() == [0, 1, 2])
        assert "refuses hall/events (Not authorized)" in until(lambda: publisher.error)
    broker.allow("#")
    with publish():
        until(lambda: len(broker.said("events")) == 3)
    events = list(map(json.loads, broker.said("events")))
    assert [(event["kind"], event["row"][1]) for event in events] == [("added", str(n)) for n in range(3)]
    assert len({event["id"] for event in events}) == 3


def test_a_broker_that_knows_no_mqtt_5_is_named_with_the_cure(publish, until):
    with socket.create_server(("127.0.0.1", 0)) as old, publish(port=old.getsockname()[1]) as publisher:
        link = old.accept()[0]
        link.recv(1000)
        link.sendall(bytes([0x20, 2, 0, 1]))  # This is how MQTT 3.1.1 refuses a version.
        assert 'mqtt.protocol = "3.1.1"' in until(lambda: publisher.error)
        link.close()


@pytest.mark.parametrize(("allowed", "heard"), [("#", [0]), ("availability", [])])
def test_mqtt_3_1_1_works_when_asked_for_but_hides_a_refusal(
    broker, publish, sighting, until, allowed, heard
):
    broker.start(broker.allow(allowed))
    with publish(protocol="3.1.1") as publisher:
        publisher.add(sighting(0))
        until(lambda: publisher.pending == 0)
    until(lambda: "offline" in broker.said("availability"))
    assert (broker.tracks(), publisher.error) == (heard, None)


@pytest.mark.parametrize(("settings", "position"), [({}, None), ({"position": True}, [37.5, 127.0])])
def test_a_position_leaves_the_device_only_when_asked_for(
    broker, publish, sighting, until, settings, position
):
    broker.start()
    with publish(**settings) as publisher:
        publisher.add(replace(sighting(), position=(37.5, 127.0)))
        assert json.loads(until(lambda: broker.said("sightings"))[0]).get("position") == position


@pytest.mark.parametrize("position", [False, True])
def test_the_first_releases_outbox_is_found_and_sent_whole(broker, publish, until, tmp_path, position):
    (tmp_path / "state").mkdir()
    path = shutil.copy(RELEASED_OUTBOX, tmp_path / "state/outbox-585cee29e94d.sqlite")
    with closing(sqlite3.connect(path)) as outbox:
        waiting = [json.loads(text) for (text,) in outbox.execute("SELECT payload FROM messages ORDER BY id")]
    if not position:
        del waiting[1]["position"]
    broker.start()
    with publish(position=position):
        until(lambda: len(broker.tracks()) == 2)
    assert list(map(json.loads, broker.said("sightings"))) == waiting


def test_tls_and_a_login(broker, publish, certificate, sighting, until, tmp_path, caplog):
    cert, key = certificate
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "logins", "kiosk", "right"], check=True)
    broker.start(
        f"listener {port} 127.0.0.1", f"certfile {cert}", f"keyfile {key}", f"password_file {tmp_path}/logins"
    )
    with publish(port=port, tls=True, username="kiosk", password="right") as publisher:
        publisher.add(sighting(0))
        until(lambda: "not trusted" in caplog.text)
    with publish(port=port, tls=True, ca_cert=cert, username="kiosk", password="wrong") as publisher:
        assert "refuses this client" in until(lambda: publisher.error)
    assert broker.tracks() == []
    with publish(port=port, tls=True, ca_cert=cert, username="kiosk", password="right"):
        until(lambda: broker.tracks() == [0])


def test_an_outbox_is_never_shared_nor_made_of_another_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE sightings (id)")
    with pytest.raises(EdgeReaderError, match="not an outbox"):
        Outbox(tmp_path / "other.db")
    with closing(Outbox(tmp_path / "outbox")), pytest.raises(EdgeReaderError, match="another server"):
        Outbox(tmp_path / "outbox")
