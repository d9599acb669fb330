# One row of each table that several stages share. This is their only definition: NumPy sees each struct as
# a dtype with the same fields (see tables.py).

from libc.math cimport atan2f, cosf, sinf

cdef enum:
    DIRECTIONS = 16
    DOWN = DIRECTIONS // 4  # The directions run clockwise from the right.

# The ink of one row of a component, from column `start` to just before `stop`.
cdef struct Run:
    int y, start, stop

# A connected component, in the pixels of its own level.
cdef struct Component:
    int left, top, right, bottom, area
    int links  # Pairs of its runs that touch.
    int shared  # Its pixels that have ink above them.
    int first_run, runs  # Its part of the table of runs.
    int level, plane, polarity

# What is measured of a component, in the pixels of level 0 and in grey levels.
cdef struct Properties:
    float x, y, size, stroke
    float contrast, ink_spread, ground_spread  # In the plane that it was found in.
    float ink[3]  # The mean of each plane.
    float ground[3]
    float reach[DIRECTIONS]  # How far it extends from its centre in each direction.

# The shape of a line, in the pixels of level 0 and in radians.
cdef struct Band:
    float x, y, angle, length, height
    float taper  # The height gained for each pixel along.

# A band's own coordinates: `along` is the reading direction, and `across` runs from its top to its base.
cdef struct Frame:
    float x, y, dx, dy, length, height

# A direction between two of a blob's stored ones.
cdef struct Bearing:
    int before, after
    float share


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


cdef inline float clamp(float value, float least, float most) noexcept nogil:
    """NaN becomes `least`, so the result is always safe to use as an index."""
    value = value if value > least else least
    return value if value < most else most


cdef inline Bearing bearing(float dx, float dy) noexcept nogil:
    cdef float turn = atan2f(dy, dx) * <float>(DIRECTIONS / 6.283185307) + DIRECTIONS
    cdef int before = <int>turn
    return Bearing(before % DIRECTIONS, (before + 1) % DIRECTIONS, turn - before)


cdef inline float reach(const Properties* blob, Bearing towards, int quarter_turns) noexcept nogil:
    """How far a blob extends from its centre, in a direction turned clockwise from `towards`."""
    cdef int turn = quarter_turns * (DIRECTIONS // 4)
    cdef float before = blob.reach[(towards.before + turn) & (DIRECTIONS - 1)]
    return before + towards.share * (blob.reach[(towards.after + turn) & (DIRECTIONS - 1)] - before)
