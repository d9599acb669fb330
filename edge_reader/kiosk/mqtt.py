"""Publishes sightings and health to a broker, at least once each and in order."""

from __future__ import annotations

import hashlib
import json
import logging
import sqlite3
import threading
import time
import uuid
from collections import deque
from dataclasses import dataclass
from itertools import takewhile

from paho.mqtt.reasoncodes import ReasonCode

from ..errors import SettingsError
from ..formats.records import line_record, present
from ..sightings import Sighting
from .broker import FAREWELL_S, Broker
from .network import own_name
from .outbox import Outbox
from .settings import MqttSettings
from .systemd import state_folder

log = logging.getLogger(__name__)

MESSAGE_VERSION = 1
MOST_IN_MEMORY = 10_000
RETRY_S = 2.0


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _message(sighting: Sighting, *, with_position: bool) -> str:
    about = {"version": MESSAGE_VERSION, "id": uuid.uuid4().hex, "source": sighting.source}
    place = {"position": sighting.position} if with_position and sighting.position else {}
    context = present(
        previous_text=sighting.previous_text,
        row_texts=list(sighting.row_texts) or None,
        video_time=sighting.video_time,
    )
    return json.dumps(
        about | {"time": round(sighting.time, 3)} | line_record(sighting.line) | context | place
    )


def _without_position(payload: str) -> str:
    """A message may have been waiting in the outbox since a time when positions were published."""
    if '"position"' not in payload:
        return payload
    return json.dumps({key: value for key, value in json.loads(payload).items() if key != "position"})


@dataclass(slots=True)
class _Sent:
    payload: str
    row: int | None
    """Its place in the outbox, if it found one."""
    answer: ReasonCode | None = None

    @property
    def accepted(self) -> bool:
        return self.answer is not None and not self.answer.is_failure


class Publisher:
    """`add` returns at once. A thread moves messages to the outbox, and from there to the broker."""

    def __init__(self, settings: MqttSettings) -> None:
        self.topic = (settings.topic or f"edge-reader/{own_name()}").rstrip("/")
        self.lost = 0
        self._with_position = settings.position
        self._arrivals: deque[str] = deque()
        self._batch: dict[int, _Sent] = {}
        """What is on its way to the broker, in order, by message id."""
        self._accepted_row = 0
        """The broker has taken the outbox's rows up to this one."""
        self._disk_error: str | None = None
        self._refusal: str | None = None
        self._retry_at = 0.0
        self._status_refused = False
        self._health: tuple[int, str] | None = None
        """What was last said, and on which connection."""
        self._news = threading.Event()
        self._closing = False
        self._outbox = Outbox(settings.outbox or state_folder() / f"outbox-{_digest(self.topic)}.sqlite")
        # With a lasting id a reboot ends the old session, whose will would otherwise come after "online".
        client_id = f"edgereader{_digest(self._outbox.device, self.topic)}"
        try:
            self._broker = Broker(settings, self.topic, client_id, self._news.set)
        except SettingsError:
            self._outbox.close()
            raise
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)
        self._thread.start()

    @property
    def connected(self) -> bool:
        return self._broker.connected

    @property
    def error(self) -> str | None:
        """What needs a person: messages cannot be kept, or are refused. A broker that is away is no error."""
        return self._disk_error or self._broker.refusal or self._refusal

    @property
    def pending(self) -> int:
        return self._outbox.size + self._unstored

    @property
    def _unstored(self) -> int:
        return len(self._arrivals) + sum(sent.row is None for sent in self._batch.values())

    def add(self, sighting: Sighting) -> None:
        if len(self._arrivals) >= MOST_IN_MEMORY:
            self.lost += 1
        else:
            self._arrivals.append(_message(sighting, with_position=self._with_position))
        self._news.set()

    def report_health(self, problems: list[str]) -> None:
        health = json.dumps({"version": MESSAGE_VERSION, "healthy": not problems, "problems": problems})
        if self.connected and (news := (self._broker.connections, health)) != self._health:
            self._health = news
            self._broker.publish("health", health, retain=True)

    def close(self) -> None:
        deadline = time.monotonic() + FAREWELL_S
        while self.connected and self.pending and not self._refusal and time.monotonic() < deadline:
            time.sleep(0.02)
        self._closing = True
        self._news.set()
        self._thread.join()
        self._broker.close()
        self._outbox.close()
        if lost := self.lost + self._unstored:
            log.error("%d sightings were neither sent to the broker nor kept", lost)

    def _run(self) -> None:
        closing = False
        while not closing:
            self._news.wait(RETRY_S if self.error else None)
            self._news.clear()
            closing, failure = self._closing, None
            # Each step is tried even if one fails: with a full disk and a broker, messages still go out.
            for step in (self._settle, self._store) if closing else (self._settle, self._store, self._send):
                try:
                    step()
                except sqlite3.Error as error:
                    failure = f"mqtt.outbox {self._outbox.path}: {error}"
            if failure and not self._disk_error:
                log.error("%s. Detection goes on.", failure)
            self._disk_error = failure

    def _store(self) -> None:
        if payloads := list(self._arrivals.copy()):
            self._outbox.put(payloads)
            for _ in payloads:
                self._arrivals.popleft()

    def _settle(self) -> None:
        while self._broker.answers:
            message_id, answer = self._broker.answers.popleft()
            if message_id in self._batch:
                self._batch[message_id].answer = answer
            elif answer.is_failure and not self._status_refused:
                self._status_refused = True
                log.warning(
                    "%s refuses %s/availability or /health (%s)", self._broker.name, self.topic, answer
                )
        if self._batch and all(sent.answer is not None for sent in self._batch.values()):
            self._finish_batch()
        if not self._batch and self._outbox.size:
            self._outbox.remove(through=self._accepted_row)

    def _finish_batch(self) -> None:
        """Everything from the first refusal on is kept, so that it goes again in its order."""
        batch = list(self._batch.values())
        accepted = list(takewhile(lambda sent: sent.accepted, batch))
        kept = batch[len(accepted) :]
        self._accepted_row = max([self._accepted_row, *(sent.row or 0 for sent in accepted)])
        self._arrivals.extendleft(sent.payload for sent in reversed(kept) if sent.row is None)
        self._batch = {}
        if kept:
            refusal = f"{self._broker.name} refuses {self.topic}/sightings ({kept[0].answer})"
            if refusal != self._refusal:
                log.error("%s: check its access list. Sightings are kept meanwhile.", refusal)
            self._refusal, self._retry_at = refusal, time.monotonic() + RETRY_S
        elif self._refusal:
            log.warning("%s takes sightings again", self._broker.name)
            self._refusal = self._health = None
            if self._status_refused:
                self._status_refused = False
                self._broker.publish("availability", "online", retain=True)

    def _send(self) -> None:
        if self._batch or not self.connected or time.monotonic() < self._retry_at:
            return
        count = 1 if self._refusal else self._broker.window
        batch = [_Sent(text, row) for row, text in self._outbox.oldest(self._accepted_row, count).items()]
        if self._disk_error and not batch:
            batch = [_Sent(self._arrivals.popleft(), None) for _ in range(min(count, len(self._arrivals)))]
        self._batch = {self._publish(sent.payload): sent for sent in batch}

    def _publish(self, payload: str) -> int:
        return self._broker.publish(
            "sightings", payload if self._with_position else _without_position(payload)
        )
