"""Decodes a phone's HEIC, a grid of HEVC tiles, and converts and turns only the tiles that are needed.

FFmpeg decodes the tiles in little over half of libheif's time, and they stay in YCbCr. PyAV does not tell how
they fit together, so that is read here. Every other kind of HEIC, and any damaged one, is left to libheif.
"""

from __future__ import annotations

import io
import math
import struct
from functools import partial
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from ..errors import PictureError
from .files import CUT_OFF, UnusualFileError
from .sizes import halve
from .turning import Box, Turn

FULL_BOX = 4  # bytes of version and flags, with which some boxes begin
MOST_THREADS = 4  # as libheif takes


class TiledHeic:
    """`image` is the HEIC as Pillow opened it."""

    def __init__(self, image: Any) -> None:
        image.fp.seek(0)
        data = image.fp.read()
        try:
            items, self.turn = _read_grid(memoryview(data))
            self._size, tiling = self.turn.size(*image.size), image.info["tiling"]
            self._tile = self.turn.size(tiling["tile_width"], tiling["tile_height"])
            self._columns, rows = self.turn.size(tiling["num_columns"], tiling["num_rows"])
            covered = np.multiply(self._tile, (self._columns, rows)) >= self._size
            is_grid = len(items) == self._columns * rows and covered.all()
            if image.mode != "RGB" or not is_grid or math.gcd(*self._tile) % 8:
                raise UnusualFileError
            self._frames = _decode(data, items, self._tile)
        except EOFError as error:  # libheif would leave the missing tiles blank, and say nothing.
            raise PictureError(CUT_OFF) from error
        except (LookupError, ValueError, struct.error, av.FFmpegError) as error:
            raise UnusualFileError from error
        # The container has the last word on whether levels take the full range.
        self._range = "JPEG" if image.info.get("nclx_profile", {}).get("full_range_flag") else None

    def whole(self, factor: int) -> np.ndarray:
        """Upright BGR, with each side divided by 1, 2, 4 or 8."""
        width, height = (math.ceil(side / factor) for side in self._size)
        return self.part(factor, (0, 0, width, height))

    def part(self, factor: int, box: Box) -> np.ndarray:
        """The same for a box of the picture as it is stored, in pixels of that size."""
        left, top, right, bottom = box
        width, height = (side // factor for side in self._tile)
        upright = np.empty((*self.turn.size(bottom - top, right - left), 3), np.uint8)
        convert = partial(VideoReformatter().reformat, format="bgr24", src_color_range=self._range, threads=1)
        for y in range(top - top % height, bottom, height):
            for x in range(left - left % width, right, width):
                tile = convert(self._frames[y // height * self._columns + x // width]).to_ndarray()
                while len(tile) > height:
                    tile = halve(tile)
                tile = tile[max(top - y, 0) : bottom - y, max(left - x, 0) : right - x]
                self.turn.paste(tile, upright, max(x - left, 0), max(y - top, 0))
        return upright


def _decode(data: bytes, items: list[int], size: tuple[int, int]) -> list[av.VideoFrame]:
    """FFmpeg takes each tile for a stream of one frame. One decoder serves them all."""
    # The coded size may be rounded up, but a tile that claims far more than its header must not be believed.
    options = {"max_pixels": str(4 * size[0] * size[1]), "err_detect": "explode", "codec_whitelist": "hevc"}
    with av.open(io.BytesIO(data), "r", format="mov", options=options) as file:
        by_item = {stream.id: stream for stream in file.streams.video}
        streams = [by_item[item] for item in items]
        packets = {each.stream.id: each for each in file.demux(streams) if each.size and not each.is_corrupt}
        if packets.keys() != set(items):
            raise EOFError
        (settings,) = {stream.codec_context.extradata for stream in streams}
        decoder: Any = av.CodecContext.create("hevc", "r")
        decoder.extradata, decoder.options = settings, options
        decoder.thread_type, decoder.thread_count = "FRAME", min(cv2.getNumberOfCPUs(), MOST_THREADS)
        frames = [
            frame for packet in (*(packets[item] for item in items), None) for frame in decoder.decode(packet)
        ]
    if [(frame.width, frame.height) for frame in frames] != [size] * len(items):
        raise UnusualFileError
    return frames


def _read_grid(data: memoryview) -> tuple[list[int], Turn]:
    """The items that are the main picture's tiles, row by row, and how it is turned (ISO/IEC 23008-12)."""
    meta = dict(_boxes(dict(_boxes(data))[b"meta"][FULL_BOX:]))
    (main,) = struct.unpack(">4xH", meta[b"pitm"])
    references = (
        struct.unpack(f">{len(box) // 2}H", box)
        for kind, box in _boxes(meta[b"iref"][FULL_BOX:])
        if kind == b"dimg"
    )
    tiles = {item: tiles for item, _, *tiles in references}[main]
    corners = probe = np.arange(4).reshape(2, 2)
    for kind, box in _properties(dict(_boxes(meta[b"iprp"])), main):
        if kind == b"irot":
            probe = np.rot90(probe, box[0])
        elif kind == b"imir":
            probe = np.flip(probe, box[0] & 1)
        elif kind == b"clap":
            raise UnusualFileError
    turns = (Turn(swap, flip) for swap in (False, True) for flip in (None, 0, 1, -1))
    return tiles, next(turn for turn in turns if np.array_equal(turn.upright(corners), probe))


def _properties(boxes: dict[bytes, memoryview], wanted: int) -> list[tuple[bytes, memoryview]]:
    """An item's, in the order in which they apply. Only the short form, which phones write, is known."""
    properties, table = _boxes(boxes[b"ipco"]), boxes[b"ipma"]
    if any(table[:FULL_BOX]):
        raise UnusualFileError
    at = FULL_BOX + 4
    while int.from_bytes(table[at : at + 2]) != wanted:
        at += 3 + table[at + 2]
    return [properties[(number & 0x7F) - 1] for number in table[at + 3 :][: table[at + 2]] if number & 0x7F]


def _boxes(data: memoryview) -> list[tuple[bytes, memoryview]]:
    """The kind and the content of each, up to one that gives no plain size, as the coded tiles' box may."""
    boxes = []
    while 8 <= (size := int.from_bytes(data[:4])) <= len(data):
        boxes.append((bytes(data[4:8]), data[8:size]))
        data = data[size:]
    return boxes
