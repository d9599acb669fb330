"""Live results as server-sent events. Nothing is queued: a viewer always gets the newest frame."""

from __future__ import annotations

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ..images import load_picture
from ..live import LiveFrame
from .camera import LiveView, State
from .previews import Extras, illustrated_record

MOST_VIEWERS = 32
STATUS_PERIOD_S = 1.0
PICTURE_PERIOD_S = 1 / 15


def _event(name: str, data: dict[str, Any]) -> bytes:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()


@dataclass
class _Rendering:
    """The newest event of one kind, which all its viewers share."""

    number: int = -1
    event: bytes = b""
    good_until: float = 0
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


class Stream:
    """Used from the event loop alone."""

    def __init__(self, camera: LiveView) -> None:
        self.viewers = 0
        self._camera = camera
        self._news = asyncio.Event()
        self._closed = False
        self._renderings: dict[Extras, _Rendering] = defaultdict(_Rendering)

    def wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()

    def close(self) -> None:
        self._closed = True
        self.wake()

    async def events(self, extras: Extras) -> AsyncGenerator[bytes, None]:
        self.viewers += 1
        try:
            sent, status_due = -1, 0.0
            while not self._closed:
                state, frame = self._camera.state, self._camera.latest
                if time.monotonic() >= status_due:
                    yield _event("status", {"camera": state, "problem": self._camera.problem})
                    status_due = time.monotonic() + STATUS_PERIOD_S
                elif state is State.LIVE and frame is not None and frame.number > sent:
                    sent, event = await self._newest(extras, sent)
                    yield event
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
                shared.event = await asyncio.to_thread(self._render, frame, extras)
                shared.number = frame.number
            return shared.number, shared.event

    def _render(self, frame: LiveFrame, extras: Extras) -> bytes:
        record = illustrated_record(frame.result, load_picture(frame.pixels), self._camera.live.name, extras)
        return _event("result", record | {"frame": frame.number, "time": round(frame.time, 3)})
