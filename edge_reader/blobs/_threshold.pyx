"""Marks the pixels that stand out from their surroundings."""

from ..simd cimport vectorised

import numpy as np

ctypedef unsigned char byte


cdef vectorised mark_pixels(
    const byte* plane, const byte* mean, const byte* spread, const byte* rival, byte least, byte* ink,
    Py_ssize_t count,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef short margin, step
    for i in range(count):
        margin = max(<short>((<unsigned short>(spread[i] * 85)) >> 8), <short>least)
        step = plane[i] - mean[i]
        ink[i] = ((step < -margin) | ((step > margin) << 1)) * (spread[i] >= rival[i])


def mark(
    const byte[:, ::1] plane, const byte[:, ::1] mean, const byte[:, ::1] spread, const byte[:, ::1] rival,
    byte least,
):
    """DARK or LIGHT where `plane` is a third of `spread`, and `least`, away from `mean`.

    Nothing is marked where `rival` is above `spread`. All four have one shape.
    """
    result = np.empty((plane.shape[0], plane.shape[1]), np.uint8)
    cdef byte[:, ::1] ink = result
    with nogil:
        mark_pixels(
            &plane[0, 0], &mean[0, 0], &spread[0, 0], &rival[0, 0], least, &ink[0, 0],
            plane.shape[0] * plane.shape[1],
        )
    return result
