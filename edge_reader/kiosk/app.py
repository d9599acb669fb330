"""The routes."""

from __future__ import annotations

import io
import re
from functools import partial
from importlib.metadata import version
from pathlib import Path

import segno
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import (
    FileResponse,
    HTMLResponse,
    JSONResponse,
    RedirectResponse,
    Response,
    StreamingResponse,
)
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from .. import demo
from ..errors import EdgeReaderError, PictureError
from ..formats.records import error_record
from ..result import DOUBTFUL
from ..scripts import Script, colour_of, info_of
from .access import Access, Role
from .guard import Guard, refusal
from .previews import Extras
from .service import Kiosk
from .stream import MOST_VIEWERS, Stream
from .uploads import Uploads, room_for_uploads

PAGE = Path(__file__).with_name("page")
COOKIE_S = 400 * 86400
LONGEST_NAME = 255
SWITCHES = {"": True, "1": True, "true": True, "0": False, "false": False}


def _switch(request: Request, name: str, default: str = "0") -> bool:
    value = request.query_params.get(name, default).lower()
    if value not in SWITCHES:
        raise HTTPException(400, f"the parameter {name} must be 1 or 0")
    return SWITCHES[value]


def _extras(request: Request, *other_parameters: str) -> Extras:
    known = Extras._fields + other_parameters
    for name in request.query_params:
        if name not in known:
            raise HTTPException(400, f"unknown parameter {name!r}; the parameters are {', '.join(known)}")
    return Extras(*(_switch(request, name) for name in Extras._fields))


class Site:
    def __init__(self, kiosk: Kiosk, access: Access) -> None:
        self.kiosk, self.access = kiosk, access
        # A camera and a budget each count on having the other cores to themselves.
        at_once = 1 if kiosk.camera or kiosk.detector.budget_ms else room_for_uploads()
        self.uploads = uploads = Uploads(round(kiosk.settings.server.max_upload_mb * 1e6), at_once)
        self.stream = stream = Stream(kiosk.camera, kiosk.events) if kiosk.camera else None
        self._html, self._version = (PAGE / "index.html").read_bytes(), version("edge-reader")
        kiosk.metrics.watch("uploads_waiting", "Uploads that wait or are worked on", lambda: uploads.waiting)
        kiosk.metrics.watch("viewers", "Open live streams", lambda: stream.viewers if stream else 0)

    def app(self) -> ASGIApp:
        routes = [
            Route("/", self.page),
            Mount("/static", StaticFiles(directory=PAGE)),
            Route("/sample.jpg", lambda _: FileResponse(demo.SAMPLE)),
            Route("/healthz", self.health),
            Route("/metrics", self.metrics),
            Route("/v1/detect", self.detect, methods=["POST"]),
            Route("/v1/info", self.info),
            Route("/v1/live", self.live),
            Route("/v1/qr.svg", self.qr_code),
        ]
        # Credentials are not allowed, so another origin's page must send a token like any other program.
        sharing = Middleware(
            CORSMiddleware,
            allow_origins=self.access.origins,
            allow_methods=("GET", "POST"),
            allow_headers=("Authorization", "Last-Event-ID"),
            expose_headers=("Retry-After",),
        )
        app = Starlette(routes=routes, middleware=[sharing], exception_handlers={HTTPException: refusal})
        return Guard(app, self.access)

    async def page(self, request: Request) -> Response:
        """Swaps a link's token for a cookie, so that it stays out of the address bar."""
        token, role = request.query_params.get("token"), self.access.role_of(request)
        if token is not None:
            response = RedirectResponse("./", 303)
            # The owner's phone keeps its rights when it scans the public code.
            if self.access.role_of_token(token) > role:
                secure = self.access.is_https(request)
                response.set_cookie(self.access.cookie, token.strip(), COOKIE_S, secure=secure, httponly=True)
            return response
        if role is Role.STRANGER:
            return HTMLResponse(self._html, 401, {"WWW-Authenticate": "Bearer"})
        return HTMLResponse(self._html)

    async def info(self, request: Request) -> Response:
        owner = self.access.require(request, Role.GUEST) is Role.OWNER
        page, rows = (
            self.kiosk.settings.page,
            {name: info_of(name) for name in (*Script, *self.kiosk.detector.scripts)},
        )
        return JSONResponse(
            {
                "version": self._version,
                "title": page.title,
                "language": page.language,
                "colours": {script: colour_of(script)[::-1] for script in rows},
                "scripts": {name: {"names": row.names, "sample": row.sample} for name, row in rows.items()},
                "doubtful": DOUBTFUL,
                "reading": self.kiosk.detector.reader is not None,
                "max_upload_bytes": self.uploads.most_bytes,
                "owner": owner,
                "live": owner and self.stream is not None,
                "invites": owner and self.access.invites,
                "own_screen": self.access.is_own_screen(request),
                "uploads": page.uploads,
                "idle_s": page.idle_s,
            }
        )

    async def detect(self, request: Request) -> Response:
        name, status = request.query_params.get("name", "upload")[:LONGEST_NAME], 500
        try:
            response = await self._detect(request, name)
            status = response.status_code
            return response
        except HTTPException as error:
            status = error.status_code
            return JSONResponse(error_record(error.detail, name), status, error.headers)
        finally:
            self.kiosk.metrics.uploads.labels(status).inc()

    async def _detect(self, request: Request, name: str) -> Response:
        owner = self.access.require(request, Role.GUEST) is Role.OWNER
        # Whoever stands at a public screen is a guest, though the screen itself has the owner's rights.
        passer_by = self.kiosk.settings.page.uploads and self.access.is_screens_visitor(request)
        extras = _extras(request, "name", "keep")
        keep = _switch(request, "keep", "1") and owner and not passer_by
        if request.headers.get("content-type", "").lower().startswith("multipart/"):
            raise HTTPException(
                415, "send the picture's file as the body, not a form: curl --data-binary @FILE"
            )
        work = partial(self.kiosk.detect, name=name, extras=extras, keep=keep)
        try:
            return JSONResponse(await self.uploads.process(request, work))
        except EdgeReaderError as error:
            raise HTTPException(422 if isinstance(error, PictureError) else 500, str(error)) from None

    async def live(self, request: Request) -> Response:
        self.access.require(request, Role.OWNER)
        if self.stream is None:
            raise HTTPException(404, "there is no camera; start the server with --source")
        if self.stream.viewers >= MOST_VIEWERS:
            raise HTTPException(503, f"{MOST_VIEWERS} viewers are watching already", {"Retry-After": "5"})
        last_event = request.headers.get("last-event-id")
        if last_event is not None and not re.fullmatch(r"[0-9]{1,20}", last_event):
            raise HTTPException(400, "Last-Event-ID must be the id of an event, or 0 for all that are kept")
        messages = self.stream.messages(_extras(request), None if last_event is None else int(last_event))

        async def give_up_the_seat() -> None:
            await messages.aclose()  # Starlette would leave that to the garbage collector.

        body, headers = messages if request.method == "GET" else iter(()), {"X-Accel-Buffering": "no"}
        return StreamingResponse(body, 200, headers, "text/event-stream", BackgroundTask(give_up_the_seat))

    async def health(self, request: Request) -> Response:
        self.access.require(request, Role.OWNER)
        problems = self.kiosk.problems()
        return JSONResponse({"healthy": not problems, "problems": problems}, 503 if problems else 200)

    def metrics(self, request: Request) -> Response:
        self.access.require(request, Role.OWNER)
        return Response(self.kiosk.metrics.render(), media_type=CONTENT_TYPE_LATEST)

    def qr_code(self, request: Request) -> Response:
        self.access.require(request, Role.OWNER)
        if not self.access.invites:
            raise HTTPException(404, "no phone can reach this server; start it with --host 0.0.0.0")
        svg = io.BytesIO()
        segno.make_qr(self.access.link(Role.GUEST), error="m").save(
            svg, kind="svg", light="#fff", omitsize=True
        )
        return Response(svg.getvalue(), media_type="image/svg+xml")
