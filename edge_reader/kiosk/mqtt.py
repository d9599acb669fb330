"""Publishes sightings and availability to a broker, at least once each and in order."""

from __future__ import annotations

import hashlib
import json
import logging
import sqlite3
import threading
import time
import uuid
from collections import deque
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from ..errors import SettingsError
from ..formats.records import line_record
from ..sightings import Sighting
from .network import own_name
from .outbox import Outbox
from .settings import MqttSettings
from .systemd import state_folder

log = logging.getLogger(__name__)

MESSAGE_VERSION = 1
BATCH = 20
MOST_IN_MEMORY = 10_000
KEEPALIVE_S = 30
LONGEST_RECONNECT_S = 15
RETRY_S = 2.0
FAREWELL_S = 2.0


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _message(sighting: Sighting) -> str:
    about = {"version": MESSAGE_VERSION, "id": uuid.uuid4().hex, "source": sighting.source}
    place = {"position": sighting.position} if sighting.position else {}
    return json.dumps(about | {"time": round(sighting.time, 3)} | line_record(sighting.line) | place)


class Publisher:
    """`add` returns at once. A thread moves messages to the outbox, and from there to the broker."""

    def __init__(self, settings: MqttSettings) -> None:
        assert settings.host is not None
        self.topic = (settings.topic or f"edge-reader/{own_name()}").rstrip("/")
        self.connected = False
        self.lost = 0
        self.error: str | None = None
        """Why messages cannot be kept just now. A broker that is away is no error."""
        self._arrivals: deque[str] = deque()
        self._in_flight: set[int] = set()
        self._acknowledged: deque[int] = deque()
        self._handed_over = 0
        """The last row of the outbox given to the client, which repeats it until it is acknowledged."""
        self._news = threading.Event()
        self._closing = False
        self._complaint: str | None = None
        self._health: str | None = None
        port = settings.port or (8883 if settings.tls else 1883)
        self._broker = f"MQTT broker {settings.host}, port {port}"
        self._outbox = Outbox(settings.outbox or state_folder() / f"outbox-{_digest(self.topic)}.sqlite")
        try:
            self._client = self._make_client(settings)
        except SettingsError:
            self._outbox.close()
            raise
        self._client.connect_async(settings.host, port, KEEPALIVE_S)
        self._client.loop_start()
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)
        self._thread.start()

    @property
    def pending(self) -> int:
        return self._outbox.size + len(self._arrivals)

    def add(self, sighting: Sighting) -> None:
        if len(self._arrivals) >= MOST_IN_MEMORY:
            self.lost += 1
        else:
            self._arrivals.append(_message(sighting))
        self._news.set()

    def report_health(self, problems: list[str]) -> None:
        health = json.dumps({"version": MESSAGE_VERSION, "healthy": not problems, "problems": problems})
        if self.connected and health != self._health:
            self._health = health
            self._client.publish(f"{self.topic}/health", health, qos=1, retain=True)

    def close(self) -> None:
        deadline = time.monotonic() + FAREWELL_S
        while self.connected and self.pending and time.monotonic() < deadline:
            time.sleep(0.02)
        self._closing = True
        self._news.set()
        self._thread.join()
        # A broker sends the will only for a client that vanishes. paho raises if the link has just gone.
        with suppress(RuntimeError):
            farewell = self._client.publish(f"{self.topic}/availability", "offline", qos=1, retain=True)
            farewell.wait_for_publish(FAREWELL_S)
        self._client.disconnect()
        self._client.loop_stop()
        self._outbox.close()
        if lost := self.lost + len(self._arrivals):
            log.error("%d sightings were neither sent to the broker nor kept", lost)

    def _make_client(self, settings: MqttSettings) -> Client:
        # With a lasting id a reboot ends the old session, whose will would otherwise come after "online".
        client = Client(CallbackAPIVersion.VERSION2, f"edgereader{_digest(self._outbox.device, self.topic)}")
        client.will_set(f"{self.topic}/availability", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, LONGEST_RECONNECT_S)
        if settings.username:
            client.username_pw_set(settings.username, settings.password)
        if settings.tls:
            try:
                client.tls_set(None if settings.ca_cert is None else str(settings.ca_cert))
            except OSError as error:
                raise SettingsError(f"mqtt.ca_cert {settings.ca_cert}: {error.strerror}") from None
        client.on_connect = self._on_connect
        client.on_connect_fail = lambda *_: self._complain(
            "it cannot be reached, or its certificate is not trusted"
        )
        client.on_disconnect = self._on_disconnect
        client.on_publish = self._on_publish
        return client

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any) -> None:
        if reason.is_failure:
            self._complain(f"it refuses this client ({reason})")
            return
        if self._complaint:
            log.warning("%s: connected; %d sightings to send", self._broker, self.pending)
        client.publish(f"{self.topic}/availability", "online", qos=1, retain=True)
        self._complaint = self._health = None
        self.connected = True
        self._news.set()

    def _on_disconnect(self, *_: Any) -> None:
        self.connected = False
        if not (self._closing or self._complaint):
            self._complain("the connection was lost")

    def _on_publish(self, _client: Client, _data: Any, message_id: int, *_: Any) -> None:
        self._acknowledged.append(message_id)
        self._news.set()

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint:
            log.warning("%s: %s. Sightings are kept until it is back.", self._broker, complaint)
        self._complaint = complaint

    def _run(self) -> None:
        closing = False
        while not closing:
            self._news.wait(RETRY_S if self.error else None)
            self._news.clear()
            closing, failure = self._closing, None
            # Each step is tried even if one fails: with a full disk and a broker, messages still go out.
            for step in (self._store, self._settle) if closing else (self._store, self._settle, self._send):
                try:
                    step()
                except sqlite3.Error as error:
                    failure = f"mqtt.outbox {self._outbox.path}: {error}"
            if failure and not self.error:
                log.error("%s. Detection goes on.", failure)
            self.error = failure

    def _store(self) -> None:
        if payloads := list(self._arrivals.copy()):
            self._outbox.put(payloads)
            for _ in payloads:
                self._arrivals.popleft()

    def _settle(self) -> None:
        while self._acknowledged:
            self._in_flight.discard(self._acknowledged.popleft())
        if not self._in_flight and self._outbox.size:
            self._outbox.remove(through=self._handed_over)

    def _send(self) -> None:
        if self._in_flight or not self.connected:
            return
        stored = self._outbox.oldest(self._handed_over, BATCH)
        self._handed_over = max(stored, default=self._handed_over)
        payloads = list(stored.values())
        if self.error and not stored:
            payloads = [self._arrivals.popleft() for _ in range(min(BATCH, len(self._arrivals)))]
        self._in_flight = {
            self._client.publish(f"{self.topic}/sightings", text, qos=1).mid for text in payloads
        }
