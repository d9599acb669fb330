"""Admits uploads, so that no number of them takes more than a few threads and a bounded amount of memory."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from ..images.memory import available_bytes
from ..workers import usable_cores

MOST_WAITING = 16
LONGEST_WAIT_S = 10.0
SILENCE_S = 20.0
BODIES_IN_MEMORY = 2
"""All uploads together may hold this many bodies of the largest size."""
DECODING_BYTES = 200_000_000, 700_000_000
"""The memory that the smallest file may take to decode, and that the largest may."""
UNPACKING = 300
"""Between those, the memory for each byte of the file."""

T = TypeVar("T")


def decoding_limit(file: bytes) -> int:
    least, most = DECODING_BYTES
    return min(max(UNPACKING * len(file), least), most)


def room_for_uploads() -> int:
    """How many may be worked on at once: one for each core, as far as memory could hold the largest."""
    return max(1, min(usable_cores(), (available_bytes() or 0) // DECODING_BYTES[1]))


def _busy() -> HTTPException:
    return HTTPException(503, "too many pictures are waiting; try again in a moment", {"Retry-After": "1"})


class Uploads:
    """Used from the event loop alone, so it needs no lock."""

    def __init__(self, most_bytes: int, at_once: int) -> None:
        self.most_bytes = most_bytes
        self.waiting = 0
        self._held_bytes = 0
        self._turn = asyncio.Semaphore(at_once)
        self._worker = ThreadPoolExecutor(at_once, "uploads")

    async def process(self, request: Request, work: Callable[[bytes], T]) -> T:
        """Give the request's body to `work` on a worker thread, or raise an HTTPException."""
        self._admit(int(request.headers.get("content-length", 0)))
        body = bytearray()
        try:
            await self._read(request, body)
            self._admit(len(body))
            return await self._in_turn(lambda: work(bytes(body)))
        finally:
            self._held_bytes -= len(body)
            body.clear()  # A refusal's traceback would keep it alive.

    def close(self) -> None:
        self._worker.shutdown()

    def _admit(self, size: int) -> None:
        if size > self.most_bytes:
            raise HTTPException(413, f"the body is larger than the limit of {self.most_bytes / 1e6:g} MB")
        if self.waiting >= MOST_WAITING or self._held_bytes > BODIES_IN_MEMORY * self.most_bytes:
            raise _busy()

    async def _read(self, request: Request, body: bytearray) -> None:
        """A sender takes no place in the queue until it has finished, so a slow one keeps nobody out."""
        try:
            async with asyncio.timeout(SILENCE_S) as patience:
                async for chunk in request.stream():
                    body += chunk
                    self._held_bytes += len(chunk)
                    self._admit(len(body))
                    patience.reschedule(asyncio.get_running_loop().time() + SILENCE_S)
        except (TimeoutError, ClientDisconnect):
            raise HTTPException(408, "the body stopped coming before its end") from None

    async def _in_turn(self, job: Callable[[], T]) -> T:
        self.waiting += 1
        try:
            try:
                async with asyncio.timeout(LONGEST_WAIT_S):
                    await self._turn.acquire()
            except TimeoutError:
                raise _busy() from None
            try:
                return await asyncio.wrap_future(self._worker.submit(job))
            finally:
                self._turn.release()
        finally:
            self.waiting -= 1
