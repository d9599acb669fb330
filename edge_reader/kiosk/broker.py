"""The link to an MQTT broker: it reconnects by itself, and tells the broker whether this device is there."""

from __future__ import annotations

import logging
import math
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from paho.mqtt.client import MQTT_ERR_SUCCESS, Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from .settings import MqttSettings

log = logging.getLogger(__name__)

PROTOCOLS = {"5": MQTTv5, "3.1.1": MQTTv311}
KEEPALIVE_S = 30
FIRST_RECONNECT_S, LONGEST_RECONNECT_S = 1.0, 15.0
STEADY_S = 3.0
"""A refusal is over once a connection has lasted this long."""
FAREWELL_S = 2.0
MOST_IN_FLIGHT = 20
STATUS_TOPICS = 2  # These are availability and health, whose messages may be in flight as well.
HEADER_BYTES = 10  # This is the most that a message's packet holds besides its topic and payload.
PASSING_REASONS = (
    *("Server unavailable", "Server busy", "Server shutting down", "Connection rate exceeded"),
    *("Keep alive timeout", "Maximum connect time", "Session taken over"),
)
OLD_PROTOCOL_CURE = 'upgrade it to MQTT 5, or set mqtt.protocol = "3.1.1"'

# A verdict on a message is one of these, or the name of another of MQTT's reason codes.
ACCEPTED, LOST, TOO_LARGE, FORBIDDEN = (
    "Success",
    "the connection was lost",
    "Packet too large",
    "Not authorized",
)


@dataclass(slots=True)
class Delivery:
    """One offer of a message. It is never repeated unasked."""

    verdict: str | None = None
    """None until the broker has answered or the connection has ended. MQTT 3.1.1 answers only `ACCEPTED`."""


class Connection:
    """One connection, with a client of its own.

    A client that reconnected would repeat whatever is unanswered, even a message that makes the broker hang
    up, and nothing behind that would ever be sent.
    """

    def __init__(
        self, settings: MqttSettings, topic: str, client_id: str, on_news: Callable[[], None]
    ) -> None:
        self.opened_at: float | None = None
        self.ending: str | None = None
        """Why it is over: `LOST`, or the broker's reason."""
        self.window = 1
        """How many messages may await an answer at once."""
        self._topic, self._on_news = topic, on_news
        self._most_bytes = math.inf
        self._lock = threading.Lock()
        self._deliveries: dict[int, Delivery] = {}
        self._answers: list[tuple[int, str]] = []
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            protocol=PROTOCOLS[settings.protocol],
            reconnect_on_failure=False,
        )
        client.will_set(f"{topic}/availability", "offline", qos=1, retain=True)
        if settings.username:
            client.username_pw_set(settings.username, settings.password)
        if settings.tls:
            client.tls_set_context(ssl.create_default_context(cafile=settings.ca_cert))
        client.on_connect, client.on_disconnect = self._on_connect, self._on_disconnect
        client.on_publish = self._on_publish
        client.on_socket_register_write = lambda *_: None  # With this, only `run` writes to the socket.

    @property
    def is_steady(self) -> bool:
        return self.opened_at is not None and time.monotonic() - self.opened_at > STEADY_S

    def run(self, host: str, port: int, on_open: Callable[[], None]) -> None:
        """Returns when the connection has ended, and raises an `OSError` if it cannot be made."""
        self._on_open = on_open
        try:
            self._client.connect(host, port, KEEPALIVE_S)
            while self._client.loop() == MQTT_ERR_SUCCESS and not self.ending:
                self._hand_out_verdicts()
        finally:
            self.ending = self.ending or LOST
            self._hand_out_verdicts()

    def publish(self, subtopic: str, payload: str, *, retain: bool = False) -> Delivery:
        topic, verdict = f"{self._topic}/{subtopic}", None
        if len(f"{topic}{payload}".encode()) + HEADER_BYTES > self._most_bytes:
            verdict = TOO_LARGE
        with self._lock:
            delivery = Delivery(LOST if self.ending else verdict)
            if delivery.verdict is None:
                self._deliveries[self._client.publish(topic, payload, 1, retain).mid] = delivery
        if verdict:
            self._on_news()
        return delivery

    def close(self) -> None:
        self._client.disconnect()

    def _hand_out_verdicts(self) -> None:
        """Outside the client's callbacks, which run under a lock that `publish` needs too."""
        answers, self._answers = self._answers, []
        with self._lock:
            if self.ending:
                answers += [(message_id, self.ending) for message_id in self._deliveries]
            for message_id, verdict in answers:
                if delivery := self._deliveries.pop(message_id, None):
                    delivery.verdict = verdict
        if answers:
            self._on_news()

    def _on_connect(
        self, _client: Client, _data: Any, _flags: Any, reason: ReasonCode, limits: Properties | None
    ) -> None:
        if reason.is_failure:
            self.ending = str(reason)
            return
        # paho keeps to neither of the broker's limits, and a broker drops a client that passes one.
        self.window = max(
            1, min(MOST_IN_FLIGHT, getattr(limits, "ReceiveMaximum", MOST_IN_FLIGHT)) - STATUS_TOPICS
        )
        self._most_bytes = getattr(limits, "MaximumPacketSize", math.inf)
        self.opened_at = time.monotonic()
        self._on_open()

    def _on_disconnect(self, _client: Client, _data: Any, flags: Any, reason: ReasonCode, _more: Any) -> None:
        is_refusal = flags.is_disconnect_packet_from_server and reason.is_failure
        self.ending = self.ending or (str(reason) if is_refusal else LOST)

    def _on_publish(
        self, _client: Client, _data: Any, message_id: int, reason: ReasonCode, _more: Any
    ) -> None:
        self._answers.append((message_id, str(reason) if reason.is_failure else ACCEPTED))


class Broker:
    """Connects on a thread of its own, which calls `on_news` after each connection and each verdict."""

    def __init__(
        self, settings: MqttSettings, topic: str, client_id: str, on_news: Callable[[], None]
    ) -> None:
        assert settings.host is not None
        self._address = settings.host, settings.port or (8883 if settings.tls else 1883)
        self.name = "MQTT broker {}, port {}".format(*self._address)
        self.topic = topic
        self.link: Connection | None = None
        """The connection, while there is one."""
        self._connect = partial(Connection, settings, topic, client_id, on_news)
        self._on_news = on_news
        self._refusal: str | None = None
        self._complaint: str | None = None
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="mqtt link", daemon=True)
        self._thread.start()

    @property
    def refusal(self) -> str | None:
        """Why the broker will not have this client. One that is merely away refuses nothing."""
        link = self.link
        return None if link and link.is_steady else self._refusal

    def close(self) -> None:
        self._closed.set()
        if link := self.link:
            # A broker sends the will only for a client that vanishes.
            link.publish("availability", "offline", retain=True)
            link.close()
            self._thread.join(FAREWELL_S)

    def _run(self) -> None:
        pause = FIRST_RECONNECT_S
        while not self._closed.is_set():
            try:
                link = self._connect()
                link.run(*self._address, partial(self._welcome, link))
            except OSError:
                self._complain("it cannot be reached, or its certificate is not trusted")
            else:
                if link.is_steady:
                    self._refusal = self._complaint = None
                self._note_ending(link.ending or LOST)
                pause = FIRST_RECONNECT_S if link.opened_at else pause
            self.link = None
            self._closed.wait(pause)
            pause = min(2 * pause, LONGEST_RECONNECT_S)

    def _welcome(self, link: Connection) -> None:
        if self._closed.is_set():
            link.close()
            return
        if self._complaint and not self._refusal:
            log.warning("%s: connected", self.name)
            self._complaint = None
        self.link = link
        self._on_news()

    def _note_ending(self, reason: str) -> None:
        if reason == LOST or reason in PASSING_REASONS:
            self._complain(reason)
            return
        cure = f": {OLD_PROTOCOL_CURE}" if reason == "Unsupported protocol version" else ""
        self._complain(complaint := f"it refuses this client ({reason}){cure}")
        self._refusal = f"{self.name}: {complaint}"

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint and not self._closed.is_set():
            log.warning("%s: %s. Messages are kept meanwhile.", self.name, complaint)
        self._complaint = complaint
