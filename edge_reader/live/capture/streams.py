"""Opens a network stream, whose frames come as they happen, a segment at a time, or from a file."""

from __future__ import annotations

import math
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import av

from ...errors import CameraError
from .camera import OPENING_S, SILENCE_S, cannot_open
from .rtsp import check_login_method, tls_options
from .video import Decoder, Recording, Stream

SEGMENT_PATIENCE_S = 30  # HLS segments last up to 10 s, and one may come late.
CATCH_UP_S = 1.0
HLS_OPTIONS = {
    "live_start_index": "-1",  # FFmpeg would begin three segments back.
    "analyzeduration": "300000",  # In microseconds. A longer look would wait for further segments.
    "fpsprobesize": "2",
    "http_persistent": "0",  # These two work only with FFmpeg's own client.
    "http_multiple": "0",
}


class StreamOpener:
    """Opens one address, again after each loss."""

    def __init__(self, address: str, name: str, cert: Path | None) -> None:
        self._address, self._name, self._cert = address, name, cert
        self._segments: Segments | None = None
        self._played: Decoder | None = None
        """The last connection that passed for a live stream."""

    def __call__(self) -> Stream:
        return self._open_web() if self._address.startswith("http") else self._open_rtsp()

    def _open_rtsp(self) -> Stream:
        # Over UDP, a busy board loses packets and the picture smears.
        options = {"rtsp_flags": "prefer_tcp"} | tls_options(self._address, self._name, self._cert)
        try:
            container = self._open(self._address, SILENCE_S, options=options)
        except CameraError as error:
            if isinstance(error.__context__, av.HTTPUnauthorizedError):
                check_login_method(self._address, self._name, self._cert)
            raise
        return Stream(Decoder(container, self._name, SILENCE_S), self._name)

    def _open_web(self) -> Stream:
        from .web import WebClient

        with ExitStack() as parts:
            client = parts.enter_context(closing(WebClient(self._address, self._name, self._cert)))
            file = parts.enter_context(closing(client.open(client.url)))
            is_playlist = file.head.startswith(b"#EXTM3U")
            is_plain = not (is_playlist or file.is_multipart)
            # A camera that has been seen live and now hangs up at once has not become a file.
            is_file = is_plain and bool(file.size or (not self._played and file.is_stored()))
            patience_s = SEGMENT_PATIENCE_S if is_playlist else SILENCE_S
            container = self._open(
                file,
                patience_s,
                format="hls" if is_playlist else "mpjpeg" if file.is_multipart else None,
                container_options=HLS_OPTIONS if is_playlist else {},
                io_open=client.open_part,
            )
            decoder = Decoder(container, self._name, patience_s, parts.pop_all())
        if decoder.has_length or is_file:
            return Recording(decoder, self._name)
        if is_plain:
            self._end_at_replay(decoder)
        if not is_playlist:
            return Stream(decoder, self._name)
        self._segments = Segments(decoder, self._name, self._segments.shown if self._segments else -math.inf)
        return self._segments

    def _end_at_replay(self, decoder: Decoder) -> None:
        """A file that comes slowly passes for a live stream, until it ends and begins with the same frame."""
        before, self._played = self._played, decoder
        if before and before.has_ended and before.fingerprint == decoder.fingerprint:
            decoder.close()
            raise EOFError

    def _open(self, source: Any, patience_s: float, **options: Any) -> av.container.InputContainer:
        try:
            return av.open(source, "r", timeout=(OPENING_S, patience_s), metadata_errors="replace", **options)
        except av.FFmpegError as error:
            cause = "no answer" if isinstance(error, av.ExitError) else error.strerror
            raise cannot_open(self._name, cause) from None


class Segments(Stream):
    """Live HLS. Its frames come seconds' worth at a time, and are given at their own pace, each once."""

    patience_s = SEGMENT_PATIENCE_S

    def __init__(self, decoder: Decoder, name: str, shown: float) -> None:
        super().__init__(decoder, name)
        self.shown = shown
        """The time stamp of the latest frame that was given, on this connection or an earlier one."""
        self._due: float | None = None

    def _advance(self) -> av.VideoFrame:
        frame = super()._advance()
        # A new connection begins with the newest segment, which may have been played already.
        while self._due is None and frame.time is not None and 0 <= self.shown - frame.time < self.patience_s:
            frame = super()._advance()
        gap = (frame.time or 0.0) - self.shown
        self.shown = frame.time or 0.0
        now = time.monotonic()
        due = (self._due or -math.inf) + (gap if 0 < gap < SILENCE_S else 1 / self.fps)
        # Frames that are a little late catch up. After a stall the clock starts again, with more in hand.
        self._due = due if due > now - CATCH_UP_S else now
        time.sleep(max(self._due - now, 0))
        return frame
