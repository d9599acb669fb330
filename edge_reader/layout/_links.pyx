"""Links two lines when they are near, aligned, and joined by bare board.

Points are complex numbers here, x + iy, in the picture's full-size pixels. Distances are in line heights: the
geometric mean of the two, for a pair of lines.
"""

from libc.math cimport INFINITY, M_PI, cos, sqrt
from libc.stdlib cimport abs as whole_abs

import numpy as np

ctypedef double complex Point

cdef enum:
    NEIGHBOURS = 8  # of each line, which bounds the work on a page of print
    RIM_POINTS = 6  # on each side of a quad
    PATHS = 6  # between two lines
    LEAST_CLEAR = 2  # of those paths. The rest may cross a shadow's edge, a bolt or an arrow.
    PATH_SAMPLES = 16
    PATCH_COLUMNS = 6
    PATCH_ROWS = 3

cdef double RIM = 0.12  # outside a line's quad, where the board shows
cdef double REACH_ALONG = 6.0, REACH_ACROSS = 2.0
cdef double MOST_TURN = 25 * M_PI / 180  # Perspective fans out the lines of one board.
# Colour differences are the largest of any channel, in levels of 255.
cdef int MOST_STEP = 24  # between one sample of a path and the next
cdef int MOST_DRIFT = 60  # over a whole path, as under glare
cdef int SAME_COLOUR = 32
cdef double PATCH_LENGTH = 0.9, PATCH_HEIGHT = 0.4
# This much of the patch inside each line has the path's colour, or the path runs over the wall behind.
cdef double LEAST_SHARE = 0.2
# A number no longer than this may stand in a ring or on a disc, which no path gets through.
cdef double BADGE_LENGTH = 1.6, BADGE_REACH = 1.5

cdef struct Outline:
    Point corners[4]
    Point rim[4]
    Point centre, axis  # The axis is the direction of reading.
    double height

cdef struct Box:
    double left, right, top, bottom

cdef struct Colour:
    int channels[3]

cdef struct Surface:
    const unsigned char* pixels
    Py_ssize_t width, height, depth
    Py_ssize_t steps[3]  # in bytes: of a row, a pixel and a channel
    double x_scale, y_scale  # from the full size to these pixels


cdef inline double size(Point p) noexcept nogil:
    return sqrt(p.real * p.real + p.imag * p.imag)


cdef inline Point unit(Point p) noexcept nogil:
    return p * (1 / size(p)) if size(p) else 1


cdef inline double within(double value, double least, double most) noexcept nogil:
    """NaN becomes `least`, so the result is always safe to use as an index."""
    return min(value, most) if value > least else least


cdef void trace(const Point* corners, bint is_vertical, Outline* out) noexcept nogil:
    cdef Point rightwards = (corners[1] - corners[0] + corners[2] - corners[3]) * 0.5
    cdef Point downwards = (corners[2] - corners[1] + corners[3] - corners[0]) * 0.5
    cdef int k
    out.axis = unit(downwards if is_vertical else rightwards)
    out.height = max(size(rightwards if is_vertical else downwards), 1)
    out.centre = (corners[0] + corners[1] + corners[2] + corners[3]) * 0.25
    for k in range(4):
        out.corners[k] = corners[k]
        out.rim[k] = corners[k] + RIM * out.height * (
            unit(corners[k] - corners[(k + 3) % 4]) - unit(corners[(k + 1) % 4] - corners[k])
        )


cdef inline Box box_along(const Outline* line, Point axis) noexcept nogil:
    cdef Box box = Box(INFINITY, -INFINITY, INFINITY, -INFINITY)
    cdef Point p
    cdef int k
    for k in range(4):
        p = line.corners[k] * axis.conjugate()
        box = Box(min(box.left, p.real), max(box.right, p.real), min(box.top, p.imag), max(box.bottom, p.imag))
    return box


cdef inline double reach_of(Point gap) noexcept nogil:
    """1 at the furthest that two lines of a sign lie apart."""
    return size(gap.real / REACH_ALONG + 1j * (gap.imag / REACH_ACROSS))


cdef inline int keep_least(double value, int index, double* values, int* indices, int count, int most) noexcept nogil:
    """Add to a sorted list of `count` values, which keeps its `most` lowest. Returns its new length."""
    cdef int place = count
    while place and values[place - 1] > value:
        if place < most:
            values[place], indices[place] = values[place - 1], indices[place - 1]
        place -= 1
    if place < most:
        values[place], indices[place] = value, index
    return min(count + 1, most)


cdef int find_neighbours(const Outline* lines, int total, int own, int* nearest) noexcept nogil:
    """The nearest few lines that run along this one or square to it, nearest first."""
    cdef double[NEIGHBOURS] reaches
    cdef Box ours = box_along(&lines[own], lines[own].axis), theirs
    cdef Point turn, gap
    cdef double reach, least_cosine = cos(4 * MOST_TURN)
    cdef int count = 0, other
    for other in range(total):
        theirs = box_along(&lines[other], lines[own].axis)
        gap = max(theirs.left - ours.right, ours.left - theirs.right, 0) + 1j * max(
            theirs.top - ours.bottom, ours.top - theirs.bottom, 0
        )
        reach = reach_of(gap) / sqrt(lines[own].height * lines[other].height)
        turn = lines[other].axis * lines[own].axis.conjugate()
        if other != own and reach <= 1 and (turn * turn * turn * turn).real >= least_cosine:
            count = keep_least(reach, other, reaches, nearest, count, NEIGHBOURS)
    return count


cdef Point nearest_on(const Point* quad, Point p) noexcept nogil:
    cdef Point side, foot, best = quad[0]
    cdef double share
    cdef int k
    for k in range(4):
        side = quad[(k + 1) % 4] - quad[k]
        share = ((p - quad[k]) * side.conjugate()).real / max((side * side.conjugate()).real, 1e-9)
        foot = quad[k] + side * within(share, 0, 1)
        best = foot if size(foot - p) < size(best - p) else best
    return best


cdef void find_paths(const Outline* own, const Outline* other, Point* starts, Point* ends) noexcept nogil:
    """The shortest PATHS from one rim to the other, the shortest first."""
    cdef Point[4 * RIM_POINTS] all_starts, all_ends
    cdef double[PATHS] lengths
    cdef int[PATHS] shortest
    cdef int count = 0, k, side
    for k in range(4 * RIM_POINTS):
        side = k // RIM_POINTS
        all_starts[k] = own.rim[side] + (own.rim[(side + 1) % 4] - own.rim[side]) * (k % RIM_POINTS / <double>RIM_POINTS)
        all_ends[k] = nearest_on(other.rim, all_starts[k])
        count = keep_least(size(all_ends[k] - all_starts[k]), k, lengths, shortest, count, PATHS)
    for k in range(PATHS):
        starts[k], ends[k] = all_starts[shortest[k]], all_ends[shortest[k]]


cdef Colour colour_at(const Surface* surface, Point p) noexcept nogil:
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


cdef bint shows_between_letters(const Surface* surface, const Outline* line, Point tip, Colour board) noexcept nogil:
    """Whether the board's colour shows in a patch of the line, beside a point of its rim."""
    cdef double reach = max(box_along(line, line.axis).right - (line.centre * line.axis.conjugate()).real - line.height / 2, 0)
    cdef Point local = (tip - line.centre) * line.axis.conjugate(), spot
    local = within(local.real, -reach, reach) + 1j * within(local.imag, -line.height / 4, line.height / 4)
    cdef int alike = 0, row, column
    for row in range(PATCH_ROWS):
        for column in range(PATCH_COLUMNS):
            spot = PATCH_LENGTH * (column / (PATCH_COLUMNS - 1.0) - 0.5) + 1j * (PATCH_HEIGHT * (row / (PATCH_ROWS - 1.0) - 0.5))
            alike += difference(colour_at(surface, line.centre + line.axis * (local + line.height * spot)), board) <= SAME_COLOUR
    return alike >= LEAST_SHARE * PATCH_ROWS * PATCH_COLUMNS


cdef bint is_clear(const Surface* surface, const Outline* own, const Outline* other, Point start, Point end) noexcept nogil:
    """Whether a path runs over one surface, which also shows between the letters at both of its ends."""
    cdef Colour first = colour_at(surface, start), last = first, lowest = first, highest = first, here
    cdef int k, c
    for k in range(1, PATH_SAMPLES):
        here = colour_at(surface, start + (end - start) * (k / (PATH_SAMPLES - 1.0)))
        if difference(here, last) > MOST_STEP:
            return False
        last = here
        for c in range(3):
            lowest.channels[c] = min(lowest.channels[c], here.channels[c])
            highest.channels[c] = max(highest.channels[c], here.channels[c])
    return (
        difference(lowest, highest) <= MOST_DRIFT
        and shows_between_letters(surface, own, start, first) and shows_between_letters(surface, other, end, last)
    )


cdef int link(
    const Outline* lines, int total, int own, bint is_number, const Surface* surface, int* linked
) noexcept nogil:
    cdef int[NEIGHBOURS] nearest
    cdef Point[PATHS] starts, ends
    cdef Point gap
    cdef int count = 0, beside = -1, clear, other, n, k
    for n in range(find_neighbours(lines, total, own, nearest)):
        other = nearest[n]
        find_paths(&lines[own], &lines[other], starts, ends)
        gap = (ends[0] - starts[0]) * lines[own].axis.conjugate() * (1 / sqrt(lines[own].height * lines[other].height))
        if beside < 0 and size(gap) <= BADGE_REACH:
            beside = other
        if not reach_of(gap) <= 1:
            continue
        clear = 0
        for k in range(PATHS):
            clear += surface == NULL or is_clear(surface, &lines[own], &lines[other], starts[k], ends[k])
            if clear == LEAST_CLEAR:
                linked[count] = other
                count += 1
                break
    cdef bint is_badge = is_number and size(lines[own].corners[1] - lines[own].corners[0]) <= BADGE_LENGTH * lines[own].height
    if is_badge and not count and beside >= 0:
        linked[0], count = beside, 1
    return count


def find_links(quads, is_vertical, is_number, const unsigned char[:, :, :] pixels, double width, double height):
    """Pairs of indices. `pixels` show a picture of that full size; if None, nearness and angle alone decide."""
    cdef const Point[:, ::1] corners = np.array(quads, np.float64).reshape(-1, 8).view(np.complex128)
    cdef int total = corners.shape[0], own, count, k
    cdef bytearray room = bytearray(total * sizeof(Outline))
    cdef Outline* lines = <Outline*><char*>room
    for own in range(total):
        trace(&corners[own, 0], is_vertical[own], &lines[own])
    cdef Surface surface
    cdef bint has_surface = pixels is not None and min(pixels.shape[0], pixels.shape[1]) > 1 and pixels.shape[2]
    if has_surface:
        surface.pixels, surface.depth = &pixels[0, 0, 0], pixels.shape[2]
        surface.height, surface.width = pixels.shape[0], pixels.shape[1]
        surface.x_scale, surface.y_scale = surface.width / width, surface.height / height
        for k in range(3):
            surface.steps[k] = pixels.strides[k]
    cdef int[NEIGHBOURS] linked
    cdef bint number
    links = []
    for own in range(total):
        number = is_number[own]
        with nogil:
            count = link(lines, total, own, number, &surface if has_surface else NULL, linked)
        links += [(own, linked[k]) for k in range(count)]
    return links
