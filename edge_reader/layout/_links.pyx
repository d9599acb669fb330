"""Links two lines when they are near, aligned, and joined by bare board.

Distances are in line heights: the geometric mean of the two, for a pair of lines.
"""

from libc.math cimport M_PI, cos, sqrt

from ._outlines cimport Outline, Outlines, Point, gap_between, on_rim, size, within
from ._surface cimport MOST_DRIFT, MOST_STEP, SAME_COLOUR, Colour, Surface, colour_at, difference, surface_of

import numpy as np

cdef enum:
    NEIGHBOURS = 8  # of each line, which bounds the work on a page of print
    RIM_POINTS = 6  # on each side of a quad
    PATHS = 6  # between two lines
    LEAST_CLEAR = 2  # of those paths. The rest may cross a shadow's edge, a bolt or an arrow.
    PATH_SAMPLES = 16
    PATCH_COLUMNS = 6
    PATCH_ROWS = 3

cdef double REACH_ALONG = 6.0, REACH_ACROSS = 2.0
cdef double MOST_TURN = 25 * M_PI / 180  # Perspective fans out the lines of one board.
cdef double PATCH_LENGTH = 0.9, PATCH_HEIGHT = 0.4
# This much of the patch inside each line has the path's colour, or the path runs over the wall behind.
cdef double LEAST_SHARE = 0.2
# A number no longer than this may stand in a ring or on a disc, which no path gets through.
cdef double BADGE_LENGTH = 1.6, BADGE_REACH = 1.5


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


cdef inline Point clear_gap(const Outline* own, const Outline* other) noexcept nogil:
    """In line heights, and 0 in a direction in which the two overlap."""
    cdef Point gap = gap_between(own, other)
    return (max(gap.real, 0) + 1j * max(gap.imag, 0)) * (1 / sqrt(own.height * other.height))


cdef int find_neighbours(Outlines lines, const Outline* own, int* nearest) noexcept nogil:
    """The nearest few lines that run along this one or square to it, nearest first."""
    cdef double[NEIGHBOURS] reaches
    cdef const Outline* other
    cdef Point turn
    cdef double reach, least_cosine = cos(4 * MOST_TURN)
    cdef int count = 0, k
    for k in range(lines.find_near(own, REACH_ALONG, REACH_ACROSS)):
        other = &lines.at[lines.found[k]]
        reach, turn = reach_of(clear_gap(own, other)), other.axis * own.axis.conjugate()
        if reach <= 1 and (turn * turn * turn * turn).real >= least_cosine:
            count = keep_least(reach, lines.found[k], reaches, nearest, count, NEIGHBOURS)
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
    cdef int count = 0, k
    for k in range(4 * RIM_POINTS):
        all_starts[k] = on_rim(own, k // RIM_POINTS, k % RIM_POINTS / <double>RIM_POINTS)
        all_ends[k] = nearest_on(other.rim, all_starts[k])
        count = keep_least(size(all_ends[k] - all_starts[k]), k, lengths, shortest, count, PATHS)
    for k in range(PATHS):
        starts[k], ends[k] = all_starts[shortest[k]], all_ends[shortest[k]]


cdef bint shows_between_letters(const Surface* surface, const Outline* line, Point tip, Colour board) noexcept nogil:
    """Whether the board's colour shows in a patch of the line, beside a point of its rim."""
    cdef double reach = max(line.length - line.height, 0) / 2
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


cdef bint are_joined(const Surface* surface, const Outline* own, const Outline* other) noexcept nogil:
    cdef Point[PATHS] starts, ends
    cdef int clear = 0, k
    find_paths(own, other, starts, ends)
    if not reach_of((ends[0] - starts[0]) * own.axis.conjugate()) <= sqrt(own.height * other.height):
        return False
    for k in range(PATHS):
        clear += surface.pixels == NULL or is_clear(surface, own, other, starts[k], ends[k])
        if clear == LEAST_CLEAR:
            return True
    return False


cdef inline int root_of(int* parents, int line) noexcept nogil:
    while parents[line] != line:
        parents[line] = parents[parents[line]]
        line = parents[line]
    return line


cdef void link(Outlines lines, int index, bint is_number, const Surface* surface, int* parents) noexcept nogil:
    """Join a line's sign to those of its neighbours. A pair that shares one already costs nothing."""
    cdef const Outline* own = &lines.at[index]
    cdef int[NEIGHBOURS] nearest
    cdef int count = find_neighbours(lines, own, nearest), other, k
    cdef bint is_linked = False
    for k in range(count):
        other = nearest[k]
        if root_of(parents, index) == root_of(parents, other) or are_joined(surface, own, &lines.at[other]):
            parents[root_of(parents, index)], is_linked = root_of(parents, other), True
    if is_linked or not is_number or size(own.corners[1] - own.corners[0]) > BADGE_LENGTH * own.height:
        return
    for k in range(count):
        other = nearest[k]
        if size(clear_gap(own, &lines.at[other])) <= BADGE_REACH:
            parents[root_of(parents, index)] = root_of(parents, other)
            return


cdef list groups_of(int* parents, int count):
    groups = {}
    for line in range(count):
        groups.setdefault(root_of(parents, line), []).append(line)
    return list(groups.values())


def link_lines(Outlines lines, is_number, picture):
    """The indices of each sign's lines. If `picture` is None, nearness and angle alone decide."""
    cdef Surface surface = surface_of(picture)
    cdef const unsigned char[::1] numbers = bytes(is_number)
    cdef int[::1] parents = np.arange(lines.count, dtype=np.intc)
    cdef int line
    with nogil:
        for line in range(min(lines.count, numbers.shape[0])):
            link(lines, line, numbers[line], &surface, &parents[0])
    return groups_of(&parents[0], lines.count)


def join_groups(groups, pairs):
    """Groups that hold each index from 0 once, joined wherever a pair of indices lies in two of them."""
    parents = np.arange(sum(map(len, groups)), dtype=np.intc)
    for group in groups:
        parents[list(group)] = group[0]
    cdef int[::1] view = parents
    for first, second in pairs:
        view[root_of(&view[0], parents[first])] = root_of(&view[0], parents[second])
    return groups_of(&view[0], len(parents))
