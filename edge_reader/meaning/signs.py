"""Groups lines into signs. Two lines share a sign when they are near, aligned, and joined by bare board.

Points are complex numbers here, x + iy, in the picture's full-size pixels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..finding.bands import bands_of
from ..finding.fit.order import reading_order
from ..images import Picture
from ..result import Line, Quad, Result, Script, Sign, as_quad

# Distances are in line heights: the geometric mean of the two, for a pair of lines.
RIM = 0.12  # outside a line's quad, where the board shows
MARGIN = 0.25  # around the lines, in a sign's quad
REACH_ALONG = 6.0
REACH_ACROSS = 2.0
MOST_TURN = np.radians(25)  # Perspective fans out the lines of one board.
NEIGHBOURS = 8  # of each line, which bounds the work on a page of print
RIM_POINTS = 6  # on each side of a quad
PATHS = 6  # between two lines
LEAST_CLEAR = 2  # of those paths. The rest may cross a shadow's edge, a bolt or an arrow.
PATH_SAMPLES = 16
# Colour differences are the largest of any channel, in levels of 255.
MOST_STEP = 24  # between one sample of a path and the next
MOST_DRIFT = 60  # over a whole path, as under glare
SAME_COLOUR = 32
PATCH = (np.linspace(-0.45, 0.45, 6) + 1j * np.linspace(-0.2, 0.2, 3)[:, None]).ravel()
# This much of the patch inside each line has the path's colour, or the path runs over the wall behind.
LEAST_SHARE = 0.2
# A number no longer than this may stand in a ring or on a disc, which no path gets through.
BADGE_LENGTH = 1.6
BADGE_REACH = 1.5
BLOCK = 256  # lines whose neighbours are sought at once


def group_lines(picture: Picture | None, lines: Sequence[Line]) -> list[list[int]]:
    """The indices of each sign's lines, in the order of `lines`. Every line is in exactly one group.

    It needs no text, and gives the same groups whichever way up each quad is. With no picture, nearness
    and angle alone decide.
    """
    if len(lines) < 2:
        return [[0]] if lines else []
    quads = _complex([line.quad for line in lines])
    axes, heights = _axes(quads, np.array([line.vertical for line in lines]))
    rims = _widened(quads, RIM * heights)
    steps = np.arange(RIM_POINTS) / RIM_POINTS
    points = (rims[..., None] + _sides(rims)[..., None] * steps).reshape(len(lines), -1)

    first, second = _neighbours(quads, axes, heights)
    starts = points[first]
    ends = _nearest(starts, rims[second])
    shortest = np.argsort(abs(ends - starts), axis=1, kind="stable")[:, :PATHS]
    starts, ends = np.take_along_axis(starts, shortest, 1), np.take_along_axis(ends, shortest, 1)
    gaps = (ends - starts)[:, 0] / axes[first] / np.sqrt(heights[first] * heights[second])
    reaches = np.hypot(gaps.real / REACH_ALONG, gaps.imag / REACH_ACROSS)
    linked = reaches <= 1
    if picture is not None:
        patches = [
            _patches(tips, quads[of], axes[of], heights[of]) for tips, of in ((starts, first), (ends, second))
        ]
        linked &= _are_clear(picture, starts, ends, patches).sum(1) >= LEAST_CLEAR

    for index, line in enumerate(lines):
        is_badge = (
            line.script == Script.DIGIT
            and abs(quads[index, 1] - quads[index, 0]) <= BADGE_LENGTH * heights[index]
        )
        if is_badge and not linked[first == index].any():
            linked[np.flatnonzero((first == index) & (abs(gaps) <= BADGE_REACH))[:1]] = True
    return _components(len(lines), first[linked].tolist(), second[linked].tolist())


def arrange(result: Result, groups: Sequence[Sequence[int]]) -> Result:
    """The result with its signs, and its lines in reading order, sign by sign."""
    ranks = np.argsort(_reading_order(result.lines))
    order: list[int] = []
    spans = []
    for group in sorted(groups, key=lambda group: ranks[list(group)].min()):
        spans.append(range(len(order), len(order) + len(group)))
        order += [group[index] for index in _reading_order([result.lines[member] for member in group])]
    lines, moved = tuple(result.lines[index] for index in order), np.argsort(order).tolist()
    boards = tuple(
        replace(board, lines=tuple(sorted(moved[i] for i in board.lines))) for board in result.boards
    )
    return replace(result, lines=lines, signs=make_signs(lines, spans), boards=boards)


def make_signs(lines: Sequence[Line], groups: Sequence[Sequence[int]]) -> tuple[Sign, ...]:
    """A sign for each group of indices into `lines`."""
    return tuple(
        Sign(
            _outline([lines[index] for index in group]),
            tuple(group),
            tuple(dict.fromkeys(lines[index].script for index in group)),
        )
        for group in groups
    )


def _reading_order(lines: Sequence[Line]) -> list[int]:
    if len(lines) < 2:
        return list(range(len(lines)))
    # A column's band runs downwards, so its first corner is the top-right one.
    quads = np.array([(*line.quad[1:], line.quad[0]) if line.vertical else line.quad for line in lines])
    is_number = np.array([line.script == Script.DIGIT for line in lines])
    return reading_order(bands_of(quads), np.array([line.vertical for line in lines]), is_number)


def _outline(lines: Sequence[Line]) -> Quad:
    """The rectangle around the lines, turned as they are."""
    quads = _complex([line.quad for line in lines])
    sides = _sides(quads)
    rightwards, downwards = sides[:, 0] - sides[:, 2], sides[:, 1] - sides[:, 3]
    # Long sides show the angle best, and a column's long sides point down.
    turn = np.exp(1j * np.angle((rightwards - 1j * downwards).sum()))
    margin = MARGIN * np.median(np.minimum(abs(rightwards), abs(downwards))) / 2
    upright = quads / turn
    left, right = upright.real.min() - margin, upright.real.max() + margin
    top, bottom = upright.imag.min() - margin, upright.imag.max() + margin
    corners = _complex([(left, top), (right, top), (right, bottom), (left, bottom)]) * turn
    return as_quad(np.column_stack([corners.real, corners.imag]))


def _complex(points: Sequence) -> np.ndarray:
    return np.array(points, np.float64) @ np.array([1, 1j])


def _sides(quads: np.ndarray) -> np.ndarray:
    return quads[:, [1, 2, 3, 0]] - quads


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.exp(1j * np.angle(vectors))


def _axes(quads: np.ndarray, vertical: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line's direction of reading, and its height across that."""
    sides = _sides(quads)
    rightwards, downwards = (sides[:, 0] - sides[:, 2]) / 2, (sides[:, 1] - sides[:, 3]) / 2
    heights = abs(np.where(vertical, rightwards, downwards))
    return _unit(np.where(vertical, downwards, rightwards)), np.maximum(heights, 1)


def _widened(quads: np.ndarray, margins: np.ndarray) -> np.ndarray:
    directions = _unit(_sides(quads))
    return quads + (directions[:, [3, 0, 1, 2]] - directions) * margins[:, None]


def _nearest(points: np.ndarray, quads: np.ndarray) -> np.ndarray:
    """For points (n, k), the nearest on the outline of each of the quads (n, 4)."""
    corners, sides = quads[:, None], _sides(quads)[:, None]
    shares = ((points[..., None] - corners) * sides.conj()).real / np.maximum(abs(sides) ** 2, 1e-9)
    feet = corners + sides * shares.clip(0, 1)
    return np.take_along_axis(feet, abs(feet - points[..., None]).argmin(2)[..., None], 2)[..., 0]


def _patches(tips: np.ndarray, quads: np.ndarray, axes: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """For points (n, k) on the rims of n lines, a grid of points within the line beside each."""
    centres, axes, heights = quads.mean(1)[:, None], axes[:, None], heights[:, None]
    reach = np.maximum(((quads - centres) / axes).real.max(1)[:, None] - heights / 2, 0)
    local = (tips - centres) / axes
    middles = local.real.clip(-reach, reach) + 1j * local.imag.clip(-heights / 4, heights / 4)
    return centres[..., None] + axes[..., None] * (middles[..., None] + heights[..., None] * PATCH)


def _neighbours(quads: np.ndarray, axes: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each line, paired with the nearest few that run along it or square to it, nearest first."""
    pairs = []
    for start in range(0, len(quads), BLOCK):
        block = np.arange(start, min(start + BLOCK, len(quads)))
        turns = axes[block, None].conj()
        own, others = quads.T[:, block, None] * turns, quads.T[:, None] * turns
        along, across = (
            np.maximum(np.maximum(theirs.min(0) - ours.max(0), ours.min(0) - theirs.max(0)), 0)
            for ours, theirs in ((own.real, others.real), (own.imag, others.imag))
        )
        gaps = np.hypot(along / REACH_ALONG, across / REACH_ACROSS) / np.sqrt(heights[block, None] * heights)
        gaps[abs(np.angle((axes * turns) ** 4)) > 4 * MOST_TURN] = np.inf
        gaps[block - start, block] = np.inf
        nearest = np.argsort(gaps, axis=1, kind="stable")[:, :NEIGHBOURS]
        rows, ranks = np.nonzero(np.take_along_axis(gaps, nearest, 1) <= 1)
        pairs.append((block[rows], nearest[rows, ranks]))
    first, second = np.concatenate(pairs, axis=1)
    return first, second


def _are_clear(
    picture: Picture, starts: np.ndarray, ends: np.ndarray, patches: list[np.ndarray]
) -> np.ndarray:
    """Whether each path runs over one surface, which also shows between the letters at both of its ends."""
    paths = _colours(
        picture, starts[..., None] + (ends - starts)[..., None] * np.linspace(0, 1, PATH_SAMPLES)
    )
    is_clear = (abs(np.diff(paths)).max((0, 3)) <= MOST_STEP) & (np.ptp(paths, 3).max(0) <= MOST_DRIFT)
    for patch, colours in zip(patches, (paths[..., :1], paths[..., -1:]), strict=True):
        is_clear &= (abs(_colours(picture, patch) - colours).max(0) <= SAME_COLOUR).mean(2) >= LEAST_SHARE
    return is_clear


def _colours(picture: Picture, points: np.ndarray) -> np.ndarray:
    """The colour at each point, along a new first axis: the mean of four pixels, against noise."""
    height, width = picture.pixels.shape[:2]
    xs = (points.real * (width / picture.width)).astype(np.intp).clip(1, width - 1)
    ys = (points.imag * (height / picture.height)).astype(np.intp).clip(1, height - 1)
    pixels = np.atleast_3d(picture.pixels)
    total = np.sum([pixels[y, x] for y in (ys - 1, ys) for x in (xs - 1, xs)], axis=0, dtype=np.int16)
    return np.moveaxis(np.asarray(total) // 4, -1, 0).copy()


def _components(count: int, first: list[int], second: list[int]) -> list[list[int]]:
    parents = list(range(count))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    for a, b in zip(first, second, strict=True):
        parents[root(a)] = root(b)
    groups: dict[int, list[int]] = {}
    for index in range(count):
        groups.setdefault(root(index), []).append(index)
    return list(groups.values())
