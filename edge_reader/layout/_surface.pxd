# A picture's colours, looked up at points in its full-size pixels.

from libc.stdlib cimport abs as whole_abs

from ._outlines cimport Point, within

# Colour differences are the largest of any channel, in levels of 255.
cdef enum:
    MOST_STEP = 24  # between neighbouring samples of one board
    SAME_COLOUR = 32
    MOST_DRIFT = 60  # over a stretch of one board, as under glare

cdef struct Colour:
    int channels[3]

cdef struct Surface:
    const unsigned char* pixels  # NULL where there is no picture.
    Py_ssize_t width, height, depth
    Py_ssize_t steps[3]  # in bytes: of a row, a pixel and a channel
    double x_scale, y_scale  # from the full size to these pixels


cdef inline Surface surface_of(picture) except *:
    """It is valid for as long as the picture lives."""
    cdef Surface surface
    surface.pixels = NULL
    if picture is None or min(picture.pixels.shape[:2]) < 2:
        return surface
    cdef const unsigned char[:, :, :] pixels = picture.pixels if picture.pixels.ndim == 3 else picture.pixels[..., None]
    surface.pixels, surface.depth = &pixels[0, 0, 0], pixels.shape[2]
    surface.height, surface.width = pixels.shape[0], pixels.shape[1]
    surface.x_scale, surface.y_scale = surface.width / <double>picture.width, surface.height / <double>picture.height
    for k in range(3):
        surface.steps[k] = pixels.strides[k]
    return surface


cdef inline Colour colour_at(const Surface* surface, Point p) noexcept nogil:
    """The mean of four pixels, against noise."""
    cdef Py_ssize_t x = <Py_ssize_t>within(p.real * surface.x_scale, 1, surface.width - 1)
    cdef Py_ssize_t y = <Py_ssize_t>within(p.imag * surface.y_scale, 1, surface.height - 1)
    cdef Py_ssize_t up = surface.steps[0], back = surface.steps[1]
    cdef const unsigned char* at
    cdef Colour colour
    cdef Py_ssize_t c
    for c in range(3):
        at = surface.pixels + y * up + x * back + min(c, surface.depth - 1) * surface.steps[2]
        colour.channels[c] = (at[0] + at[-back] + at[-up] + at[-up - back]) // 4
    return colour


cdef inline int difference(Colour a, Colour b) noexcept nogil:
    cdef int most = 0, c
    for c in range(3):
        most = max(most, whole_abs(a.channels[c] - b.channels[c]))
    return most


cdef inline Colour commonest(const Colour* colours, int count) noexcept nogil:
    """The colour that differs least from all the others: their medoid."""
    cdef int best = 0, least = 256 * count, total, k, other
    for k in range(count):
        total = 0
        for other in range(count):
            total += difference(colours[k], colours[other])
        if total < least:
            best, least = k, total
    return colours[best]
