# Points are complex numbers here, x + iy, in the picture's full-size pixels.

cimport cython
from libc.math cimport INFINITY, sqrt

ctypedef double complex Point

cdef struct Box:
    double left, right, top, bottom

cdef struct Outline:
    Point corners[4]
    Point rim[4]  # Just outside the corners, where the board shows.
    Point centre, axis  # The axis is the direction of reading.
    double length, height
    Box box
    bint is_vertical


@cython.final
cdef class Outlines:
    cdef Outline* at
    cdef readonly int count
    cdef int* found
    cdef int* downwards
    cdef double* lowest
    cdef bytearray room

    cdef int find_near(self, const Outline* own, double along, double across) noexcept nogil
    cdef const Outline* get(self, int index) except NULL


cdef void trace(const Point* corners, bint is_vertical, Outline* out) noexcept nogil


cdef inline double size(Point p) noexcept nogil:
    return sqrt(p.real * p.real + p.imag * p.imag)


cdef inline Point unit(Point p) noexcept nogil:
    return p * (1 / size(p)) if size(p) else 1


cdef inline double within(double value, double least, double most) noexcept nogil:
    """NaN becomes `least`, so the result is always safe to use as an index."""
    return min(value, most) if value > least else least


cdef inline Box joined(Box a, Box b) noexcept nogil:
    return Box(min(a.left, b.left), max(a.right, b.right), min(a.top, b.top), max(a.bottom, b.bottom))


cdef inline Box box_along(const Outline* line, Point axis) noexcept nogil:
    """The box round a line, once the picture is turned so that `axis` points to the right."""
    cdef Box box = Box(INFINITY, -INFINITY, INFINITY, -INFINITY)
    cdef Point p
    cdef int k
    for k in range(4):
        p = line.corners[k] * axis.conjugate()
        box = joined(box, Box(p.real, p.real, p.imag, p.imag))
    return box


cdef inline Point gap_between(const Outline* own, const Outline* other) noexcept nogil:
    """Pixels along and across `own`. Each is negative where the two overlap in that direction."""
    cdef Box ours = box_along(own, own.axis), theirs = box_along(other, own.axis)
    return max(theirs.left - ours.right, ours.left - theirs.right) + 1j * max(
        theirs.top - ours.bottom, ours.top - theirs.bottom
    )


cdef inline Point on_rim(const Outline* line, int side, double share) noexcept nogil:
    return line.rim[side] + (line.rim[(side + 1) % 4] - line.rim[side]) * share
