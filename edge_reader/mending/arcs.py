"""Lines on an arc. The finder gives a long one as several chords, which are read again as one."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, takewhile
from statistics import fmean

import cv2
import numpy as np

from ..deadline import NEVER, Deadline
from ..images import Frame, Picture
from ..images.crops import SQUARE
from ..reading import strips
from ..result import Line, Quad, as_quad

LEAST_BEND, MOST_BEND = math.radians(8), math.radians(70)
"""Between two chords that follow each other. Two that overlap need only half of the least."""
WIDEST_GAP, STEP, HEIGHT_RATIO = 0.8, 0.7, 1.6
"""Heights from one chord's end to the next one's start, along and across, and the ratio of their heights."""
NEAREST = 6
"""The lines that start nearest to a chord's end are tried as the next."""
LEAST_SHARE = 0.5
"""An arc must reach this share of the product of its lines' scores, which ignores that they overlap."""
CROSSINGS = np.array([0.21, 0.79])
"""The shares of its length at which the line that fits an arc best crosses that arc."""
BEYOND = 0.3
"""Heights by which an arc is followed past its chords, whose ends often cut a character that leans away."""
MARGIN = 0.5
"""Heights of the surroundings on each side of a straightened line."""


@dataclass(frozen=True, slots=True)
class Arc:
    chords: tuple[Line, ...]
    line: Line
    """The rectangle round the chords."""
    straightened: Picture
    straight_line: Line
    """Where the text lies in `straightened`."""

    def holds(self, line: Line) -> bool:
        return any(lies_in(line.quad, chord) for chord in self.chords)

    def joined(self, lines: Sequence[Line], read: Sequence[Line]) -> Sequence[Line]:
        """`lines`, with the one that was `read` along the arc in place of those on it, if it is as good."""
        held = [line for line in lines if self.holds(line)]
        least = LEAST_SHARE * math.prod(line.text_score or 0 for line in held)
        longest = max((len(line.text or "") for line in held), default=0)
        good = [line for line in read if len(line.text or "") > longest and (line.text_score or 0) >= least]
        return [*(line for line in lines if line not in held), *good] if good else lines


def join_arcs(
    picture: Picture,
    lines: Sequence[Line],
    seen: Sequence[Line],
    read: Callable[[Arc], Sequence[Line]],
    deadline: Deadline = NEVER,
) -> Sequence[Line]:
    """The lines, with one in place of the chords of each arc that reads well.

    `seen` are all the lines that were read. Chords that overlap much are rivals, so some were not chosen.
    Of the arcs through one place, the widest that reads well is taken.
    """
    pools = (lines, seen) if len(seen) > len(lines) else (lines,)
    found = takewhile(lambda _: deadline.allows(), chain(*(arcs_among(picture, pool) for pool in pools)))
    unjoined = lines
    for arc in sorted(
        {arc.chords: arc for arc in found}.values(), key=lambda arc: -math.dist(*arc.line.quad[:2])
    ):
        if deadline.allows() and any(map(arc.holds, unjoined)):
            lines = arc.joined(lines, read(arc))
            unjoined = [line for line in unjoined if line in lines]
    return lines


def arcs_among(picture: Picture, lines: Sequence[Line]) -> Iterator[Arc]:
    """Each run of rows that have been read, and that go on from each other with a bend."""
    rows = [line for line in lines if line.text and not line.vertical]
    if len(rows) < 2:
        return
    frames = [Frame.of(line.quad) for line in rows]
    starts, ends = np.array([(frame.at(0, 0.5), frame.at(1, 0.5)) for frame in frames]).T
    heights = np.array([frame.height for frame in frames])
    for run in chains(_following(starts, ends, heights)):
        yield _unbent(picture, [rows[k] for k in run], starts[run], ends[run], float(heights[run].max()))


def chains(following: dict[int, int]) -> Iterator[list[int]]:
    """The runs that these links make, where no two lead to the same index. A closed ring is left out."""
    for first in sorted(following.keys() - following.values()):
        run = [first]
        while run[-1] in following:
            run.append(following[run[-1]])
        yield run


def _following(starts: np.ndarray, ends: np.ndarray, heights: np.ndarray) -> dict[int, int]:
    """For a chord, the one that goes on from it. No chord goes on from two."""
    lengths = abs(ends - starts) + 1e-6
    ways = (ends - starts) / lengths
    points = (np.complex64(each).view(np.float32).reshape(-1, 2) for each in (ends, starts))
    _, nearest = cv2.batchDistance(*points, cv2.CV_32F, K=min(NEAREST, len(starts)))
    first, second = np.arange(len(ends)).repeat(nearest.shape[1]), nearest.ravel()
    # The next chord's start from this one's end, along and across their mean direction.
    bends, height = np.angle(ways[second] / ways[first]), np.maximum(heights[first], heights[second])
    gaps = (starts[second] - ends[first]) / (ways[first] * np.exp(0.5j * bends))
    is_next = (
        (abs(bends) > np.where(gaps.real < -height, LEAST_BEND / 2, LEAST_BEND))
        & (abs(bends) < MOST_BEND)
        & (height < HEIGHT_RATIO * np.minimum(heights[first], heights[second]))
        & (abs(gaps.imag) < STEP * height)
        & (gaps.real < WIDEST_GAP * height)
        & (-gaps.real < np.minimum(lengths[first], lengths[second]) - height / 2)
    )
    following: dict[int, int] = {}
    for k in sorted(np.flatnonzero(is_next).tolist(), key=lambda k: gaps[k].real):
        if first[k] not in following and second[k] not in following.values():
            following[int(first[k])] = int(second[k])
    return following


def _unbent(picture: Picture, chords: list[Line], starts: np.ndarray, ends: np.ndarray, height: float) -> Arc:
    """The arc through the chords, with its pixels straightened. Points are x + iy."""
    origin, way = starts[0], cmath.exp(1j * cmath.phase(ends[-1] - starts[0]))
    corners = ((np.array([line.quad for line in chords]) @ (1, 1j)).ravel() - origin) / way
    low, high = corners.real.min() + 1j * corners.imag.min(), corners.real.max() + 1j * corners.imag.max()
    level = 0.5j * (low + high).imag
    box = Frame.between(
        origin + way * (low.real + level), origin + way * (high.real + level), 1j * way * (high - low).imag
    )

    # The circle through the crossings, by least squares: |p|^2 = 2 p . centre + k.
    points = (starts[:, None] + CROSSINGS * (ends - starts)[:, None]).ravel() - origin
    terms = np.stack([2 * points.real, 2 * points.imag, np.ones(len(points))], 1)
    centre = complex(*np.linalg.lstsq(terms, abs(points) ** 2, rcond=None)[0][:2])
    radius, stops = abs(points - centre).mean(), [0, *points, ends[-1] - origin]
    sweep = sum(cmath.phase((last - centre) / (first - centre)) for first, last in pairwise(stops))

    # Only the arc's surroundings are taken, since OpenCV cannot remap from a very wide picture.
    around = np.reshape(box.box, (2, 2)) + np.array([[-2], [2]]) * height
    pixels, (start, end) = picture.cut(around, picture.is_fine_print(height))
    fineness = pixels.shape[1::-1] / (end - start)
    scale = min(fineness[0], 2 * strips.HEIGHT / height)
    length, margin = abs(sweep) * radius + 2 * BEYOND * height, MARGIN * height
    along = (np.arange(-margin, length + margin, 1 / scale) - BEYOND * height) / (abs(sweep) * radius)
    across = np.arange(-margin - height / 2, margin + height / 2, 1 / scale)[:, None]
    turns = np.exp(1j * (cmath.phase(-centre) + sweep * along))
    source = origin + centre + (radius - math.copysign(1, sweep) * across) * turns
    grid = ((np.stack([source.real, source.imag], -1) - start) * fineness).astype(np.float32)
    patch = cv2.remap(pixels, grid, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    score = round(fmean(chord.score for chord in chords), 3)
    line = Line(box.quad, chords[0].script, score, characters=_characters(chords))
    straight = as_quad(scale * (margin + SQUARE * (length, height)))
    return Arc(tuple(chords), line, Picture(patch, *patch.shape[1::-1]), replace(line, quad=straight))


def _characters(chords: list[Line]) -> tuple[Quad, ...] | None:
    """The chords' character boxes, less those that the chord before holds too."""
    if chords[0].characters is None:
        return None
    return chords[0].characters + tuple(
        box
        for before, chord in pairwise(chords)
        for box in chord.characters or ()
        if not lies_in(box, before)
    )


def lies_in(quad: Quad, line: Line) -> bool:
    """Whether the quad's middle lies in the line."""
    middle = Frame.of(quad).middle
    return cv2.pointPolygonTest(np.array(line.quad, np.float32), (middle.real, middle.imag), False) >= 0
