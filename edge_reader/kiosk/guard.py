"""What every request passes through, on its way in and out."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..formats.records import error_record
from .access import Access

LINGER_S = 5.0
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def refusal(_: Request, error: Exception) -> JSONResponse:
    assert isinstance(error, HTTPException)
    return JSONResponse(error_record(error.detail), error.status_code, error.headers)


class Guard:
    """Turns away other sites, adds HEADERS, and sees that an early refusal reaches its client."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        unread = scope["method"] == "POST"

        async def noting_receive() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def lingering_send(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS | ({"Connection": "close"} if unread else {}))
            elif unread and not message.get("more_body"):
                # Closing on a client that is still sending resets the connection, and it would lose the
                # answer. So answer at once, and throw away what still comes for a moment.
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(LINGER_S):
                        while unread:
                            await noting_receive()
                message = {"type": "http.response.body"}
            await send(message)

        request, app = Request(scope), self._app
        try:
            self._access.check_site(request)
        except HTTPException as error:
            app = await refusal(request, error)
        await app(scope, noting_receive, lingering_send)
