"""Live results as server-sent events. A viewer gets the newest frame alone, and every event of a board."""

from __future__ import annotations

import asyncio
import json
import time
from collections import defaultdict, deque
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..formats.events import event_record
from ..images import load_picture
from ..live import LiveFrame
from ..sightings import Event
from .camera import LiveView, State
from .previews import Extras, illustrated_record

MOST_VIEWERS = 32
KEPT_EVENTS = 1000
STATUS_PERIOD_S = 1.0
PICTURE_PERIOD_S = 1 / 15


def _message(name: str, data: dict[str, Any], number: int | None = None) -> bytes:
    last_row = "" if number is None else f"id: {number}\n"
    return f"event: {name}\ndata: {json.dumps(data)}\n{last_row}\n".encode()


class RecentEvents:
    """The latest events, for a viewer that is slow or has reconnected. One thread adds, and any may read."""

    def __init__(self) -> None:
        self.newest = time.time_ns() // 1000
        """The id of the latest. Ids count on from the time of the start, so that they outlast a restart."""
        self._messages: deque[tuple[int, bytes]] = deque(maxlen=KEPT_EVENTS)

    def add(self, event: Event) -> None:
        self._messages.append((self.newest + 1, _message("event", event_record(event), self.newest + 1)))
        self.newest += 1

    def between(self, after: int, through: int) -> bytes:
        return b"".join(message for number, message in self._messages.copy() if after < number <= through)


@dataclass
class _Rendering:
    """The newest result of one kind, which all its viewers share."""

    number: int = -1
    message: bytes = b""
    good_until: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Stream:
    """Used from the event loop alone."""

    def __init__(self, camera: LiveView, events: RecentEvents) -> None:
        self.viewers = 0
        self._camera, self._events = camera, events
        self._news = asyncio.Event()
        self._closed = False
        self._renderings: dict[Extras, _Rendering] = defaultdict(_Rendering)

    def wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def close(self) -> None:
        self._closed = True
        self.wake()

    async def messages(self, extras: Extras, last_event: int | None) -> AsyncGenerator[bytes, None]:
        """Events begin after the id `last_event`, or without one from now."""
        told = self._events.newest if last_event is None else last_event
        told = 0 if told > self._events.newest else told  # The clock was set back across a restart.
        self.viewers += 1
        try:
            sent, status_due = -1, 0.0
            while not self._closed:
                state, frame = self._camera.state, self._camera.latest
                if time.monotonic() >= status_due:
                    yield _message("status", {"camera": state, "problem": self._camera.problem})
                    status_due = time.monotonic() + STATUS_PERIOD_S
                elif (newest := self._events.newest) > told:
                    yield self._events.between(told, newest)
                    told = newest
                elif state is State.LIVE and frame is not None and frame.number > sent:
                    sent, message = await self._newest(extras, sent)
                    yield message
                else:
                    with suppress(TimeoutError):
                        async with asyncio.timeout(status_due - time.monotonic()):
                            await self._news.wait()
        finally:
            self.viewers -= 1

    async def _newest(self, extras: Extras, after: int) -> tuple[int, bytes]:
        shared = self._renderings[extras]
        async with shared.lock:
            if shared.number <= after:
                await asyncio.sleep(max(shared.good_until - time.monotonic(), 0))
            frame = self._camera.latest
            assert frame is not None
            if frame.number > shared.number and (
                shared.number <= after or time.monotonic() >= shared.good_until
            ):
                shared.good_until = time.monotonic() + (PICTURE_PERIOD_S if any(extras) else 0)
                shared.message = await asyncio.to_thread(self._render, frame, extras)
                shared.number = frame.number
            return shared.number, shared.message

    def _render(self, frame: LiveFrame, extras: Extras) -> bytes:
        record = illustrated_record(frame.result, load_picture(frame.pixels), self._camera.live.name, extras)
        return _message("result", record | {"frame": frame.number, "time": round(frame.time, 3)})
