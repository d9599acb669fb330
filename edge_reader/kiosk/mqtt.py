"""Publishes sightings, events and health to a broker, at least once each and in order."""

from __future__ import annotations

import hashlib
import json
import logging
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

from ..formats.events import event_record
from ..formats.records import line_record, present
from ..sightings import Event, Sighting
from .broker import ACCEPTED, FAREWELL_S, FORBIDDEN, Broker, Connection, Delivery
from .channel import Channel
from .network import own_name
from .outbox import Outbox
from .settings import MqttSettings
from .systemd import state_folder

log = logging.getLogger(__name__)

MESSAGE_VERSION = 1
TICK_S = 0.5
"""While something is refused, this is how often the retries are looked at."""


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _sighting_record(sighting: Sighting, *, with_position: bool) -> dict[str, Any]:
    context = present(
        previous_text=sighting.previous_text,
        row_texts=list(sighting.row_texts) or None,
        video_time=sighting.video_time,
        position=sighting.position if with_position else None,
    )
    return {"source": sighting.source, "time": round(sighting.time, 3)} | line_record(sighting.line) | context


def _without_position(payload: str) -> str:
    """A message may have been waiting in the outbox since a time when positions were published."""
    if '"position"' not in payload:
        return payload
    return json.dumps({key: value for key, value in json.loads(payload).items() if key != "position"})


class Status:
    """Keeps the two retained topics true: availability and health."""

    def __init__(self, broker: Broker) -> None:
        self.problems: list[str] | None = None
        self._broker = broker
        self._link: Connection | None = None
        self._said: dict[str, tuple[str, Delivery]] = {}
        """The latest payload of each topic on this connection, and what became of it."""
        self._failed: str | None = None
        self._has_warned = False

    def say(self, link: Connection) -> None:
        for subtopic, (payload, delivery) in self._said.items():
            if delivery.verdict == FORBIDDEN and not self._has_warned:
                self._has_warned = True
                log.warning(
                    "%s refuses %s/%s (%s)", self._broker.name, self._broker.topic, subtopic, FORBIDDEN
                )
            elif subtopic == "health" and delivery.verdict not in (None, ACCEPTED, FORBIDDEN):
                self._failed = payload
        if link is not self._link:
            self._link, self._said = link, {}
        for subtopic, payload in present(availability="online", health=self._health()).items():
            if subtopic not in self._said or self._said[subtopic][0] != payload:
                self._said[subtopic] = payload, link.publish(subtopic, payload, retain=True)

    def repeat_refused(self) -> None:
        self._said = {subtopic: said for subtopic, said in self._said.items() if said[1].verdict != FORBIDDEN}

    def _health(self) -> str | None:
        """The causes are left out if they have proved too long for the broker."""
        if (problems := self.problems) is None:
            return None
        health = {"version": MESSAGE_VERSION, "healthy": not problems, "problems": problems}
        if problems and json.dumps(health) == self._failed:
            health["problems"] = ["see /healthz"]
        return json.dumps(health)


class Publisher:
    """`add` returns at once. A thread moves messages to the outbox, and from there to the broker."""

    def __init__(self, settings: MqttSettings) -> None:
        self.topic = (settings.topic or f"edge-reader/{own_name()}").rstrip("/")
        self._with_position = settings.position
        self._disk_error: str | None = None
        self._news = threading.Event()
        self._closing = False
        self._outbox = Outbox(settings.outbox or state_folder() / f"outbox-{_digest(self.topic)}.sqlite")
        # With a lasting id a reboot ends the old session, whose will would otherwise come after "online".
        client_id = f"edgereader{_digest(self._outbox.device, self.topic)}"
        self._broker = Broker(settings, self.topic, client_id, self._news.set)
        self._status = Status(self._broker)
        # An access list may forbid one topic, which must not hold up the other.
        self._channels = self._events, self._sightings = tuple(
            Channel(
                queue,
                f"{self._broker.name} refuses {self.topic}/{queue.name}",
                str if settings.position else _without_position,
            )
            for queue in (self._outbox.events, self._outbox.sightings)
        )
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)
        self._thread.start()

    @property
    def connected(self) -> bool:
        return self._broker.link is not None

    @property
    def error(self) -> str | None:
        """What needs a person: messages cannot be kept, or are refused. A broker that is away is no error."""
        return self._disk_error or self._sightings.refusal or self._events.refusal or self._broker.refusal

    @property
    def pending(self) -> int:
        return sum(channel.pending for channel in self._channels)

    @property
    def lost(self) -> int:
        return sum(channel.lost for channel in self._channels)

    def add(self, seen: Sighting | Event) -> None:
        if isinstance(seen, Event):
            channel, record = self._events, event_record(seen)
        else:
            channel, record = self._sightings, _sighting_record(seen, with_position=self._with_position)
        channel.add(json.dumps(record | {"version": MESSAGE_VERSION, "id": uuid.uuid4().hex}))
        self._news.set()

    def report_health(self, problems: list[str]) -> None:
        if problems != self._status.problems:
            self._status.problems = problems
            self._news.set()

    def close(self) -> None:
        deadline = time.monotonic() + FAREWELL_S
        while self.connected and time.monotonic() < deadline:
            if not any(channel.pending and not channel.refusal for channel in self._channels):
                break
            time.sleep(0.02)
        self._closing = True
        self._news.set()
        self._thread.join()
        self._broker.close()
        self._outbox.close()
        if lost := self.lost + sum(channel.unstored for channel in self._channels):
            log.error("%d messages were neither sent to the broker nor kept", lost)

    def _run(self) -> None:
        closing = False
        while not closing:
            self._news.wait(TICK_S if self.error else None)
            self._news.clear()
            closing, failure = self._closing, None
            steps: list[Callable[[], None]] = [partial(self._settle, channel) for channel in self._channels]
            steps += [channel.store for channel in self._channels] + ([] if closing else [self._send])
            # Each step is tried even if one fails: with a full disk and a broker, messages still go out.
            for step in steps:
                try:
                    step()
                except sqlite3.Error as error:
                    failure = f"mqtt.outbox {self._outbox.path}: {error}"
            if failure and not self._disk_error:
                log.error("%s. Detection goes on.", failure)
            self._disk_error = failure

    def _settle(self, channel: Channel) -> None:
        was_refused = channel.refusal
        channel.settle()
        if was_refused and not channel.refusal:
            log.warning("%s takes messages again", self._broker.name)
            self._status.repeat_refused()

    def _send(self) -> None:
        """One batch is under way at a time, so that a broker that hangs up can only mean that one."""
        if (link := self._broker.link) is None:
            return
        self._status.say(link)
        for channel in self._channels:
            if not any(other.batch for other in self._channels):
                channel.send(link, from_memory=self._disk_error is not None)
