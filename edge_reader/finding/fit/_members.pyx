"""Finds the blobs inside each line, and how each sits between the top line and the base line."""

from libc.math cimport fabsf

from .._grid cimport Cells, Grid
from ..blobs.rows cimport Bearing, Looks, bearing, reach
from ..band cimport Band, Frame, across, along, frame_of

import numpy as np

cdef float TALLEST = 1.5, LONGEST_OVERHANG = 1.0  # line heights


def find_members(const float[:, ::1] lines, const float[:, ::1] looks):
    """Return (m, 2) indices of a line and a blob in it, sorted by line, and the (m, 4) seats of those blobs.

    A seat is the blob's place along the line, from -1 to 1; the gaps above and below it, in heights of the line
    at that place; and its width as a share of the line's length.
    """
    cdef Grid grid = Grid(np.ascontiguousarray(looks[:, :2]), 24)
    pairs_array, seats_array = np.empty((256, 2), np.int32), np.empty((256, 4), np.float32)
    cdef int[:, ::1] pairs = pairs_array
    cdef float[:, ::1] seats = seats_array
    cdef const Band* line
    cdef const Looks* blob
    cdef Frame frame
    cdef Bearing towards
    cdef Cells cells
    cdef int j, row, k, count = 0
    cdef float wide, high, u, v, height, above, below, width
    for j in range(lines.shape[0]):
        if count + looks.shape[0] > pairs.shape[0]:
            pairs = pairs_array = np.resize(pairs_array, (2 * count + looks.shape[0], 2))
            seats = seats_array = np.resize(seats_array, (2 * count + looks.shape[0], 4))
        with nogil:
            line = <const Band*>&lines[j, 0]
            frame = frame_of(line)
            towards = bearing(frame.dx, frame.dy)
            wide = fabsf(frame.dx) * line.length / 2 + line.height
            high = fabsf(frame.dy) * line.length / 2 + line.height
            cells = grid.cells(line.x - wide, line.y - high, line.x + wide, line.y + high)
            for row in range(cells.top, cells.bottom + 1):
                for k in range(grid.begin(cells, row), grid.end(cells, row)):
                    blob = <const Looks*>&looks[grid.points[k], 0]
                    u, v = along(&frame, blob.x, blob.y), across(&frame, blob.x, blob.y)
                    height = line.height + line.taper * u
                    if 2 * fabsf(u) > line.length or 2 * fabsf(v) >= height:
                        continue
                    above, below = reach(blob, towards, 3), reach(blob, towards, 1)
                    width = reach(blob, towards, 0) + reach(blob, towards, 2)
                    if above + below > TALLEST * height or width > line.length + LONGEST_OVERHANG * height:
                        continue
                    pairs[count, 0], pairs[count, 1] = j, grid.points[k]
                    seats[count, 0], seats[count, 3] = 2 * u / line.length, width / line.length
                    seats[count, 1], seats[count, 2] = 0.5 + (v - above) / height, 0.5 - (v + below) / height
                    count += 1
    return pairs_array[:count], seats_array[:count]
