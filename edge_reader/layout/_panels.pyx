"""Finds the lines that share a panel with an arrow, by flooding the bare board from round the arrow.

The flood runs on a grid that lies along the arrow's quad. Distances are in the arrow's size, its longer side.
"""

from ._outlines cimport Box, Outline, Outlines, Point, box_along, gap_between, joined, on_rim, size, trace
from ._surface cimport MOST_DRIFT, MOST_STEP, Colour, Surface, colour_at, commonest, difference, surface_of

import numpy as np

cdef enum:
    CELLS = 12  # to an arrow's size. The way between two cells is sampled too, so a rule of half a cell parts them.
    REACH_ALONG = 12
    REACH_ACROSS = 3
    MOST_CELLS = 4 * REACH_ALONG * CELLS  # on a side. Only a quad that is no parallelogram asks for more.
    SEEDS = 16
    RIM_POINTS = 16
    LEAST_WET = 5  # of a line's rim points, which is more than one side has

# Grey levels between neighbouring samples. Noise stops a few steps, which the flood goes round, and a rule all.
cdef int FAINTEST_RULE = 12
cdef double LARGEST_BADGE = 2.6  # A flood that stays this small has filled a disc or a frame round the arrow.

cdef struct Flood:
    Point origin, right, down  # The first cell, and the steps between cells.
    int columns, rows, count
    unsigned char* is_wet
    int* queue  # The wet cells, in the order in which they were reached.
    Colour* colours  # Theirs, in the same order.


cdef inline Point place_of(const Flood* flood, double column, double row) noexcept nogil:
    return flood.origin + flood.right * column + flood.down * row


cdef inline int cell_at(const Flood* flood, Point p) noexcept nogil:
    """-1 outside the grid."""
    p = (p - flood.origin) / flood.right + 0.5 + 0.5j
    if 0 <= p.real < flood.columns and 0 <= p.imag < flood.rows:
        return <int>p.imag * flood.columns + <int>p.real
    return -1


cdef inline void wet(Flood* flood, int cell, Colour colour) noexcept nogil:
    flood.is_wet[cell], flood.queue[flood.count], flood.colours[flood.count] = True, cell, colour
    flood.count += 1


cdef Colour seed(Flood* flood, const Surface* surface, Box box) noexcept nogil:
    """Wet those cells on the sides of a box, given in cells, that have the commonest colour there."""
    cdef Colour[SEEDS] colours
    cdef int[SEEDS] cells
    cdef double share, x, y
    cdef int k
    for k in range(SEEDS):
        share = (k // 4 + 0.5) / (SEEDS // 4)
        x, y = share if k % 4 < 2 else k % 2, k % 2 if k % 4 < 2 else share
        cells[k] = cell_at(
            flood, place_of(flood, box.left + x * (box.right - box.left), box.top + y * (box.bottom - box.top))
        )
        colours[k] = colour_at(surface, place_of(flood, cells[k] % flood.columns, cells[k] // flood.columns))
    cdef Colour ground = commonest(colours, SEEDS)
    for k in range(SEEDS):
        if cells[k] >= 0 and not flood.is_wet[cells[k]] and difference(colours[k], ground) <= MOST_STEP:
            wet(flood, cells[k], colours[k])
    return ground


cdef Box spread(Flood* flood, const Surface* surface, Box start) noexcept nogil:
    """Flood from the sides of a box, as far as the colour changes gently. Returns the box round what is wet."""
    cdef int done = flood.count, column, row, x, y, way
    cdef Colour ground = seed(flood, surface, start), between, there
    while done < flood.count:
        column, row = flood.queue[done] % flood.columns, flood.queue[done] // flood.columns
        start = joined(start, Box(column, column, row, row))
        for way in range(4):
            x, y = column + (way == 0) - (way == 1), row + (way == 2) - (way == 3)
            if not (0 <= x < flood.columns and 0 <= y < flood.rows) or flood.is_wet[y * flood.columns + x]:
                continue
            between = colour_at(surface, place_of(flood, (column + x) / 2.0, (row + y) / 2.0))
            there = colour_at(surface, place_of(flood, x, y))
            if difference(there, ground) <= MOST_DRIFT and max(
                difference(between, flood.colours[done]), difference(there, flood.colours[done])
            ) <= FAINTEST_RULE:
                wet(flood, y * flood.columns + x, there)
        done += 1
    return start


cdef bint is_reached(const Flood* flood, const Outline* line) noexcept nogil:
    """Whether enough points of its rim are wet or beside a wet cell. The blur of its ink keeps some dry."""
    cdef int count = 0, cell, k, near
    cdef Point p
    for k in range(RIM_POINTS):
        p = on_rim(line, k % 4, (k // 4 + 0.5) / (RIM_POINTS // 4))
        for near in range(9):
            cell = cell_at(flood, p + flood.right * (near % 3 - 1) + flood.down * (near // 3 - 1))
            if cell >= 0 and flood.is_wet[cell]:
                count += 1
                break
    return count >= LEAST_WET


cdef Box window_of(Outlines lines, int count, const Outline* arrow, double side) noexcept nogil:
    """The box round the arrow and the lines that were found near it, within reach, in the arrow's frame."""
    cdef Box own = box_along(arrow, arrow.axis), box = own
    cdef int k
    for k in range(count):
        box = joined(box, box_along(&lines.at[lines.found[k]], arrow.axis))
    return Box(
        max(box.left - side, own.left - REACH_ALONG * side), min(box.right + side, own.right + REACH_ALONG * side),
        max(box.top - side, own.top - REACH_ACROSS * side), min(box.bottom + side, own.bottom + REACH_ACROSS * side),
    )


def lines_on_panel(Outlines lines, picture, quad):
    """The lines that bare board joins to the arrow in `quad`.

    Each is its index, its gaps to the arrow along and across its own direction (negative where they
    overlap), its height, and whether it comes after the arrow.
    """
    cdef Surface surface = surface_of(picture)
    cdef Point[4] corners = [complex(x, y) for x, y in quad]
    cdef Outline arrow
    trace(corners, False, &arrow)
    cdef double side = max(arrow.length, arrow.height), step = side / CELLS
    cdef int count = lines.find_near(&arrow, REACH_ALONG * side / arrow.height, REACH_ACROSS * side / arrow.height)
    cdef Box window = window_of(lines, count, &arrow, side), own = box_along(&arrow, arrow.axis), filled
    cdef double columns = (window.right - window.left) / step, rows = (window.bottom - window.top) / step
    if surface.pixels == NULL or not (0 < columns < MOST_CELLS and 0 < rows < MOST_CELLS):
        return []
    cdef Flood flood
    flood.origin = (window.left + 1j * window.top) * arrow.axis
    flood.right, flood.down = step * arrow.axis, 1j * step * arrow.axis
    flood.columns, flood.rows = <int>columns + 1, <int>rows + 1
    cdef unsigned char[::1] is_wet = np.zeros(flood.columns * flood.rows, np.uint8)
    cdef int[:, ::1] room = np.empty((4, flood.columns * flood.rows), np.intc)
    flood.is_wet, flood.queue, flood.colours, flood.count = &is_wet[0], &room[0, 0], <Colour*>&room[1, 0], 0
    with nogil:
        filled = spread(&flood, &surface, Box(
            (own.left - window.left) / step - 1, (own.right - window.left) / step + 1,
            (own.top - window.top) / step - 1, (own.bottom - window.top) / step + 1,
        ))
        if max(filled.right - filled.left, filled.bottom - filled.top) <= LARGEST_BADGE * CELLS:
            spread(&flood, &surface, Box(filled.left - 2, filled.right + 2, filled.top - 2, filled.bottom + 2))
    cdef const Outline* line
    cdef Point gap
    reached = []
    for k in range(count):
        line = &lines.at[lines.found[k]]
        # Finding may have taken the arrow itself for a short line.
        if size(line.centre - arrow.centre) + line.length / 2 > side and is_reached(&flood, line):
            gap = gap_between(line, &arrow) * (1 / side)
            is_after = ((line.centre - arrow.centre) * line.axis.conjugate()).real > 0
            reached.append((lines.found[k], gap.real, gap.imag, line.height / side, is_after))
    return reached
