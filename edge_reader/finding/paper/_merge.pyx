"""Finds the groups of blobs that may together be one Hangul or Han character."""

from .._grid cimport Cells, Grid
from .._tables cimport Component

import numpy as np

cdef enum:
    MOST_NEAR = 6
    GRID_CELL = 16  # pixels

cdef float WIDEST_GAP = 0.3  # of the larger blob's size
cdef float LEAST_SQUARENESS = 0.75, LEAST_COVER = 0.6, LEAST_GROWTH = 1.2

cdef struct Union:
    int left, top, right, bottom, covered, largest


cdef inline int size(const Component* blob) noexcept nogil:
    return max(blob.right - blob.left, blob.bottom - blob.top)


cdef inline Union add(Union group, const Component* blob) noexcept nogil:
    cdef int box = (blob.right - blob.left) * (blob.bottom - blob.top)
    return Union(
        min(group.left, blob.left), min(group.top, blob.top), max(group.right, blob.right),
        max(group.bottom, blob.bottom), group.covered + box, max(group.largest, box),
    )


cdef inline bint fills_a_square(Union group) noexcept nogil:
    cdef int width = group.right - group.left, height = group.bottom - group.top
    return (
        min(width, height) >= LEAST_SQUARENESS * max(width, height)
        and LEAST_GROWTH * group.largest <= width * height <= group.covered / LEAST_COVER
    )


cdef inline bint is_close_and_smaller(const Component* blob, const Component* other) noexcept nogil:
    cdef int across = max(blob.left - other.right, other.left - blob.right)
    cdef int gap = max(across, blob.top - other.bottom, other.top - blob.bottom)
    return (
        blob.level == other.level and blob.plane == other.plane and blob.polarity == other.polarity
        and (size(other) < size(blob) or (size(other) == size(blob) and other > blob))
        and gap <= WIDEST_GAP * size(blob)
    )


def find_groups(const Component[::1] components):
    """(m, 3) indices, the largest blob first and -1 where a group has only two. m is at most the count of blobs."""
    table = np.asarray(components.base)
    cdef float[:] x = (table["left"] + table["right"]).astype(np.float32) / 2
    cdef float[:] y = (table["top"] + table["bottom"]).astype(np.float32) / 2
    cdef Grid grid = Grid(x, y, GRID_CELL)
    result = np.empty((components.shape[0], 3), np.intp)
    cdef Py_ssize_t[:, ::1] groups = result
    cdef int near[MOST_NEAR]
    cdef const Component* blob
    cdef Cells cells
    cdef Union pair, group
    cdef int i, row, k, a, b, count, found = 0
    cdef float far
    with nogil:
        for i in range(components.shape[0]):
            blob, count = &components[i], 0
            far = (1 + WIDEST_GAP) * size(blob)
            cells = grid.cells(x[i] - far, y[i] - far, x[i] + far, y[i] + far)
            for row in range(cells.top, cells.bottom + 1):
                for k in range(grid.begin(cells, row), grid.end(cells, row)):
                    if count < MOST_NEAR and is_close_and_smaller(blob, &components[grid.points[k]]):
                        near[count] = grid.points[k]
                        count += 1
            for a in range(count):
                pair = add(add(Union(blob.left, blob.top, 0, 0, 0, 0), blob), &components[near[a]])
                for b in range(a, count):
                    group = pair if b == a else add(pair, &components[near[b]])
                    if found < groups.shape[0] and fills_a_square(group):
                        groups[found, 0], groups[found, 1], groups[found, 2] = i, near[a], -1 if b == a else near[b]
                        found += 1
    return result[:found]
