cdef enum:
    MOST_LEVELS = 8

cdef struct Plane:
    const unsigned char* pixels
    int width
    int height


cdef class Planes:
    cdef Plane at[MOST_LEVELS][3]
    cdef int count
    cdef object levels


cdef inline int pixel(const Plane* plane, int x, int y) noexcept nogil:
    """The nearest pixel that exists."""
    return plane.pixels[min(max(y, 0), plane.height - 1) * plane.width + min(max(x, 0), plane.width - 1)]
