# The verifier's view of a band. strips.py describes it.

from .._tables cimport Band, clamp

cdef enum:
    ROWS = 32
    ROWS_PER_HEIGHT = 18
    PIXELS_PER_HEIGHT = 16  # along the strip
    STRIDE = 4  # pixels a column
    UPRIGHT_LEVEL = 192  # the steepness of an upright band; that of a level one is 128
    LONGEST = 120  # heights


cdef inline int columns_of(const Band* band, float margin) noexcept nogil:
    """With `margin` heights at both ends, and a blank column to part the strip from the next."""
    cdef float heights = clamp(band.length / band.height, 0, LONGEST) + 2 * clamp(margin, 0, 10 * LONGEST)
    return <int>(heights * (PIXELS_PER_HEIGHT // STRIDE)) + 2
