"""Marks the pixels that stand out from their surroundings."""

from ...simd cimport vectorised

import numpy as np

ctypedef unsigned char byte
ctypedef unsigned short word

# The window is 21 pixels a side, summed along a row as seven threes.
cdef enum:
    RADIUS = 10
    BY_WINDOW = 3121  # 65536 / 21


cdef inline word divide(word value, word by) noexcept nogil:
    return <word>((<unsigned int>value * by) >> 16)


cdef vectorised slide(
    const byte* entering, const byte* leaving, word* sums, word* means, int width
) noexcept nogil:
    """Move each column's sum down a row. `means` keeps three bits below the point."""
    cdef int x
    for x in range(width):
        sums[x] += entering[x] - leaving[x]
        means[x] = divide(sums[x], 8 * BY_WINDOW)


cdef vectorised average_row(const word* means, word* threes, byte* out, int width) noexcept nogil:
    cdef int x
    cdef const word* t
    for x in range(width + 2 * RADIUS - 2):
        threes[x] = means[x] + means[x + 1] + means[x + 2]
    for x in range(width):
        t = threes + x
        out[x] = <byte>(divide(t[0] + t[3] + t[6] + t[9] + t[12] + t[15] + t[18] + 4 * 21, BY_WINDOW) >> 3)


cdef void box(const byte* plane, byte* out, int width, int height, word* sums) noexcept nogil:
    """The mean of the window around each pixel. The edge pixels repeat. `sums` has room for three padded rows."""
    cdef word* padded = sums + width
    cdef word* means = padded + RADIUS
    cdef int x, y
    for x in range(width):
        sums[x] = plane[x] * (2 * RADIUS + 1)
    for y in range(-RADIUS, height):
        slide(plane + min(y + RADIUS, height - 1) * width, plane + max(y - RADIUS - 1, 0) * width, sums, means, width)
        if y >= 0:
            for x in range(RADIUS):
                padded[x], means[width + x] = means[0], means[width - 1]
            average_row(padded, means + width + RADIUS, out + y * width, width)


cdef vectorised distance(const byte* a, const byte* b, byte* out, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(count):
        out[i] = max(a[i], b[i]) - min(a[i], b[i])


cdef vectorised mark_pixels(
    const byte* plane, const byte* mean, const byte* spread, const byte* other_spread, byte least, byte* ink,
    Py_ssize_t count,
) noexcept nogil:
    """`ink` comes with each pixel's distance from the mean. Narrow types keep the vectors' lanes narrow."""
    cdef Py_ssize_t i
    cdef byte margin, is_ink, is_light
    for i in range(count):
        margin = max(<byte>((<word>(spread[i] * 85)) >> 8), least)
        is_ink = (ink[i] > margin) & (<short>(3 * spread[i]) >= <short>(2 * other_spread[i]))
        is_light = plane[i] > mean[i]
        ink[i] = is_ink + (is_ink & is_light)


def mark(const byte[:, ::1] plane, byte least, const byte[:, ::1] other_spread=None):
    """Return the ink, and the spread: the mean distance from the local mean around each pixel.

    A pixel is DARK or LIGHT if it is a third of the spread, and `least`, away from the local mean. Nothing is
    marked where the spread is under two thirds of `other_spread`, which has the shape of `plane`.
    """
    cdef int height = plane.shape[0], width = plane.shape[1]
    if other_spread is not None and (other_spread.shape[0] != height or other_spread.shape[1] != width):
        raise ValueError("the plane and the other spread differ in shape")
    result = np.empty((3, height, width), np.uint8)
    cdef byte[:, :, ::1] planes = result
    cdef word[::1] sums = np.empty(3 * (width + 2 * RADIUS), np.uint16)
    cdef byte* ink = &planes[0, 0, 0]
    cdef byte* spread = &planes[1, 0, 0]
    cdef byte* mean = &planes[2, 0, 0]
    cdef const byte* versus = spread
    if other_spread is not None:
        versus = &other_spread[0, 0]
    with nogil:
        box(&plane[0, 0], mean, width, height, &sums[0])
        distance(&plane[0, 0], mean, ink, width * height)
        box(ink, spread, width, height, &sums[0])
        mark_pixels(&plane[0, 0], mean, spread, versus, least, ink, width * height)
    return result[0], result[1]
