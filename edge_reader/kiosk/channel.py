"""The messages of one topic on their way from memory, through the outbox, to the broker."""

from __future__ import annotations

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

from .broker import ACCEPTED, FORBIDDEN, LOST, TOO_LARGE, Connection, Delivery
from .outbox import Queue

log = logging.getLogger(__name__)

MOST_IN_MEMORY = 10_000
RETRY_S = 2.0
MOST_TRIES = 3
"""A message that fails this often in a row is set aside, so that later ones can pass."""
ASIDE_RETRY_S = 30.0


@dataclass(frozen=True, slots=True)
class _Sent:
    row: int | None
    """Its place in the outbox, if it found one."""
    payload: str
    delivery: Delivery


class Channel:
    """`add` may be called from any thread, and the rest from one. Disk trouble is an `sqlite3.Error`.

    `refuses` begins the sentence that tells of a refusal, and `prepare` has the last word on each payload.
    """

    def __init__(self, queue: Queue, refuses: str, prepare: Callable[[str], str]) -> None:
        self.lost = 0
        self.batch: list[_Sent] = []
        """What is on its way to the broker, in order."""
        self._queue, self._refuses, self._prepare = queue, refuses, prepare
        self._arrivals: deque[str] = deque()
        self._passed = 0
        """Each of the outbox's rows up to this one has been accepted or set aside."""
        self._accepted: list[int] = []
        """These rows are still to be removed."""
        self._aside: dict[int, None] = {}
        """The rows that were set aside, in the order of their next tries."""
        self._failures = 0
        self._refusal: str | None = None
        self._retry_at = self._aside_retry_at = 0.0
        self._aside_refusal: str | None = None

    @property
    def refusal(self) -> str | None:
        return self._refusal or self._aside_refusal

    @property
    def pending(self) -> int:
        return self._queue.size + self.unstored

    @property
    def unstored(self) -> int:
        return len(self._arrivals) + sum(sent.row is None for sent in self.batch)

    def add(self, payload: str) -> None:
        if len(self._arrivals) >= MOST_IN_MEMORY:
            self.lost += 1
        else:
            self._arrivals.append(payload)

    def store(self) -> None:
        if payloads := list(self._arrivals.copy()):
            self._queue.put(payloads)
            for _ in payloads:
                self._arrivals.popleft()

    def send(self, link: Connection, *, from_memory: bool) -> None:
        """Offers the next batch. After a failure it is a single message, so that the blame is clear."""
        now = time.monotonic()
        if now < self._retry_at:
            return
        count = 1 if self._failures else link.window
        waiting: list[tuple[int | None, str]] = [*self._queue.oldest(self._passed, count)]
        if from_memory and not waiting:
            waiting = [(None, self._arrivals[index]) for index in range(min(count, len(self._arrivals)))]
        if self._aside and not waiting and now >= self._aside_retry_at:
            waiting = [*self._queue.oldest(next(iter(self._aside)) - 1, 1)]
        for row, payload in waiting:
            delivery = link.publish(self._queue.name, self._prepare(payload))
            self.batch.append(_Sent(row, payload, delivery))
            if row is None:
                self._arrivals.popleft()
            if delivery.verdict not in (None, ACCEPTED):
                break

    def settle(self) -> None:
        if self.batch and all(sent.delivery.verdict for sent in self.batch):
            self._finish_batch()
        if self._accepted:
            self._queue.remove(self._accepted)
            self._accepted = []

    def _finish_batch(self) -> None:
        """Everything from the first failure on is kept, so that it goes again in its order."""
        before, batch = self.refusal, self.batch
        accepted = list(takewhile(lambda sent: sent.delivery.verdict == ACCEPTED, batch))
        kept = batch[len(accepted) :]
        self._arrivals.extendleft(sent.payload for sent in reversed(kept) if sent.row is None)
        self.batch = []
        for sent in accepted:
            self._failures, self._refusal = 0, None
            if sent.row is not None:
                self._accepted.append(sent.row)
                self._aside.pop(sent.row, None)
                self._passed = max(self._passed, sent.row)
        if kept:
            self._note_failure(kept[0].row, kept[0].delivery.verdict or LOST)
        if not self._aside:
            self._aside_refusal = None
        if self.refusal and self.refusal != before:
            log.error("%s. They are kept meanwhile.", self.refusal)

    def _note_failure(self, row: int | None, verdict: str) -> None:
        self._failures += 1
        if verdict == FORBIDDEN:  # This is about the topic, so no later message would fare better.
            self._refusal = f"{self._refuses} ({verdict}): check its access list"
            self._failures = 1
        elif row is not None and (verdict == TOO_LARGE or row in self._aside or self._failures >= MOST_TRIES):
            self._set_aside(row, verdict)
            return
        elif verdict != LOST:
            self._refusal = f"{self._refuses} ({verdict})"
        self._retry_at = time.monotonic() + (0 if verdict == LOST else RETRY_S)

    def _set_aside(self, row: int, verdict: str) -> None:
        self._aside.pop(row, None)
        self._aside[row] = None
        self._passed = max(self._passed, row)
        self._failures, self._refusal = 0, None
        self._aside_retry_at = time.monotonic() + ASIDE_RETRY_S
        cause = "it hangs up on them" if verdict == LOST else verdict
        self._aside_refusal = f"{self._refuses} in part ({cause}): check its limits"
