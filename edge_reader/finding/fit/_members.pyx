"""Finds the blobs inside each line, and how each sits between the top line and the base line."""

from libc.math cimport fabsf

from .._grid cimport Cells, Grid
from .._tables cimport Band, Bearing, Frame, Properties, across, along, bearing, frame_of, reach

import numpy as np

from ..tables import join

cdef float TALLEST = 1.5, LONGEST_OVERHANG = 1.0  # line heights
cdef float GRID_CELL = 24  # pixels

cdef Member a_member
MEMBER = np.asarray(<Member[:1]>&a_member).dtype


def find_members(const Band[::1] lines, const Properties[::1] properties, float tall):
    """Return a table with a row for each pair of a line and a blob in it, sorted by line."""
    table = np.asarray(properties.base)
    cdef Grid grid = Grid(table["x"], table["y"], GRID_CELL)
    result = np.empty(2 * properties.shape[0], MEMBER)
    cdef Member[::1] members = result
    cdef const Band* line
    cdef const Properties* blob
    cdef Frame frame
    cdef Bearing towards
    cdef Cells cells
    cdef int j, row, k, count = 0
    cdef float wide, high, u, v, height, above, below, width
    for j in range(lines.shape[0]):
        if count + properties.shape[0] > members.shape[0]:
            members = result = join(result, result)
        with nogil:
            line = &lines[j]
            frame = frame_of(line)
            towards = bearing(frame.dx, frame.dy)
            wide = fabsf(frame.dx) * line.length / 2 + line.height
            high = fabsf(frame.dy) * line.length / 2 + line.height
            cells = grid.cells(line.x - wide, line.y - high, line.x + wide, line.y + high)
            for row in range(cells.top, cells.bottom + 1):
                for k in range(grid.begin(cells, row), grid.end(cells, row)):
                    blob = &properties[grid.points[k]]
                    u, v = along(&frame, blob.x, blob.y), across(&frame, blob.x, blob.y)
                    height = line.height + line.taper * u
                    if 2 * fabsf(u) > line.length or 2 * fabsf(v) >= height:
                        continue
                    above, below = reach(blob, towards, 3), reach(blob, towards, 1)
                    width = reach(blob, towards, 0) + reach(blob, towards, 2)
                    if above + below > TALLEST * height or width > line.length + LONGEST_OVERHANG * height:
                        continue
                    members[count] = Member(
                        line=j, blob=grid.points[k], along=2 * u / line.length, width=width / line.length,
                        above=0.5 + (v - above) / height, below=0.5 - (v + below) / height,
                        is_tall=above + below > tall * height,
                    )
                    count += 1
    return result[:count]
