"""Lets the text decide between rows and columns in a frame, as it does in a photo.

A photo's runners-up are all read. A frame has no time for that, so only lines that cross each other are, and
a line that a track has read already is not read again.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..deadline import Deadline
from ..finding.bands import quads_of
from ..finding.overlaps import Pairs
from ..finding.pipeline import Finder
from ..finding.runners_up import LEAST_QUALITY, SAME_LINE, TOUCHING
from ..finding.tables import take
from ..finding.trace import Scan
from ..images import Picture
from ..reading import Reader
from ..result import Line, Result

ACROSS = 0.5  # the cosine of the angle below which two lines cross


def settle_crossings(
    found: Result,
    scans: Sequence[Scan],
    known: Sequence[Line],
    frame: Picture,
    finder: Finder,
    reader: Reader,
    deadline: Deadline,
) -> Result:
    """`found`, with the runners-up that read better than the lines that they cross. No line has a text.

    Args:
        known: The lines of the tracks whose pixels are unchanged.
    """
    unread: dict[Line, Line] = {}

    def with_texts(lines: list[Line]) -> list[Line]:
        sources = dict(_same_lines(lines, [line for line in known if line.text]))
        others = [k for k in range(len(lines)) if k not in sources]
        try:
            seen = reader.observe(frame, [lines[k] for k in others], (), deadline, known) if others else []
            sources.update(zip(others, map(reader.conclude, seen), strict=True))
        except Exception:  # The tracks' own readings report a reader that fails.
            sources.update((k, lines[k]) for k in others)
        read = [replace(lines[k], text=each.text, text_score=each.text_score) for k, each in sources.items()]
        unread.update(zip(read, (lines[k] for k in sources), strict=True))
        return read

    lines = list(found.lines)
    for scan in scans:
        rivals = take(scan.candidates.bands, scan.candidates.quality > LEAST_QUALITY)
        crossed = set(_crossings(scan.place.bands(lines), rivals).first.tolist())
        if not (crossed and reader.has_time(deadline)):
            continue
        # A line that reads as nothing is dropped, as it is in a photo, but only if a rival takes its place.
        doubted = [line for line in with_texts([lines[k] for k in sorted(crossed)]) if line.text != ""]
        standing = [*(line for k, line in enumerate(lines) if k not in crossed), *doubted]
        further = finder.runners_up(scan, standing)
        pairs = _crossings(scan.place.bands(further), scan.place.bands([lines[k] for k in crossed]))
        winners = [line for line in with_texts([further[k] for k in sorted(set(pairs.first))]) if line.text]
        if winners and set(winners) & set(chosen := finder.choose(scan, standing, winners)):
            lines = [unread.get(line, line) for line in chosen]
    return replace(found, lines=tuple(lines), boards=scans[0].boards(lines))


def _crossings(these: np.ndarray, those: np.ndarray) -> Pairs:
    """The pairs of bands that run across each other and may claim the same blobs."""
    pairs = Pairs.of(quads_of(these), quads_of(those))
    is_across = abs(np.cos(these["angle"][pairs.first] - those["angle"][pairs.second])) < ACROSS
    return Pairs(*(column[is_across & (pairs.share > TOUCHING)] for column in pairs))


def _same_lines(lines: Sequence[Line], known: Sequence[Line]) -> list[tuple[int, Line]]:
    pairs = Pairs.of([line.quad for line in lines], [line.quad for line in known])
    is_same = pairs.iou > SAME_LINE
    return [(k, known[j]) for k, j in zip(pairs.first[is_same].tolist(), pairs.second[is_same], strict=True)]
