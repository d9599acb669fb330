"""Runs the kiosk under uvicorn until it is told to stop."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from ..detector import Detector
from ..errors import CameraError
from . import systemd
from .access import Access
from .app import Site
from .check import check_settings
from .network import listen
from .service import Kiosk
from .settings import ServerSettings, Settings

TICK_S = 0.2
GRACE_S = 2.0
"""How long a request may go on once the server is stopping."""
PATIENCE_S = 10.0
"""A connection is closed when this long has passed, or at most twice this, without a request's headers."""


class _Connection(H11Protocol):
    """uvicorn's own time limit starts only after an answer, and a single byte lifts it."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look_later()

    def connection_lost(self, exc: Exception | None) -> None:
        self._look.cancel()
        super().connection_lost(exc)

    def _look_later(self) -> None:
        self._look = self.loop.call_later(PATIENCE_S, self._close_if_idle, self.cycle)

    def _close_if_idle(self, last_request: object) -> None:
        if self.cycle is last_request and (self.cycle is None or self.cycle.response_complete):
            self.transport.close()
        else:
            self._look_later()


class _Uvicorn(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """uvicorn would raise the signal again at its end, and kill us before the journal is closed."""
        return nullcontext()


def _uvicorn(app: ASGIApp, tls: ServerSettings | None) -> _Uvicorn:
    config = uvicorn.Config(
        app,
        ssl_certfile=tls.tls_cert if tls else None,
        ssl_keyfile=tls.tls_key if tls else None,
        interface="asgi3",
        http=_Connection,
        ws="none",
        lifespan="off",
        proxy_headers=False,
        server_header=False,
        log_config=None,
        log_level="error",
        access_log=False,  # It would hold tokens.
    )
    return _Uvicorn(config)


def _call_in_loop(loop: asyncio.AbstractEventLoop, function: Callable[[], None]) -> None:
    with suppress(RuntimeError):  # The last frame may come after the event loop has closed.
        loop.call_soon_threadsafe(function)


class Server:
    """Comes from `open_server`, already listening."""

    def __init__(self, kiosk: Kiosk, listener: socket.socket, screen: socket.socket | None) -> None:
        self.kiosk = kiosk
        self.port: int = listener.getsockname()[1]
        self.access = Access(kiosk.settings.server, self.port)
        self.site = Site(kiosk, self.access)
        app = self.site.app()
        self._servers = {_uvicorn(app, kiosk.settings.server): listener}
        if screen is not None:
            self._servers[_uvicorn(app, None)] = screen
        self._stopping = False

    def stop(self) -> None:
        """Safe in a signal handler and on any thread."""
        self._stopping = True

    def run(self) -> None:
        """Serve until `stop`. Raises `CameraError` if the frame loop dies, for a supervisor to see."""
        asyncio.run(self._serve())
        if failure := self._failure():
            raise CameraError(failure)

    def _failure(self) -> str | None:
        return self.kiosk.camera.failure if self.kiosk.camera else None

    async def _serve(self) -> None:
        loop, kiosk, stream = asyncio.get_running_loop(), self.kiosk, self.site.stream

        if stream:
            kiosk.start_camera(partial(_call_in_loop, loop, stream.wake))
        serving = [
            asyncio.create_task(server.serve([listener])) for server, listener in self._servers.items()
        ]
        watchdog = asyncio.create_task(systemd.feed_watchdog(lambda: not kiosk.camera or kiosk.camera.alive))
        systemd.notify("READY=1")
        if kiosk.journal:
            kiosk.journal.apply_retention()
        while not (self._stopping or self._failure() or any(task.done() for task in serving)):
            await asyncio.sleep(TICK_S)
            if kiosk.publisher:
                kiosk.publisher.report_health(kiosk.problems())
        systemd.notify("STOPPING=1")
        watchdog.cancel()
        if stream:
            stream.close()
        await self._wind_down(serving)

    async def _wind_down(self, serving: list[asyncio.Task[None]]) -> None:
        for server in self._servers:
            server.should_exit = True
        await asyncio.wait(serving, timeout=GRACE_S)
        # A stalled client's request then ends as a disconnection. Cancelling it would log an error.
        for server in self._servers:
            for connection in list(server.server_state.connections):
                connection.transport.abort()
        await asyncio.gather(*serving)


@contextmanager
def open_server(settings: Settings, detector: Detector | None = None) -> Iterator[Server]:
    """The port is taken first, so that a second server gives up before it touches the first one's camera."""
    where = settings.server
    check_settings(settings)
    with ExitStack() as parts:
        listener = parts.enter_context(listen(where.host, where.port))
        screen = parts.enter_context(listen("127.0.0.1", where.screen_port)) if where.screen_port else None
        server = Server(parts.enter_context(closing(Kiosk(settings, detector))), listener, screen)
        parts.callback(server.site.uploads.close)
        yield server
