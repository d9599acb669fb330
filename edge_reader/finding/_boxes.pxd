cimport cython
from libc.math cimport fabsf

from ._tables cimport Frame

ctypedef unsigned long long bits

cdef struct Box:
    float left, top, right, bottom


@cython.final
cdef class Boxes:
    cdef Box* at
    cdef int* found
    cdef bits* sets
    cdef int count, words
    cdef float left, top, x_scale, y_scale
    cdef bytearray room

    cdef void index(self) noexcept nogil
    cdef int meeting(self, Box box) noexcept nogil
    cdef (bits*, bits*) sets_of(self, float x, float y, int side) noexcept nogil


cdef inline Box box_round(float x, float y, float reach) noexcept nogil:
    return Box(x - reach, y - reach, x + reach, y + reach)


cdef inline Box box_of(const Frame* band, float along, float across) noexcept nogil:
    """The upright box round a band that is grown by so many of its heights at each end and at each side."""
    cdef float length = band.length / 2 + along * band.height, height = (<float>0.5 + across) * band.height
    cdef float x = fabsf(band.dx) * length + fabsf(band.dy) * height
    cdef float y = fabsf(band.dy) * length + fabsf(band.dx) * height
    return Box(band.x - x, band.y - y, band.x + x, band.y + y)
