"""Decodes a camera's JPEG small and upright in one pass, and after that any part of it at any size.

Most of a JPEG's time goes on its Huffman codes. libjpeg reads them all again for each size or part that it is
asked for, so this notes where each unit begins. A *unit* (MCU) is 8 to 32 pixels square, and holds a few 8x8
*blocks* of each plane. Every other kind of JPEG, and any damaged one, is left to Pillow.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import IO, Any

import numpy as np

from ._jpeg import BLOCK, CODE, CODE_BITS, MARK, MOST_PIXELS, PAIR, PAIR_BITS, PATCH, SLACK, paint, unstuff
from .files import UnusualFileError
from .turning import Box, Turn

BASELINE, HUFFMAN_TABLES, START_OF_SCAN, RESTART_INTERVAL = 0xC0, 0xC4, 0xDA, 0xDD
AC = 0x10  # is added to the number of a table of AC codes
SIDE = 8  # pixels of a block
END_OF_BLOCK = 64  # An advance that leaves the zigzag.
ZIGZAG = np.array(sorted(np.ndindex(SIDE, SIDE), key=lambda at: (sum(at), at[1 - sum(at) % 2])))


def segments(file: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each marker and its content, up to the first scan's header, for as long as they follow one another."""
    file.seek(2)
    while len(header := file.read(4)) == 4 and header[0] == 0xFF:
        yield header[1], file.read(max(int.from_bytes(header[2:]) - 2, 0))
        if header[1] == START_OF_SCAN:
            return


class IndexedJpeg:
    """`image` is the JPEG as Pillow opened it. `whole` must be called before `part`."""

    def __init__(self, image: Any, turn: Turn) -> None:
        try:
            tables, self._interval = _read_header(image)
            self._codes, self._pairs = _look_ups(tables)
            self._steps = np.array([image.quantization[table] for *_, table in image.layer], np.float32)
        except (LookupError, ValueError) as error:
            raise UnusualFileError from error
        self._stream, self._size, self.turn = unstuff(memoryview(image.fp.read())), image.size, turn
        self._across, self._down = image.layer[0][1:3]
        self._columns = math.ceil(image.width / SIDE / self._across)
        self._marks = np.zeros(self._columns * math.ceil(image.height / SIDE / self._down) + 1, MARK)
        self._waves: dict[int, np.ndarray] = {}

    def whole(self, factor: int) -> np.ndarray:
        """Upright BGR, with each side divided by 1, 2, 4 or 8."""
        width, height = (math.ceil(side / factor) for side in self._size)
        pixels, last_bit = self._decode(factor, (0, 0, width, height))
        if math.ceil(last_bit / 8) != len(self._stream) - SLACK:
            raise UnusualFileError
        return pixels

    def part(self, factor: int, box: Box) -> np.ndarray:
        """The same for a box of the picture as it is stored, in pixels of that size."""
        return self._decode(factor, box)[0]

    def _decode(self, factor: int, box: Box) -> tuple[np.ndarray, int]:
        left, top, right, bottom = box
        width, height = SIDE * self._across // factor, SIDE * self._down // factor
        columns = range(left // width, math.ceil(right / width))
        rows = range(top // height, math.ceil(bottom / height))
        upright = np.empty((*self.turn.size(len(rows) * height, len(columns) * width), 3), np.uint8)
        stored = self.turn.stored(upright)
        blocks, waves, planes, places = _plan_unit(self._across, self._down, factor)
        if factor not in self._waves:
            self._waves[factor] = waves * self._steps[planes][:, ZIGZAG @ (SIDE, 1), None]
        last_bit = paint(
            *(self._stream, self._codes, self._pairs, self._interval),
            *(blocks, self._waves[factor], places @ stored.strides[:2]),
            *(self._marks, np.array(rows) * self._columns + columns[0], stored[::height, ::width]),
        )
        inside = stored[top % height :, left % width :][: bottom - top, : right - left]
        return self.turn.upright(inside), last_bit


def _read_header(image: Any) -> tuple[tuple[bytes, ...], int]:
    """Each plane's DC and AC table, and the units between restarts. It leaves the file at the scan."""
    tables, others = {}, {}
    for marker, content in segments(image.fp):
        others[marker] = content
        while marker == HUFFMAN_TABLES and content:
            end = 1 + CODE_BITS + sum(content[1 : 1 + CODE_BITS])
            tables[content[0]], content = content[1:end], content[end:]
    scan, names = others[START_OF_SCAN], bytes(name for name, *_ in image.layer)
    luma, *chroma = (across * down for _, across, down, _ in image.layer)
    is_ycbcr = image.info.get("adobe_transform", 1) == 1 and names != b"RGB"
    is_one_scan = BASELINE in others and scan[0] == 3 and scan[1:7:2] == names
    if not (is_ycbcr and is_one_scan and chroma == [1, 1] and luma in (1, 2, MOST_PIXELS // SIDE**2)):
        raise UnusualFileError
    numbers = (number for both in scan[2:7:2] for number in (both >> 4, AC + (both & 15)))
    return tuple(tables[number] for number in numbers), int.from_bytes(others.get(RESTART_INTERVAL, b""))


@lru_cache(maxsize=1)  # Most cameras use the standard's tables.
def _look_ups(tables: tuple[bytes, ...]) -> tuple[np.ndarray, np.ndarray]:
    """What the stream's next CODE_BITS and PAIR_BITS say, by plane, DC or AC, and those bits."""
    codes = np.array([_codes(table) for table in tables]).view(CODE).reshape(3, 2, -1)
    first, bits = codes[..., :: 1 << CODE_BITS - PAIR_BITS], np.arange(1 << PAIR_BITS)
    length, advance, mask = first["length"], first["advance"], (1 << first["size"].astype(int)) - 1
    value = bits >> np.maximum(PAIR_BITS - length, 0) & mask
    value -= mask * (2 * value < mask)
    following = (bits << length) % len(bits)
    next_length, next_advance, next_value = (
        np.take_along_axis(of, following, 2) for of in (length, advance, value)
    )
    has_two = (length + next_length <= PAIR_BITS) & (next_length > 0) & (advance < END_OF_BLOCK)
    has_two[:, 0] = False  # The DC table serves one coefficient.
    length = np.where(length <= PAIR_BITS, length + has_two * next_length, 0)
    return codes, np.rec.fromarrays(
        [length, advance, has_two * next_advance, value, has_two * next_value], PAIR
    )


def _codes(table: bytes) -> np.ndarray:
    """A CODE, as one integer, for each value of the next CODE_BITS. Bits that are no code end the block."""
    lengths = np.repeat(np.arange(1, CODE_BITS + 1), list(table[:CODE_BITS]))
    runs, sizes = np.divmod(np.frombuffer(table[CODE_BITS:], np.uint8), 16)
    advances = np.where((sizes > 0) | (runs == 15), runs + 1, END_OF_BLOCK)
    codes = np.array([*zip(lengths + sizes, sizes, advances, strict=True), (0, 0, END_OF_BLOCK)], CODE)
    shares = 1 << CODE_BITS - lengths
    return np.repeat(codes.view(np.uint32), [*shares, (1 << CODE_BITS) - shares.sum()])


@cache
def _plan_unit(across: int, down: int, factor: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """How the blocks of a unit, of which `across` by `down` are luma, make its pixels at a reduced size.

    Returns the blocks; (patches, 64, PATCH) waves, which are what each coefficient adds to each patch that a
    block touches; the plane of each of those patches; and each pixel's row and column, in the patches' order.
    """
    side = SIDE // factor
    lumas = side * np.array(list(np.ndindex(down, across)))
    places = (lumas[:, None] + np.array(list(np.ndindex(side, side)))).reshape(-1, 2)
    extents = [(0, places - corner, side, side) for corner in lumas]
    extents += [(plane, places, side * down, side * across) for plane in (1, 2)]
    blocks = np.zeros(len(extents), BLOCK)
    waves: list[np.ndarray] = []
    for index, (plane, within, height, width) in enumerate(extents):
        wave = _cosines(within[:, 0], height, factor)[ZIGZAG[:, 0]]
        wave = wave * _cosines(within[:, 1], width, factor)[ZIGZAG[:, 1]]
        patches = np.pad(wave, ((0, 0), (0, -len(places) % PATCH))).reshape(SIDE**2, -1, PATCH).swapaxes(0, 1)
        touched = np.flatnonzero(patches.any((1, 2)))
        blocks[index] = plane, touched[0], len(touched)
        waves.extend(patches[touched])
    return blocks, np.array(waves, np.float32), np.repeat(blocks["plane"], blocks["patches"]), places


def _cosines(at: np.ndarray, length: int, factor: int) -> np.ndarray:
    """(8, pixels): the mean of each cosine of the DCT over a pixel, in a block `length` pixels long."""
    along = (at[:, None] + (np.arange(factor) + 0.5) / factor) / length
    cosines = np.cos(np.pi * np.arange(SIDE)[:, None, None] * along).mean(2) / 2
    cosines[0] /= math.sqrt(2)
    return cosines * ((at >= 0) & (at < length))
