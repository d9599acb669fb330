"""Against a real Mosquitto, which each test starts on loopback."""

import getpass
import json
import os
import shutil
import socket
import sqlite3
import subprocess
from contextlib import closing

import pytest

pytest.importorskip("paho.mqtt")

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from edge_reader import EdgeReaderError
from edge_reader.kiosk.mqtt import Publisher
from edge_reader.kiosk.outbox import Outbox
from edge_reader.kiosk.settings import MqttSettings

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")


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
    monkeypatch.setattr("edge_reader.kiosk.mqtt.LONGEST_RECONNECT_S", 1)
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "state"))
    usual = {"host": "127.0.0.1", "port": broker.port, "topic": "hall"}
    return lambda **settings: closing(Publisher(MqttSettings(**usual | settings)))


def test_a_server_publishes_sightings_health_and_its_farewell(broker, serve, live, sighting, until, tmp_path):
    broker.start()
    where = {"mqtt__host": "127.0.0.1", "mqtt__port": broker.port, "mqtt__topic": "hall"}
    kiosk = serve(camera__source=0, mqtt__outbox=tmp_path / "outbox", **where)
    live.on_sighting(sighting(4))
    message = json.loads(until(lambda: broker.said("sightings"))[0])
    assert (message["source"], message["script"], message["text"]) == ("platform 2", "hangul", "나가는 곳")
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
        publisher._client.socket().shutdown(socket.SHUT_RDWR)
        until(lambda: broker.said("availability") == ["online", "offline", "online"])


def test_a_full_disk_is_reported_and_does_not_stop_publishing(broker, publish, sighting, until, monkeypatch):
    def full(*_):
        raise sqlite3.OperationalError("database or disk is full")

    monkeypatch.setattr(Outbox, "put", full)
    with publish() as publisher:
        publisher.add(sighting(0))
        assert "disk is full" in until(lambda: publisher.error)
        broker.start()
        until(lambda: broker.tracks() == [0])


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
    with publish(port=port, tls=True, ca_cert=cert, username="kiosk", password="wrong"):
        until(lambda: "refuses this client" in caplog.text)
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
