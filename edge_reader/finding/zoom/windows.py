"""Puts windows around the leads, has each searched, and joins their lines to those of the whole picture."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ...images import Picture
from ...images.sizes import working_size
from ...result import Line
from ..budget import Meter
from ..effort import Effort
from ..overlaps import RIVAL, overlaps, thickness_of
from ..placement import Window, in_reading_order
from ..trace import Scan
from .leads import SMALL

LEAST_GAIN = 2.0  # A picture with fewer pixels across for each working one gets no zoom.
ZOOM = 4  # times the working size
CROWDED = 24  # Once the windows have added this many lines, the whole picture becomes a window.
MOST_WINDOWS = 32  # In a thin strip, thousands would fit the area, and each has a fixed cost.

MARGIN = np.array([52, 36])  # working pixels around a lead, for the rest of its sign


def has_more_to_see(picture: Picture, effort: Effort) -> bool:
    width, height = (round(picture.finest_scale * side) for side in (picture.width, picture.height))
    return effort.zoom_area > 0 and width >= LEAST_GAIN * working_size(width, height, effort.area)[0]


def zoom_in(
    picture: Picture,
    lines: tuple[Line, ...],
    leads: np.ndarray,
    unit: float,
    effort: Effort,
    meter: Meter,
    search: Callable[[Window, tuple[int, int]], Scan],
) -> tuple[Line, ...]:
    """Return `lines` with those of the windows, in reading order.

    `leads` are quads, the best first. They and the windows are in the user's pixels, of which a working pixel
    has `unit` across. `search` scans a window, brought to a (width, height).
    """
    whole = Window.of(picture)
    scale = min(ZOOM / unit, picture.finest_scale)
    room = effort.zoom_area / scale**2

    def around(quads: Iterable[np.ndarray]) -> list[Window]:
        return [whole.around(quad, unit * MARGIN) for quad in quads]

    waiting, found = plan(around(leads), room), lines
    for _ in range(MOST_WINDOWS):
        if not waiting:
            break
        window = waiting.pop(0)
        width, height = (max(round(scale * side), 1) for side in window.size)
        if not meter.has_time_for(width * height):
            continue
        room -= window.area
        scan = search(window, (width, height))
        seen, is_cut = scan.lines, scan.place.cuts(_quads_of(scan.lines))
        whole_lines = [line for line, cut in zip(seen, is_cut, strict=True) if not cut]
        found = merge(found, whole_lines, window, unit * SMALL)
        # Half a line would read as a wrong text. It is left out, and is a lead for a window of its own.
        parts = [line for line, cut in zip(seen, is_cut, strict=True) if cut]
        unknown = _quads_of(parts)[~_rivals(parts, found).any(1)]
        if window == whole:
            break
        waiting = plan(around(unknown) + waiting, room)
        if len(found) >= len(lines) + CROWDED:
            waiting.insert(0, whole)
    return lines if found == lines else in_reading_order(found)


def plan(wanted: Iterable[Window], room: float) -> list[Window]:
    """Take windows in order while their area fits into `room`. Those that overlap become one."""
    windows: list[Window] = []
    for window in wanted:
        others, place = windows, len(windows)
        while met := [other for other in others if other.meets(window)]:
            place = min(place, windows.index(met[0]))
            others, window = [other for other in others if other is not met[0]], window | met[0]
        fits = window.area + sum(other.area for other in others) <= room and len(others) < MOST_WINDOWS
        if window.area and fits:
            windows = [*others[:place], window, *others[place:]]
    return windows


def merge(known: Sequence[Line], closer: Sequence[Line], window: Window, small: float) -> tuple[Line, ...]:
    """A line from the window replaces its rivals, unless one is higher than `small` or leaves the window."""
    rivals = _rivals(closer, known)
    strong = [
        old
        for old in np.flatnonzero(rivals.any(0)).tolist()
        if thickness_of([known[old].quad])[0] >= small or not window.holds(np.array(known[old].quad))
    ]
    taken = np.flatnonzero(~rivals[:, strong].any(1)).tolist()
    kept = np.flatnonzero(~rivals[taken].any(0)).tolist()
    return (*(known[old] for old in kept), *(closer[new] for new in taken))


def _quads_of(lines: Sequence[Line]) -> np.ndarray:
    return np.array([line.quad for line in lines], np.float32).reshape(-1, 4, 2)


def _rivals(first: Sequence[Line], second: Sequence[Line]) -> np.ndarray:
    """(first, second) bool."""
    return overlaps(_quads_of(first), _quads_of(second))[1] > RIVAL
