cimport cython

cdef struct Cells:
    int left, top, right, bottom  # inclusive


@cython.final
cdef class Grid:
    cdef float cell
    cdef int columns, rows
    cdef int[::1] first
    cdef int[::1] points

    cdef Cells cells(self, float left, float top, float right, float bottom) noexcept nogil

    cdef inline int begin(self, Cells cells, int row) noexcept nogil:
        return self.first[row * self.columns + cells.left]

    cdef inline int end(self, Cells cells, int row) noexcept nogil:
        return self.first[row * self.columns + cells.right + 1]
