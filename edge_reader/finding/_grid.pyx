"""Finds the points in a box without looking at the others."""

cimport cython

from ._tables cimport clamp

import numpy as np


@cython.final
cdef class Grid:
    """`points[begin(cells, row):end(cells, row)]` are the indices of the points in one row of some cells."""

    def __init__(self, const float[:] x, const float[:] y, float cell):
        cdef Py_ssize_t i, count = x.shape[0]
        cdef float right = 0, bottom = 0
        cdef Cells home
        for i in range(count):
            right, bottom = max(right, x[i]), max(bottom, y[i])
        self.cell, self.columns, self.rows = cell, <int>(right / cell) + 1, <int>(bottom / cell) + 1
        self.first = np.zeros(self.columns * self.rows + 1, np.int32)
        self.points = np.empty(count, np.int32)
        cdef int[::1] homes = np.empty(count, np.int32)
        with nogil:
            for i in range(count):
                home = self.cells(x[i], y[i], x[i], y[i])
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
            <int>clamp(left / self.cell, 0, last_column), <int>clamp(top / self.cell, 0, last_row),
            <int>clamp(right / self.cell, 0, last_column), <int>clamp(bottom / self.cell, 0, last_row),
        )
