cdef enum:
    MOST_LEVELS = 8

cdef enum:
    LUMA, RED, BLUE

# The polarity of ink. The ground is 0.
cdef enum:
    DARK = 1
    LIGHT = 2

cdef struct Plane:
    const unsigned char* pixels
    int width
    int height
    float across, down  # Its pixels for each one of level 0.


cdef class Planes:
    cdef Plane at[MOST_LEVELS][3]
    cdef Plane detail
    cdef int count
    cdef object arrays


cdef inline int pixel(const Plane* plane, int x, int y) noexcept nogil:
    """The nearest pixel that exists."""
    return plane.pixels[min(max(y, 0), plane.height - 1) * plane.width + min(max(x, 0), plane.width - 1)]
