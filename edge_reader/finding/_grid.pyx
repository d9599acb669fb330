"""Finds the points in a box without looking at the others."""

cimport cython

import numpy as np


@cython.final
cdef class Grid:
    """`points[begin(cells, row):end(cells, row)]` are the indices of the points in one row of some cells."""

    def __init__(self, const float[:, ::1] xy, float cell):
        cdef Py_ssize_t i, count = xy.shape[0]
        cdef float right = 0, bottom = 0
        cdef Cells home
        for i in range(count):
            right, bottom = max(right, xy[i, 0]), max(bottom, xy[i, 1])
        self.cell, self.columns, self.rows = cell, <int>(right / cell) + 1, <int>(bottom / cell) + 1
        self.first = np.zeros(self.columns * self.rows + 1, np.int32)
        self.points = np.empty(count, np.int32)
        cdef int[::1] homes = np.empty(count, np.int32)
        with nogil:
            for i in range(count):
                home = self.cells(xy[i, 0], xy[i, 1], xy[i, 0], xy[i, 1])
                homes[i] = home.top * self.columns + home.left
                self.first[homes[i]] += 1
            for i in range(self.columns * self.rows):
                self.first[i + 1] += self.first[i]
            for i in range(count - 1, -1, -1):
                self.first[homes[i]] -= 1
                self.points[self.first[homes[i]]] = i

    cdef Cells cells(self, float left, float top, float right, float bottom) noexcept nogil:
        cdef float last_column = self.columns - 1, last_row = self.rows - 1
        return Cells(
            <int>min(max(left / self.cell, 0), last_column), <int>min(max(top / self.cell, 0), last_row),
            <int>min(max(right / self.cell, 0), last_column), <int>min(max(bottom / self.cell, 0), last_row),
        )
