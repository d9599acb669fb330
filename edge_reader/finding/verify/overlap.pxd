# When one band makes a look at another needless.

from libc.math cimport fabsf

from .._boxes cimport Box, box_of
from .._tables cimport Frame, across, along, shared


cdef inline Box reach_of(const Frame* seen, float slack) noexcept nogil:
    """A box that holds the centre of any band that `repeats` this one or `lies_in` it. `slack` is at most a half."""
    return box_of(seen, 2 * slack, 0)


cdef inline bint repeats(const Frame* band, const Frame* seen, float slack) noexcept nogil:
    """Whether a strip along `seen` shows `band` as well as its own would. `slack` is in heights."""
    cdef float cosine = band.dx * seen.dx + band.dy * seen.dy, sine = band.dy * seen.dx - band.dx * seen.dy
    cdef float offset = fabsf(across(seen, band.x, band.y))
    return (
        offset < slack * seen.height
        and fabsf(band.height - seen.height) < slack * (band.height + seen.height) / 2
        and cosine > 1 - slack / 6
        and offset + fabsf(sine) * band.length / 2 < <float>1.5 * slack * seen.height
        and fabsf(along(seen, band.x, band.y)) + (band.length - seen.length) / 2 < 2 * slack * seen.height
    )


cdef inline bint lies_in(const Frame* band, const Frame* line) noexcept nogil:
    """Whether most of `band` is inside `line`."""
    cdef float inside_along = 0.8, inside_across = 0.65  # the shares that count as most
    cdef float v = across(line, band.x, band.y)
    if fabsf(v) > line.height / 2:
        return False
    cdef float cosine = fabsf(band.dx * line.dx + band.dy * line.dy)
    cdef float sine = fabsf(band.dy * line.dx - band.dx * line.dy)
    cdef float u = along(line, band.x, band.y)
    cdef float half_length = (cosine * band.length + sine * band.height) / 2
    cdef float half_height = (sine * band.length + cosine * band.height) / 2
    return (
        shared(u - half_length, u + half_length, -line.length / 2, line.length / 2) > 2 * inside_along * half_length
        and shared(v - half_height, v + half_height, -line.height / 2, line.height / 2) > 2 * inside_across * half_height
    )


cdef inline bint is_piece_of(const Frame* piece, const Frame* line) noexcept nogil:
    """Whether `piece` lies in `line`, runs as it does and is about as high."""
    cdef float parallel = 0.97, most_ratio = 1.4  # the cosine of the angle; between the heights
    return (
        piece.height < most_ratio * line.height and line.height < most_ratio * piece.height
        and piece.dx * line.dx + piece.dy * line.dy > parallel and lies_in(piece, line)
    )
