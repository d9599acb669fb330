"""The area that convex quads share."""

from libc.math cimport fabs

from ._boxes cimport Box, Boxes

import numpy as np

from .tables import join

ctypedef double complex Point

cdef enum:
    MOST_CORNERS = 64  # Each of four cuts at most doubles them, even where a quad is not convex.

cdef double LEAST_AREA = 1e-6

cdef struct Pair:
    Py_ssize_t first, second
    double shared, first_area, second_area

cdef Pair a_pair
cdef object PAIR = np.asarray(<Pair[:1]>&a_pair).dtype


cdef inline double cross(Point a, Point b) noexcept nogil:
    return a.real * b.imag - a.imag * b.real


cdef inline double signed_area(const Point* corners, int count) noexcept nogil:
    cdef double twice = 0
    cdef int k
    for k in range(2, count):
        twice += cross(corners[k - 1] - corners[0], corners[k] - corners[0])
    return twice / 2


cdef inline Box box_around(const Point* quad) noexcept nogil:
    cdef Box box = Box(quad[0].real, quad[0].imag, quad[0].real, quad[0].imag)
    cdef int k
    for k in range(1, 4):
        box.left, box.right = min(box.left, quad[k].real), max(box.right, quad[k].real)
        box.top, box.bottom = min(box.top, quad[k].imag), max(box.bottom, quad[k].imag)
    return box


cdef double shared_area(const Point* quad, const Point* other) noexcept nogil:
    """Cut `quad` at each side of `other` in turn, as Sutherland and Hodgman do."""
    cdef Point[2][MOST_CORNERS] room
    cdef Point* kept
    cdef Point side, last
    cdef double way = signed_area(other, 4), before, inside
    cdef int count = 4 if way else 0, corners, cut, k
    for cut in range(4):
        side, kept, corners, count = (other[(cut + 1) % 4] - other[cut]) * way, room[cut % 2], count, 0
        for k in range(corners):
            last = quad[k - 1 if k else corners - 1]
            before, inside = cross(side, last - other[cut]), cross(side, quad[k] - other[cut])
            if (before < 0) != (inside < 0):
                kept[count] = last + (quad[k] - last) * (before / (before - inside))
                count += 1
            if inside >= 0:
                kept[count] = quad[k]
                count += 1
        quad = kept
    return fabs(signed_area(quad, count))


def find_pairs(const Point[:, ::1] these, const Point[:, ::1] those):
    """A table of the pairs whose upright boxes meet, in order. Each quad is a row of four corners as x + iy."""
    if these.shape[1] != 4 or those.shape[1] != 4:
        raise ValueError("each quad needs four corners")
    cdef Boxes boxes = Boxes(those.shape[0])
    result = np.empty(2 * (these.shape[0] + those.shape[0]), PAIR)
    cdef Pair[::1] pairs = result
    cdef Py_ssize_t count = 0, i, j, k
    cdef double first, second
    with nogil:
        for j in range(those.shape[0]):
            boxes.at[j] = box_around(&those[j, 0])
        boxes.index()
        for i in range(these.shape[0]):
            if count + those.shape[0] > pairs.shape[0]:
                with gil:
                    pairs = result = join(result, result)
            first = max(fabs(signed_area(&these[i, 0], 4)), LEAST_AREA)
            for k in range(boxes.meeting(box_around(&these[i, 0]))):
                j = boxes.found[k]
                second = max(fabs(signed_area(&those[j, 0], 4)), LEAST_AREA)
                pairs[count] = Pair(i, j, min(shared_area(&these[i, 0], &those[j, 0]), first, second), first, second)
                count += 1
    return result[:count]
