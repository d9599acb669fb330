"""Decodes video files and network streams, through PyAV."""

from __future__ import annotations

import logging
import math
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from ...errors import CameraError
from .camera import OPENING_S, SILENCE_S, stated_fps
from .mounting import transformed

log = logging.getLogger(__name__)

DECODER_THREADS = 2  # Each one past the first holds a frame back.
MOST_PIXELS = 8192 * 4352  # The largest frame of H.264, HEVC and AV1 at their highest levels: 8K.
MOST_STRETCH = 4  # A pixel's stated shape is not believed beyond this.
MISSING_END_S = 0.5  # A whole video may end this far short of its stated length.
LAST_PACKETS = 2  # Damage this near to the end is taken for a cut.
CLOCK_RESET_S = 1.0  # Time stamps that go back by more than this have begun again, as in joined files.
TRANSPORT_PACKET_BYTES = (188, 192, 204)
UNCOUNTED_FRAMES = 1 << 30  # FFmpeg states this many in an AVI that it writes to a pipe.


class Decoder:
    """One pass over the video track of an open container, which it closes, and then `parts`.

    A frame may take `patience_s` seconds to come, and the first one at least `OPENING_S`.
    """

    def __init__(
        self,
        container: InputContainer,
        name: str,
        patience_s: float = math.inf,
        parts: ExitStack | None = None,
    ) -> None:
        self._container, self._name, self._patience_s = container, name, patience_s
        self._parts = parts or ExitStack()
        self._parts.callback(container.close)
        self._reformatter = VideoReformatter()
        self._deadline = 0.0
        self.has_ended = False
        self.fingerprint: tuple[int | None, int] | None = None
        """The time stamp and the checksum of the track's first packet."""
        self._reached_s: float | None = None
        """Where the latest packet of any track ends."""
        self._packets_since_damage = math.inf
        try:
            self._track = self._choose_track()
            self._frames = self._decode()
            # The first frame is part of opening: a stream has to reach a key frame, and a decoder to start.
            self._first = self._next_within(max(OPENING_S, patience_s))
            if self._first is None:
                raise CameraError(f"{name} holds no frame that can be decoded")
        except BaseException:
            self.close()
            raise
        self.fps = stated_fps(self._track.guessed_rate)

    def next_frame(self) -> av.VideoFrame | None:
        """None at the end."""
        first, self._first = self._first, None
        return first or self._next_within(self._patience_s)

    def pixels(self, frame: av.VideoFrame) -> np.ndarray:
        """The frame in BGR at its own size, stretched, turned and mirrored as a player would show it."""
        # Pixels that are not square are stretched along their longer side, so that no detail is lost.
        aspect = float(self._track.sample_aspect_ratio or 1)
        aspect = aspect if 1 / MOST_STRETCH <= aspect <= MOST_STRETCH else 1.0
        width, height = round(frame.width * max(aspect, 1)), round(frame.height / min(aspect, 1))
        pixels = self._reformatter.reformat(frame, width, height, "bgr24", threads=1).to_ndarray()
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
            return np.ascontiguousarray(pixels)
        # The matrix takes (x, y) to (ax + cy, bx + dy).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            return transformed(pixels, transpose=True, flip_x=c < 0, flip_y=b < 0)
        return transformed(pixels, transpose=False, flip_x=a < 0, flip_y=d < 0)

    @property
    def has_length(self) -> bool:
        return bool(self._container.duration)

    def is_cut_off(self) -> bool:
        """To be asked at the end. Only some formats state a length; the others end in half a frame."""
        container, reached = self._container, self._reached_s
        size = container.size if container.format.name == "mpegts" else None
        if size and all(size % packet for packet in TRANSPORT_PACKET_BYTES):
            return True
        if self._packets_since_damage <= LAST_PACKETS:
            return True
        stated_s, track = (container.duration or 0) / av.time_base, self._track
        # FFmpeg shortens an AVI's duration by the share of its bytes that are missing, but not its count.
        if container.format.name == "avi" and track.time_base:
            stated_s = float(track.frames * track.time_base) if track.frames < UNCOUNTED_FRAMES else 0
        return reached is not None and reached < stated_s - MISSING_END_S

    def close(self) -> None:
        self._parts.close()

    def _choose_track(self) -> av.VideoStream:
        track = self._container.streams.best("video")
        if not isinstance(track, av.VideoStream):
            raise CameraError(f"{self._name} holds no video")
        if (codec := track.codec_context) is None:
            raise CameraError(f"{self._name} uses a video codec that cannot be decoded: convert it to H.264")
        if codec.width * codec.height > MOST_PIXELS:
            raise CameraError(f"{self._name} has frames of {codec.width}x{codec.height}, and the limit is 8K")
        codec.options = {"max_pixels": str(MOST_PIXELS)}
        codec.thread_type, codec.thread_count = "AUTO", DECODER_THREADS
        return track

    def _next_within(self, seconds: float) -> av.VideoFrame | None:
        self._deadline = time.monotonic() + seconds
        try:
            return next(self._frames, None)
        except av.FFmpegError as error:
            # PyAV's own message quotes the address, password and all.
            cause = "it does not answer" if isinstance(error, av.ExitError) else error.strerror
            raise CameraError(f"{self._name} gives no frames: {cause}") from None

    def _decode(self) -> Iterator[av.VideoFrame]:
        for packet in self._container.demux():
            # PyAV's time-out does not see a stream that goes on with sound alone, or with nothing but damage.
            if time.monotonic() > self._deadline:
                raise CameraError(f"{self._name} gives no frames")
            if packet.pts is not None and packet.time_base:
                end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                self._reached_s = max(end, self._reached_s or 0.0)
            if packet.stream.index != self._track.index:
                continue
            self.fingerprint = self.fingerprint or (packet.pts, zlib.crc32(bytes(packet)))
            try:
                frames = self._track.decode(packet)
                damaged = packet.is_corrupt or any(frame.is_corrupt for frame in frames)
            except av.FFmpegError:
                frames, damaged = [], True
            self._packets_since_damage = 0 if damaged else self._packets_since_damage + 1
            yield from frames
        self.has_ended = True


class Stream:
    """Frames as they happen."""

    position: float | None = None
    patience_s: float = SILENCE_S

    def __init__(self, decoder: Decoder, name: str) -> None:
        self._decoder, self._name, self.fps = decoder, name, decoder.fps

    def read(self) -> np.ndarray:
        frame = self._advance()
        try:
            return self._decoder.pixels(frame)
        except av.FFmpegError as error:
            raise CameraError(
                f"{self._name} has colours that cannot be converted: {error.strerror}"
            ) from None

    def skip(self) -> None:
        self._advance()

    def close(self) -> None:
        self._decoder.close()

    def _advance(self) -> av.VideoFrame:
        if (frame := self._decoder.next_frame()) is None:
            raise CameraError(f"{self._name} gives no frames")
        return frame


class Recording(Stream):
    """Frames that have a position and an end. With `reopen`, the end is followed by the start."""

    def __init__(self, decoder: Decoder, name: str, reopen: Callable[[], Decoder] | None = None) -> None:
        super().__init__(decoder, name)
        self._reopen = reopen
        self._origin: float | None = None
        """The time stamp that stands for position 0."""

    def _advance(self) -> av.VideoFrame:
        following = 0.0 if self.position is None else self.position + 1 / self.fps
        if (frame := self._decoder.next_frame()) is None:
            self._start_again(following)
            frame = super()._advance()
        stamped = following
        if (stamp := frame.time) is not None:
            if self._origin is None or stamp - self._origin < following - CLOCK_RESET_S:
                self._origin = stamp - following
            stamped = stamp - self._origin
        self.position = stamped if self.position is not None and stamped > self.position else following
        return frame

    def _start_again(self, played: float) -> None:
        if self._reopen is None:
            if self._decoder.is_cut_off():
                log.warning("%s stops short after %.1f s: it may be cut off", self._name, played)
            raise EOFError
        self._decoder.close()
        self._decoder, self._origin = self._reopen(), None  # Not every format can seek.


def file_address(path: Path) -> str:
    """The name by which FFmpeg cannot take a file for a URL."""
    return f"file:{path.absolute()}"


def open_file(path: Path, *, loop: bool) -> Recording:
    reopen = partial(decode_file, path)
    return Recording(reopen(), str(path), reopen if loop else None)


def decode_file(path: Path) -> Decoder:
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises where it may not look)
        raise CameraError(f"{path}: no such file. Name picamera, a camera's number, a video file or a URL")
    if path.is_dir():
        raise CameraError(f"{path} is a folder: for pictures, use `edge-reader detect`")
    if not os.access(path, os.R_OK):
        raise CameraError(f"{path}: no permission to read it")
    try:
        container = av.open(file_address(path), metadata_errors="replace")
    except av.FFmpegError:
        raise CameraError(f"{path} is not a video, or is damaged") from None
    return Decoder(container, str(path))
