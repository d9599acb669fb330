# One row of a table of bands, as kernels see it. See bands.py.

from libc.math cimport cosf, sinf

cdef struct Band:
    float x, y, angle, length, height, taper

cdef struct Frame:
    float x, y, dx, dy, length, height


cdef inline Frame frame_of(const Band* band) noexcept nogil:
    return Frame(band.x, band.y, cosf(band.angle), sinf(band.angle), band.length, band.height)


cdef inline float along(const Frame* frame, float x, float y) noexcept nogil:
    return (x - frame.x) * frame.dx + (y - frame.y) * frame.dy


cdef inline float across(const Frame* frame, float x, float y) noexcept nogil:
    return (y - frame.y) * frame.dx - (x - frame.x) * frame.dy


cdef inline void shift(Frame* frame, float forwards, float downwards) noexcept nogil:
    frame.x += forwards * frame.dx - downwards * frame.dy
    frame.y += forwards * frame.dy + downwards * frame.dx


cdef inline float shared(float start, float end, float other_start, float other_end) noexcept nogil:
    """The length that two intervals share. Negative: the gap between them."""
    return min(end, other_end) - max(start, other_start)
