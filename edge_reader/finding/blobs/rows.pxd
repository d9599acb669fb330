# One row of each array of the Blobs table, as kernels see it. table.py names the same columns.

from libc.math cimport atan2f

cdef enum:
    DIRECTIONS = 16

cdef struct Facts:
    int left, top, right, bottom, area, links, shared, first_run, runs, level, plane, polarity

cdef struct Run:
    int y, start, stop

cdef struct Looks:
    float x, y, size, stroke, contrast, ink_spread, ground_spread
    float ink[3]
    float ground[3]
    float reach[DIRECTIONS]

cdef struct Bearing:
    int before, after
    float share


cdef inline Bearing bearing(float dx, float dy) noexcept nogil:
    """Where a direction falls among the stored ones."""
    cdef float turn = atan2f(dy, dx) * <float>(DIRECTIONS / 6.283185307) + DIRECTIONS
    cdef int before = <int>turn
    return Bearing(before % DIRECTIONS, (before + 1) % DIRECTIONS, turn - before)


cdef inline float reach(const Looks* blob, Bearing towards, int quarter_turns) noexcept nogil:
    """How far a blob extends from its centre, in a direction turned clockwise from `towards`."""
    cdef int turn = quarter_turns * (DIRECTIONS // 4)
    cdef float before = blob.reach[(towards.before + turn) & (DIRECTIONS - 1)]
    return before + towards.share * (blob.reach[(towards.after + turn) & (DIRECTIONS - 1)] - before)
