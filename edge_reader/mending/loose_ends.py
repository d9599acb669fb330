"""Lengthens lines over the circled numbers, and joins them over the arrows, that the verifier left out.

Those look like the pictograms that it has learnt to pass over. The recogniser can tell them apart.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..finding.bands import make_bands
from ..finding.fit.members import Members
from ..finding.overlaps import Pairs
from ..finding.tables import as_matrix, take
from ..finding.trace import Scan
from ..images import Frame
from ..result import Line
from ..text import letters

MARKS = re.compile(r"[①-⑳]|(?<=\w) ?[←-↔] ?(?=\w)")
"""Circled numbers, and arrows between two words."""
ZONE = 1.6
"""Line heights beyond an end, in which a blob's middle may lie."""
LEAST_CHARACTER, LEAST_MARK = 0.7, 0.3
"""The probability of text that the digit in a ring needs, and that a ring or an arrow does."""
RING_WIDTHS, LEAST_WIDTH, WIDEST_GAP = (0.7, 1.3), 0.5, 0.6
"""Line heights: of a number's ring, of an arrow, and from the line to either."""
LIKE_HEIGHT, PARALLEL = 1.3, 0.995
"""Of two lines that are joined: the ratio of their heights, and the cosine of the angle between them."""
LEAST_SHARE = 0.9
"""The longer text must reach this share of the old one's score."""


def take_in_ends(
    scan: Scan, lines: Sequence[Line], read: Callable[[Sequence[Line]], Sequence[Line]]
) -> Sequence[Line]:
    """The lines, with a longer one in place of each that reads as well with the blobs at its ends."""
    if not (longer := _longer_lines(scan, lines)):
        return lines
    parts = {line.quad: own for line, own in longer}
    for line in read([line for line, _ in longer]):
        old = parts.get(line.quad, ())
        if old and _adds_to(line, old):
            pairs = Pairs.of([each.quad for each in lines], [line.quad])
            held = set(pairs.first[pairs.shared > pairs.first_area / 2].tolist())
            lines = [*(each for k, each in enumerate(lines) if k not in held and each not in old), line]
    return lines


def _adds_to(line: Line, old: Sequence[Line]) -> bool:
    """Whether it is as sure, and has the old letters and a further mark.

    Nothing else is taken, since a triangle passes for an A and a tick box for 口.
    """
    said, known = line.text or "", "".join(each.text or "" for each in old)
    return (
        (line.text_score or 0) >= LEAST_SHARE * min(each.text_score or 0 for each in old)
        and letters(MARKS.sub("", said)) == letters(MARKS.sub("", known))
        and len(MARKS.findall(said)) > len(MARKS.findall(known))
    )


def _longer_lines(scan: Scan, lines: Sequence[Line]) -> list[tuple[Line, tuple[Line, ...]]]:
    """Each line to try, with the one or two that it would replace."""
    sure = [k for k, line in enumerate(lines) if len(line.text or "") > 1 and not line.is_doubtful]
    if not sure:
        return []
    every, blobs = scan.place.bands(lines), scan.likely.blobs.properties
    is_open = scan.likely.text >= LEAST_MARK
    is_open[Members.of(every, blobs).blob] = False
    if not is_open.any():
        return []
    x, y, angle, length, height, _ = as_matrix(every)[sure].repeat(2, 0).T
    sides = np.arange(len(x)) % 2 * 2 - 1
    outwards = sides * (length + ZONE * height) / 2
    centres = x + outwards * np.cos(angle), y + outwards * np.sin(angle)
    zones = make_bands(np.array([*centres, angle, ZONE * height, height, 0 * x]).T)
    if not len(found := Members.of(zones, take(blobs, is_open)).rows):
        return []
    # In heights from the line's end.
    middles, widths = (1 + sides[found["line"]] * found["along"]) * ZONE / 2, found["width"] * ZONE
    is_near = (middles - widths / 2 < WIDEST_GAP) & (widths > LEAST_WIDTH)
    is_likely = scan.likely.text[is_open][found["blob"]] >= LEAST_CHARACTER
    has_digit = np.bincount(found["line"], is_likely & (widths < RING_WIDTHS[0]), len(zones)) > 0
    is_ring = (
        found["is_tall"] & (widths > RING_WIDTHS[0]) & (widths < RING_WIDTHS[1]) & has_digit[found["line"]]
    )
    reaches = np.zeros(len(zones))
    ends: dict[int, int] = {}  # For a blob, the first zone that it lies in.
    joins: dict[int, int] = {}  # For a line, the one beyond the blob at its end.
    for k in np.flatnonzero(is_near).tolist():
        zone, blob = int(found["line"][k]), int(found["blob"][k])
        if is_ring[k]:
            reaches[zone] = max(reaches[zone], middles[k] + widths[k] / 2)
        if (other := ends.setdefault(blob, zone)) % 2 != zone % 2 and _are_alike(zones[zone], zones[other]):
            first, second = sorted((zone, other), key=lambda end: -sides[end])
            joins[sure[first // 2]] = sure[second // 2]
    longer: list[tuple[Line, tuple[Line, ...]]] = [
        (_joined(lines[a], lines[b]), (lines[a], lines[b])) for a, b in joins.items() if b not in joins
    ]
    for k, shares in zip(sure, (reaches * height / length).reshape(-1, 2).tolist(), strict=True):
        if any(shares) and k not in joins and k not in joins.values():
            longer.append((_lengthened(lines[k], *shares), (lines[k],)))
    return longer


def _are_alike(a: np.void, b: np.void) -> bool:
    return (
        1 / LIKE_HEIGHT < a["height"] / b["height"] < LIKE_HEIGHT
        and np.cos(a["angle"] - b["angle"]) > PARALLEL
    )


def _joined(first: Line, second: Line) -> Line:
    start, end = Frame.of_line(first), Frame.of_line(second)
    return _in_frame(first, Frame(start.a, end.b, end.c, start.d))


def _lengthened(line: Line, before: float, after: float) -> Line:
    """The line, grown at each end by those shares of its length."""
    frame = Frame.of_line(line)
    back, on = before * frame.along, after * frame.along
    return _in_frame(line, Frame(frame.a - back, frame.b + on, frame.c + on, frame.d - back))


def _in_frame(line: Line, frame: Frame) -> Line:
    return replace(line, quad=Frame.of(frame.quad, -line.vertical).quad, characters=None)
