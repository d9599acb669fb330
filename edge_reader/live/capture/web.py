"""Fetches what an http or https stream is made of, as files for FFmpeg to read.

FFmpeg's own client would not do. Whatever it is told, it checks no certificate on the segments of an HLS
stream, and sends them the password. It also knows no SHA-256 login.
"""

from __future__ import annotations

import hashlib
import io
import logging
import os
import ssl
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth
from requests.hooks import default_hooks

from ...errors import CameraError
from .camera import OPENING_S, SILENCE_S, cannot_open
from .certificates import authorities, distrust, read_certificate

HEAD_BYTES = 1024  # The first read gives these whole: FFmpeg looks at them and then steps back.
SKIP_BYTES = 1 << 20
AHEAD_S, AHEAD_BYTES = 1.0, 32 << 20  # No camera sends so much in that time.

# The libraries' own logs and errors quote the address, whose path may be a secret.
_is_asking = ContextVar("is_asking", default=False)
for _log in ("urllib3.connection", "urllib3.connectionpool"):
    logging.getLogger(_log).addFilter(lambda _: not _is_asking.get())


class FirstFailure:
    """Lets one `CameraError` pass. FFmpeg tries on after it, and PyAV would print each further one."""

    def __init__(self) -> None:
        self._has_passed = False

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> bool:
        if not isinstance(error, CameraError):
            return False
        is_further, self._has_passed = self._has_passed, True
        return is_further


class Session(requests.Session):
    def rebuild_auth(self, prepared_request: requests.PreparedRequest, response: requests.Response) -> None:
        """At a redirection elsewhere, requests drops the login but not the hook that gives a digest."""
        if self.should_strip_auth(response.url, prepared_request.url or ""):
            prepared_request.hooks = default_hooks()
        super().rebuild_auth(prepared_request, response)


class WebClient:
    """Checks the certificate of every connection, and gives the login only to the address's own server."""

    def __init__(self, address: str, name: str, cert: Path | None) -> None:
        parts = urlsplit(address)
        self.url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
        self._name, self._cert = name, cert
        self._login = [unquote_to_bytes(part or "") for part in (parts.username, parts.password)]
        self._first_failure = FirstFailure()
        self._auth: AuthBase | None = None
        self._session = session = Session()
        session.trust_env = False  # A connection through a proxy would not be held to the fingerprint.
        session.verify = False if cert else authorities()
        if cert:
            adapter, fingerprint = HTTPAdapter(), hashlib.sha256(read_certificate(cert)).hexdigest()
            adapter.init_poolmanager(1, 2, assert_fingerprint=fingerprint)
            session.mount("https://", adapter)

    def open(self, url: str, start: int = 0) -> WebFile:
        return WebFile(partial(self._get, url), self._name, start, self._first_failure)

    def open_part(self, url: str, _flags: int, options: Mapping[str, str]) -> WebFile | io.BytesIO:
        """FFmpeg calls this for each file that a playlist names."""
        with self._first_failure:
            if url.startswith("crypto"):
                raise CameraError(f"{self._name} has encrypted segments, which cannot be played")
            return self.open(url, int(options.get("offset", 0)))
        return io.BytesIO()

    def close(self) -> None:
        self._session.close()

    def _get(self, url: str, start: int) -> requests.Response:
        reply = self._ask(url, start)
        if reply.status_code == 401 and any(self._login) and not self._auth and self._is_own(reply.url):
            reply.close()
            user, password = self._login
            if "digest" in reply.headers.get("WWW-Authenticate", "").lower():
                self._auth = HTTPDigestAuth(user.decode(errors="replace"), password.decode(errors="replace"))
            else:
                self._auth = HTTPBasicAuth(user, password)
            reply = self._ask(reply.url, start)
        if not reply.ok:
            reply.close()
            raise cannot_open(self._name, f"HTTP status {reply.status_code}")
        return reply

    def _ask(self, url: str, start: int) -> requests.Response:
        asking = _is_asking.set(True)
        try:
            return self._session.get(
                url,
                headers={"Range": f"bytes={start}-", "Accept-Encoding": "identity"},
                auth=partial(self._log_in, self._auth) if self._auth else None,
                timeout=(SILENCE_S, OPENING_S),
                stream=True,
            )
        except requests.exceptions.SSLError as error:
            cause = _first_cause(error)
            if isinstance(cause, ssl.SSLCertVerificationError):
                raise distrust(url, self._name, None, cause.verify_message) from None
            if isinstance(cause, ssl.SSLError):
                raise cannot_open(self._name, f"TLS failed: {cause.reason}") from None
            raise distrust(url, self._name, self._cert, "its fingerprint differs") from None
        except (OSError, ValueError, urllib3.exceptions.HTTPError) as error:
            cause = _first_cause(error)
            raise cannot_open(self._name, getattr(cause, "strerror", None) or "no answer") from None
        finally:
            _is_asking.reset(asking)

    def _log_in(self, auth: AuthBase, request: requests.PreparedRequest) -> requests.PreparedRequest:
        return auth(request) if self._is_own(request.url or "") else request

    def _is_own(self, url: str) -> bool:
        """Whether this is the same server. It may have moved from http to https, but not back."""
        return not self._session.should_strip_auth(self.url, url)


def _first_cause(error: BaseException) -> BaseException:
    return _first_cause(error.__context__) if error.__context__ else error


class WebFile:
    """One address, read as a file. `get` asks the server for it from a byte on."""

    def __init__(
        self,
        get: Callable[[int], requests.Response],
        source_name: str,
        start: int,
        first_failure: FirstFailure,
    ) -> None:
        self._get, self._source_name, self._first_failure = get, source_name, first_failure
        self._position = self._reached = start
        self._is_held = False
        """Whether all of it is in memory."""
        self._connect()
        headers = self._reply.headers
        self.name = self._reply.url
        """Where any redirection led. FFmpeg finds a playlist's files from this."""
        self.is_multipart = headers.get("Content-Type", "").lower().startswith("multipart/")
        length = headers.get("Content-Range", "").rpartition("/")[2] or headers.get("Content-Length", "")
        self.size = int(length) if length.isdecimal() and not self.is_multipart else None
        with self._watching():
            self.head = self._reply.raw.read(HEAD_BYTES, decode_content=True)
        self._unread = io.BytesIO(self.head)
        # An MP4 may have its index at its end, which is worth reading up to even from a server without Range.
        self._seekable = self.size is not None and (
            self._reply.status_code == 206 or self.head[4:8] == b"ftyp"
        )

    def is_stored(self) -> bool:
        """Say whether a body of unstated length is a file: it ends at once, or comes too fast to be live.

        Ask before the first read. What is fetched here is kept for it.
        """
        body, end = bytearray(self.head), time.monotonic() + AHEAD_S
        while self.size is None and len(body) < AHEAD_BYTES and time.monotonic() < end:
            body += (data := self._receive(SKIP_BYTES))
            if not data:
                self.size, self._seekable, self._is_held = len(body), True, True
        self._unread = io.BytesIO(body)
        return self.size is not None or len(body) >= AHEAD_BYTES

    def read(self, count: int) -> bytes:
        with self._first_failure:
            return self._read(count)
        return b""

    def _read(self, count: int) -> bytes:
        if self._is_held:
            self._reached = self._unread.seek(self._position)
        elif self._position != self._reached:
            if self.size is not None and self._position >= self.size:
                return b""
            self._reply.close()
            self._connect()
        data = self._unread.read(count) or self._receive(count)
        self._position = self._reached = self._position + len(data)
        return data

    def seekable(self) -> bool:
        return self._seekable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """Asks for nothing yet, since FFmpeg also seeks only to learn the size."""
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position}.get(whence, self.size or 0)
        return self._position

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        self._reply.close()

    def _connect(self) -> None:
        self._reply, self._unread = self._get(self._position), io.BytesIO()
        self._reached = self._position if self._reply.status_code == 206 else 0
        while (gap := self._position - self._reached) and (passed := self._receive(min(gap, SKIP_BYTES))):
            self._reached += len(passed)

    def _receive(self, count: int) -> bytes:
        with self._watching():
            return self._reply.raw.read1(count, decode_content=True) or b""

    @contextmanager
    def _watching(self) -> Iterator[None]:
        try:
            yield
        except urllib3.exceptions.HTTPError:
            self.close()
            raise CameraError(f"{self._source_name} gives no frames: the connection was lost") from None
