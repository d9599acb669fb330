"""The link to an MQTT broker: it reconnects by itself, and tells the broker whether this device is there."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTv5, MQTTv311
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from ..errors import SettingsError
from .settings import MqttSettings

log = logging.getLogger(__name__)

PROTOCOLS = {"5": MQTTv5, "3.1.1": MQTTv311}
KEEPALIVE_S = 30
LONGEST_RECONNECT_S = 15
FAREWELL_S = 2.0
MOST_IN_FLIGHT = 20
STATUS_TOPICS = 2  # These are availability and health, whose messages may be in flight as well.
PASSING_REASONS = ("Server unavailable", "Server busy", "Connection rate exceeded")
OLD_PROTOCOL_CURE = 'upgrade it to MQTT 5, or set mqtt.protocol = "3.1.1"'


class Broker:
    """Connects on a thread of its own, which calls `on_news` after each connection and each answer."""

    def __init__(
        self, settings: MqttSettings, topic: str, client_id: str, on_news: Callable[[], None]
    ) -> None:
        assert settings.host is not None
        port = settings.port or (8883 if settings.tls else 1883)
        self.name = f"MQTT broker {settings.host}, port {port}"
        self.connected = False
        self.connections = 0
        self.refusal: str | None = None
        """Why the broker will not have this client. One that is merely away refuses nothing."""
        self.window = MOST_IN_FLIGHT
        """How many messages may await an answer at once."""
        self.answers: deque[tuple[int, ReasonCode]] = deque()
        """The id of each message that was answered, and the verdict. Under MQTT 3.1.1 that is always yes."""
        self._topic, self._on_news = topic, on_news
        self._complaint: str | None = None
        self._closing = False
        self._client = self._make_client(settings, client_id)
        self._client.connect_async(settings.host, port, KEEPALIVE_S)
        self._client.loop_start()

    def publish(self, subtopic: str, payload: str, *, retain: bool = False) -> int:
        """Returns the message's id. The client repeats it, across connections, until it is answered."""
        return self._client.publish(f"{self._topic}/{subtopic}", payload, qos=1, retain=retain).mid

    def close(self) -> None:
        self._closing = True
        # A broker sends the will only for a client that vanishes. paho raises if the link has just gone.
        with suppress(RuntimeError):
            farewell = self._client.publish(f"{self._topic}/availability", "offline", qos=1, retain=True)
            farewell.wait_for_publish(FAREWELL_S)
        self._client.disconnect()
        self._client.loop_stop()

    def _make_client(self, settings: MqttSettings, client_id: str) -> Client:
        client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=PROTOCOLS[settings.protocol])
        client.will_set(f"{self._topic}/availability", "offline", qos=1, retain=True)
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

    def _on_connect(
        self, _client: Client, _data: Any, _flags: Any, reason: ReasonCode, properties: Properties | None
    ) -> None:
        if reason.is_failure:
            self._note_refusal(reason)
            return
        if self._complaint:
            log.warning("%s: connected", self.name)
        # paho does not keep to the broker's limit, and a broker may drop a client that passes it.
        most = min(MOST_IN_FLIGHT, getattr(properties, "ReceiveMaximum", MOST_IN_FLIGHT))
        self.window = max(1, most - STATUS_TOPICS)
        self._complaint = self.refusal = None
        self.publish("availability", "online", retain=True)
        self.connections += 1
        self.connected = True
        self._on_news()

    def _on_disconnect(
        self, _client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any
    ) -> None:
        self.connected = False
        if reason == "Not authorized":  # Some brokers answer a forbidden topic by hanging up.
            self._note_refusal(reason)
        elif not (self._closing or self._complaint):
            self._complain("the connection was lost")

    def _on_publish(
        self, _client: Client, _data: Any, message_id: int, reason: ReasonCode, _more: Any
    ) -> None:
        self.answers.append((message_id, reason))
        self._on_news()

    def _note_refusal(self, reason: ReasonCode) -> None:
        complaint = f"it refuses this client ({reason})"
        if reason == "Unsupported protocol version":
            complaint += f": {OLD_PROTOCOL_CURE}"
        self.refusal = None if str(reason) in PASSING_REASONS else f"{self.name}: {complaint}"
        self._complain(complaint)

    def _complain(self, complaint: str) -> None:
        if complaint != self._complaint:
            log.warning("%s: %s. Sightings are kept meanwhile.", self.name, complaint)
        self._complaint = complaint
