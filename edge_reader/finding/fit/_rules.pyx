"""Finds painted rules that cross lines of text. Distances are in line heights."""

from libc.math cimport fabsf

from .._planes cimport Plane, Planes, pixel
from .._tables cimport Band, Frame, clamp, frame_of

cdef float REACH = 0.75  # A rule runs this far to each side of the line's middle, which no letter does.
cdef float CORE = 0.35  # The same for the part of a line in which ink is looked for.
cdef float NEAR = 0.13, FAR = 0.22  # The ground is bare at these distances to each side of a rule.
cdef float STEP = 1 / 64.0
cdef float FINEST_STRIDE = 0.7  # pixels, along a line that is too low for STEP to reach another one
cdef int WAVER = 2  # steps by which a rule may miss a straight line
cdef float LONGEST = 400  # of a line, that is searched
cdef float INK = 0.4  # of a line's range of brightness: what a rule or a letter differs by from the ground
cdef float LEAST_CONTRAST = 20  # grey levels
cdef int ROWS = 8  # that are sampled to each side of the middle
cdef int SLANTS = 6  # A rule's ends may lean by this many times its waver to and fro, as on a board seen from the side.

# A line, and the plane on which it is seen.
cdef struct View:
    const Plane* plane
    Frame frame
    float taper


cdef inline float grey(const View* view, float u, float v) noexcept nogil:
    cdef const Frame* f = &view.frame
    cdef float forwards = u * f.height, downwards = v * (f.height + view.taper * forwards)
    cdef float x = f.x + forwards * f.dx - downwards * f.dy, y = f.y + forwards * f.dy + downwards * f.dx
    return pixel(view.plane, <int>(x * view.plane.across), <int>(y * view.plane.down))


cdef float contrast_of(const View* view, float half) noexcept nogil:
    cdef float u = -half, least = 255, most = 0, value
    while u < half:
        value = grey(view, u, 0)
        least, most, u = min(least, value), max(most, value), u + 4 * STEP
    return max(INK * (most - least), LEAST_CONTRAST)


cdef inline bint stands_free(const View* view, float u, float v, float ground, float rise) noexcept nogil:
    cdef int side
    for side in range(-1, 2, 2):
        if 2 * fabsf(grey(view, u + side * NEAR, v) - ground) > fabsf(rise):
            return False
        if 2 * fabsf(grey(view, u + side * FAR, v) - ground) > fabsf(rise):
            return False
    return True


cdef bint is_rule(const View* view, float u, float slant, float ground, float rise) noexcept nogil:
    """Whether a straight stroke, about `rise` brighter than the `ground`, stands free in every row."""
    cdef float v, at
    cdef int row, k
    for row in range(-ROWS, ROWS + 1):
        v = REACH * row / ROWS
        at = u + slant * v
        for k in range(-WAVER, WAVER + 1):
            if (grey(view, at + k * STEP, v) - ground) / rise > 0.5:
                break
        else:
            return False
        if not stands_free(view, at, v, ground, rise):
            return False
    return True


cdef float next_ink(const View* view, float u, float end, float ground, float contrast) noexcept nogil:
    """Where the ink begins on the way from `u` to `end`."""
    cdef float step = STEP if end > 0 else -STEP
    cdef int row
    while (end - u) * step > 0:
        for row in range(-ROWS, ROWS + 1):
            if fabsf(grey(view, u, CORE * row / ROWS) - ground) > contrast:
                return u
        u += step
    return end


def find_rules(Planes planes, const Band[::1] bands):
    """For each rule: its band, and where the text stops and starts again.

    Those two are from the band's centre, and at its end if there is no text on that side.
    A band's rules come together, in reading order.
    """
    cdef View view
    cdef float u, stride, half, ground, rise, contrast, stop, start
    cdef int i, slant
    found = []
    with nogil:
        for i in range(bands.shape[0]):
            view = View(&planes.detail, frame_of(&bands[i]), bands[i].taper)
            half = clamp(bands[i].length / bands[i].height, 0, LONGEST) / 2
            stride = max(STEP, FINEST_STRIDE / max(bands[i].height * planes.detail.across, <float>1))
            contrast, u = contrast_of(&view, half), -half
            while u < half:
                u += stride
                ground = (grey(&view, u - FAR, 0) + grey(&view, u + FAR, 0)) / 2
                rise = grey(&view, u, 0) - ground
                if fabsf(rise) < contrast or not stands_free(&view, u, 0, ground, rise):
                    continue
                for slant in range(-SLANTS, SLANTS + 1):
                    if is_rule(&view, u, 2 * WAVER * STEP * slant / REACH, ground, rise):
                        break
                else:
                    continue
                stop = next_ink(&view, u - FAR, -half, ground, contrast)
                start = next_ink(&view, u + FAR, half, ground, contrast)
                with gil:
                    found.append((i, stop, start))
                u = max(u, start)
    return found
