"""Completes the rows of a departure board, which its column of times shows.

On such a board rows touch, names are spread out and a platform is one digit, so the finder misses cells or
takes them for columns. The recogniser looks along each row, and the cells that it sees there are read.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import NamedTuple

import cv2
import numpy as np

from ..deadline import NEVER, Deadline, Share
from ..images import Frame, Picture
from ..reading import Evidence, strips
from ..result import DOUBTFUL, Line, Quad
from ..scripts import Script, is_square
from ..text import letters

TIME = re.compile(r"\d\d?:\d\d")
SURE = 0.8
"""The score of a time that shows a row, and of a column that stays unless cells have all its characters."""
FEWEST_TIMES = 2
CELL_SCORE = 0.5
"""It stands in for the finder's score."""
LEAST_GROUND, ROWS = 0.1, 24
"""The board goes on while this share of a strip of so many rows is nearer to its colour than to the ink's."""
# In heights of the time whose row it is.
ROW_PITCH, SLACK = 2.6, 0.35
"""The most from one time down to the next, and what a cell's middle or its height may be out by."""
REACH, CLEARANCE = 14, 0.5
"""How far a row is followed from its time's middle, and the room that is left at the ends of a stretch."""
OVERHANG = 0.9
"""A line that reaches further than this beyond a cell holds a part of the next."""
SQUARE_WIDTH, LETTER_WIDTH = 1.0, 0.6
CELL_GAP, NUMBER_GAP, SPREAD_GAP = 0.7, 0.3, 3.3
"""Between two cells, between a square character and a number, and at most within a name such as 川　越."""


class Span(NamedTuple):
    """A part of a row. Points are x + iy, and `start` and `end` are in heights from its time's middle."""

    middle: complex
    unit: complex
    """One height along the row."""
    start: float
    end: float
    script: Script
    """That of its time, which is one that the caller allows."""

    @property
    def frame(self) -> Frame:
        return Frame.between(
            self.middle + self.start * self.unit, self.middle + self.end * self.unit, 1j * self.unit
        )

    @property
    def line(self) -> Line:
        return Line(self.frame.quad, self.script, CELL_SCORE)

    def local(self, corners: np.ndarray) -> np.ndarray:
        """Points of the picture, in heights along and across the row."""
        return (corners - self.middle) / self.unit

    def over(self, lines: Sequence[Line], corners: np.ndarray) -> tuple[list[Line], list[Line]]:
        """Of the lines that cover a part of it, those that lie in it, from the left, and those that cross it.

        A column crosses it, and so does a line that goes on into another cell.
        """
        corners = self.local(corners)
        left, right = corners.real.min(1), corners.real.max(1)
        is_in_row = _is_in_row(corners) & (left > self.start - OVERHANG) & (right < self.end + OVERHANG)
        shared = np.minimum(right, self.end) - np.maximum(left, self.start)
        is_near = (corners.imag.min(1) < 0) & (corners.imag.max(1) > 0)
        least = np.minimum(right - left, min(self.end - self.start, 1)) / 2
        order = sorted(np.flatnonzero(is_near & (shared > least)).tolist(), key=lambda k: left[k])
        return [lines[k] for k in order if is_in_row[k]], [lines[k] for k in order if not is_in_row[k]]


def complete_rows(
    picture: Picture,
    lines: Sequence[Line],
    glance: Callable[[Sequence[Line]], Sequence[Evidence]],
    read: Callable[[Sequence[Line]], Sequence[Line]],
    deadline: Deadline = NEVER,
) -> Sequence[Line]:
    """The lines, with the cells that the rows of their times lack, and without the lines that those beat."""
    following = deadline.part(Share.BOARD_ROWS)
    if not (stretches := list(takewhile(lambda _: following.allows(), _stretches(picture, lines)))):
        return lines
    corners = _corners(lines)
    lacking: dict[Quad, tuple[list[Line], list[Line]]] = {}
    unread: list[Line] = []
    crossed: dict[Line, list[str]] = defaultdict(list)
    over_rows: set[Line] = set()
    for stretch, seen in zip(stretches, glance([each.line for each in stretches]), strict=True):
        for span, text in _cells(stretch, seen):
            in_row, crossing = span.over(lines, corners)
            if letters(text) not in "".join(letters(line.text) for line in in_row):
                unread.append(span.line)
                lacking[unread[-1].quad] = in_row, crossing
            for line in crossing:
                crossed[line].append(letters(text))
                if not _is_in_row(span.local(_corners([line])))[0]:
                    over_rows.add(line)
    cells: dict[Line, list[Line]] = {}
    for cell in read(unread):
        if cell.quad in lacking and _score(cell) >= DOUBTFUL:
            in_row, crossing = lacking[cell.quad]
            if _sure_letters([cell]) > _sure_letters(in_row):
                cells[cell] = in_row + crossing
    staying = {line for line, texts in crossed.items() if _outlasts(line, texts, line in over_rows)}
    cells = {cell: beaten for cell, beaten in cells.items() if staying.isdisjoint(beaten)}
    beaten = {line for each in cells.values() for line in each}
    return [*(line for line in lines if line not in beaten), *cells]


def _stretches(picture: Picture, lines: Sequence[Line]) -> Iterator[Span]:
    """The board on either side of each time, in a picture that has several."""
    sure = [line for line in lines if _score(line) >= SURE and not line.vertical]
    times = [line for line in sure if TIME.fullmatch(line.text or "")]
    if len(times) < FEWEST_TIMES:
        return
    of_sure, of_times = _corners(sure), _corners(times)
    middles = of_times.mean(1)
    for time in times:
        frame = Frame.of(time.quad)
        half = frame.length / frame.height / 2
        row = Span(frame.middle, frame.along / half / 2, -half, half, time.script)
        near = row.local(of_times[abs(row.local(middles).imag) < ROW_PITCH])
        offsets = near.real.mean(1)
        is_stacked = abs(offsets) < half
        # The times of a board beside this one have the further half of the way to them.
        start = offsets[offsets < -half].max(initial=-2 * REACH) / 2
        end = offsets[offsets > half].min(initial=2 * REACH) / 2
        if max(-start, end) < half + 2 * CLEARANCE + SQUARE_WIDTH:
            continue
        # So short a line gives a rough direction, which the other times and its row's cells correct.
        corners = row.local(of_sure)
        mates = corners.mean(1)[_is_in_row(corners)]
        ways = np.append(
            mates[(mates.real > start) & (mates.real < end)], near[is_stacked] @ (-1, 1, 1, -1) / 4
        )
        # Where rows touch, a time's edges are rough too.
        size = np.median(abs(near[is_stacked] @ (-1, -1, 1, 1))) / 2
        unit = row.unit * size * np.exp(1j * (ways.real @ ways.imag) / (ways.real @ ways.real))
        row, start, end, half = row._replace(unit=unit), start / size, end / size, half / size
        start, end = _on_board(picture, row._replace(start=start, end=end), half)
        for first, last in ((start, -half - CLEARANCE), (half + CLEARANCE, end)):
            if last - first > SQUARE_WIDTH:
                yield row._replace(start=first, end=last)


def _on_board(picture: Picture, row: Span, half: float) -> tuple[float, float]:
    """Where the board ends on each side. What lies beyond would set the contrast of the row's strip."""
    frame = row.frame.moved((0, 0), (picture.scale, picture.scale))
    strip = np.atleast_3d(strips.cut(picture.pixels, frame, rows=ROWS, stride=1)).astype(np.int16)
    along = np.linspace(row.start, row.end, strip.shape[1])
    if not (is_beside := (abs(along) > half) & (abs(along) < half + CLEARANCE)).any():
        return 0, 0
    distance = abs(strip - np.median(strip[:, is_beside], axis=(0, 1))).max(2)
    is_ground = distance < distance[:, abs(along) < half].max() / 2
    beyond = along[cv2.blur(is_ground.mean(0)[None], (ROWS, 1))[0] < LEAST_GROUND]
    start, end = beyond[beyond < -half].max(initial=row.start), beyond[beyond > half].min(initial=row.end)
    return start + CLEARANCE, end - CLEARANCE


def _cells(stretch: Span, seen: Evidence) -> Iterator[tuple[Span, str]]:
    """Each cell that a stretch shows whole, with its text."""
    if not seen.views or seen.line.quad != stretch.line.quad:
        return
    view, text = seen.views[0], seen.views[0].texts[0]
    runs: list[tuple[float, float, str]] = []
    for character, share in zip(text, view.align(text)[0], strict=False):
        x, width = stretch.start + share * (stretch.end - stretch.start), _width_of(character)
        is_number = runs and character.isdigit() and is_square(runs[-1][2][-1])
        if character.isspace():
            continue
        if runs and x - width / 2 - runs[-1][1] < (NUMBER_GAP if is_number else CELL_GAP):
            runs[-1] = runs[-1][0], x + width / 2, runs[-1][2] + character
        else:
            runs.append((x - width / 2, x + width / 2, character))
    far = max(stretch.start, stretch.end, key=abs)
    for is_lone, group in groupby(runs, lambda run: len(run[2]) == 1 and is_square(run[2])):
        cells = list(group)
        if is_lone and cells[-1][1] - cells[0][0] < len(cells) + SPREAD_GAP:
            cells = [(cells[0][0], cells[-1][1], "".join(cell[2] for cell in cells))]
        for start, end, said in cells:
            if letters(said) and max(abs(start), abs(end)) < abs(far):
                yield stretch._replace(start=start, end=end), said


def _outlasts(line: Line, cells: Sequence[str], is_over_rows: bool) -> bool:
    """Whether a line that crosses cells stays: it reads well, and they lose some of it or only cut it up."""
    if not line.vertical and all(c.isalpha() and not is_square(c) for c in letters(line.text)):
        return _score(line) >= DOUBTFUL  # The space between two words can be as wide as that between cells.
    is_lost = bool(Counter(letters(line.text)) - Counter("".join(cells)))
    only_cut_up = all(len(text) == 1 and is_square(text) for text in cells)
    return _score(line) >= (SURE if is_over_rows else DOUBTFUL) and (only_cut_up or is_lost)


def _corners(lines: Sequence[Line]) -> np.ndarray:
    """(lines, 4), as x + iy."""
    return np.array([line.quad for line in lines]) @ (1, 1j)


def _is_in_row(corners: np.ndarray) -> np.ndarray:
    heights = np.ptp(corners.imag, axis=1)
    return (abs(corners.imag.mean(1)) < SLACK) & (heights < 1 + 2 * SLACK)


def _width_of(character: str) -> float:
    return SQUARE_WIDTH if is_square(character) else LETTER_WIDTH


def _sure_letters(lines: Sequence[Line]) -> float:
    return sum(len(letters(line.text)) * _score(line) for line in lines)


def _score(line: Line) -> float:
    return line.text_score or 0
