"""Finds each line's neighbours as a cell of a table: the one after it, and the one below it.

Distances are in line heights: the larger of the two, for a pair of lines. Slopes are tangents.
"""

from libc.math cimport INFINITY, fabs

from ._outlines cimport Outline, Outlines, Point, gap_between, on_rim, unit
from ._surface cimport MOST_DRIFT, SAME_COLOUR, Colour, Surface, colour_at, commonest, difference, surface_of

import numpy as np

cdef enum:
    ROUNDS = 2  # The cells that one round pairs show the slope of the rows to the next.
    GROUND_POINTS = 8  # on a line's rim
    PATH_SAMPLES = 16

cdef double MOST_GAP = 24, MOST_OVERLAP = 0.6  # along a row
cdef double MOST_OFFSET = 0.6  # across a row, between two centres
cdef double MOST_RATIO = 2.6  # of two heights
cdef double MOST_SLOPE = 0.45  # of one line against another
cdef double FIELD_ALONG = 16, FIELD_ACROSS = 8  # the reach of the lines that show a row's slope
cdef double SURE_LENGTH = 12  # A longer stretch shows its slope no better, since paper bends.
cdef double STIFFNESS = 40  # How much evidence it takes to believe that rows fan out.
cdef double SLOPE_SCATTER = 0.05  # A slope that is much further than this from the fitted one is an outlier.
cdef double COLUMN_REACH = 4
cdef double CLOSE = 2  # Cells this near each other may differ in colour.
cdef double LEAST_BARE = 0.75  # of the way between two cells


cdef inline bint runs_with(const Outline* own, const Outline* other) noexcept nogil:
    cdef Point turn = other.axis * own.axis.conjugate()
    return own.is_vertical == other.is_vertical and fabs(turn.imag) <= MOST_SLOPE * turn.real


cdef inline bint is_like(const Outline* own, const Outline* other) noexcept nogil:
    return runs_with(own, other) and max(own.height, other.height) <= MOST_RATIO * min(own.height, other.height)


cdef Point fit_axis(Outlines lines, int index, const Point* stretches, Point guess, double scatter) noexcept nogil:
    """The direction of a line's row. A short line shows it poorly, so the lines round it have a say.

    Under perspective, the slope changes evenly from row to row. So this is a weighted straight-line fit of
    the slopes of the `stretches` against their offset across the rows. A line's stretch is its own
    length, or the step to its next cell once that is known.
    """
    cdef const Outline* own = &lines.at[index]
    cdef int count = lines.find_near(own, FIELD_ALONG, FIELD_ACROSS), other, k
    cdef double total = 0, offsets = 0, squares = STIFFNESS, slopes = 0, products = 0, weight, slope, offset
    cdef Point place, stretch
    for k in range(count + 1):
        other = lines.found[k] if k < count else index
        stretch = stretches[other] * guess.conjugate()
        if not (runs_with(own, &lines.at[other]) and stretch.real > 0):
            continue
        place = (lines.at[other].centre - own.centre) * guess.conjugate() * (1 / own.height)
        slope, offset = stretch.imag / stretch.real, place.imag
        weight = min(stretch.real, SURE_LENGTH) ** 2 / (1 + (slope / scatter) ** 2)
        weight /= (1 + (2 * place.real / FIELD_ALONG) ** 2 + (2 * offset / FIELD_ACROSS) ** 2) ** 2
        total, offsets, squares = total + weight, offsets + weight * offset, squares + weight * offset * offset
        slopes, products = slopes + weight * slope, products + weight * offset * slope
    if not total > 0:
        return guess
    return guess * unit(1 + 1j * ((squares * slopes - offsets * products) / (squares * total - offsets * offsets)))


cdef inline Point step_to(Outlines lines, int own, int other, const Point* axes, int way) noexcept nogil:
    """The gap along the row in `way`, which is 1 or -1, and the offset across it. Infinite if not in the row."""
    cdef const Outline* a = &lines.at[own]
    cdef const Outline* b = &lines.at[other]
    if not is_like(a, b):
        return INFINITY
    cdef double height = max(a.height, b.height)
    cdef Point step = (b.centre - a.centre) * unit(axes[own] + axes[other]).conjugate() * way
    cdef double gap = (step.real - (a.length + b.length) / 2) / height, offset = fabs(step.imag) / height
    if step.real > 0 and -MOST_OVERLAP <= gap <= MOST_GAP and offset <= MOST_OFFSET:
        return gap + 1j * offset
    return INFINITY


cdef int find_next(Outlines lines, int own, const Point* axes, int way) noexcept nogil:
    """The best aligned line in the nearest column that has one in this row, or -1."""
    cdef int count = lines.find_near(&lines.at[own], MOST_GAP, 1 + MOST_GAP * SLOPE_SCATTER)
    cdef int best = -1, kept = 0, other, k
    cdef double column_end = INFINITY, least = INFINITY
    cdef Point step
    for k in range(count):
        other = lines.found[k]
        step = step_to(lines, own, other, axes, way)
        if step.real < INFINITY:
            column_end = min(column_end, step.real + lines.at[other].length / lines.at[other].height / 2)
            lines.found[kept] = other
            kept += 1
    for k in range(kept):
        step = step_to(lines, own, lines.found[k], axes, way)
        if step.real <= column_end and step.imag < least:
            best, least = lines.found[k], step.imag
    return best


def find_following(Outlines lines):
    """For each line, the index of the next one along its row, or -1. No two have the same next line."""
    result = np.empty(lines.count, np.intc)
    cdef int[::1] following = result
    cdef Point[:, ::1] room = np.empty((2, lines.count + 1), np.complex128)
    cdef Point* axes = &room[0, 0]
    cdef Point* stretches = &room[1, 0]
    cdef int own, other, turn
    with nogil:
        for own in range(lines.count):
            axes[own] = lines.at[own].axis
            stretches[own] = axes[own] * (lines.at[own].length / lines.at[own].height)
        for turn in range(ROUNDS):
            for own in range(lines.count):
                axes[own] = fit_axis(lines, own, stretches, axes[own], SLOPE_SCATTER if turn else MOST_SLOPE)
            for own in range(lines.count):
                other = find_next(lines, own, axes, 1)
                following[own] = other if other >= 0 and find_next(lines, other, axes, -1) == own else -1
                if following[own] >= 0:
                    stretches[own] = (lines.at[other].centre - lines.at[own].centre) * (1 / lines.at[own].height)
    return result.tolist()


def find_columns(Outlines lines, indices):
    """Among some of the lines, the pairs that stand one above the other, each with whether they are close."""
    cdef set members = set(indices)
    cdef const Outline* own
    cdef const Outline* other
    cdef Point gap
    pairs = []
    for index in indices:
        own = lines.get(index)
        for k in range(lines.find_near(own, 0, COLUMN_REACH)):
            other = &lines.at[lines.found[k]]
            if other > own and is_like(own, other) and lines.found[k] in members:
                gap = gap_between(own, other) * (1 / max(own.height, other.height))
                if gap.real < 0 and gap.imag <= COLUMN_REACH:
                    pairs.append((index, lines.found[k], gap.imag <= CLOSE))
    return pairs


def passes_column(Outlines lines, int index, int following, set column):
    """Whether the way from a cell's start to the next cell passes over or under one of the lines in `column`."""
    cdef const Outline* own = lines.get(index)
    cdef double end = own.length / 2 + gap_between(own, lines.get(following)).real
    cdef Point place
    for k in range(lines.find_near(own, end / own.height, COLUMN_REACH)):
        place = (lines.at[lines.found[k]].centre - own.centre) * own.axis.conjugate()
        if -own.length / 2 < place.real < end and fabs(place.imag) <= COLUMN_REACH * own.height:
            if lines.found[k] in column:
                return True
    return False


cdef Colour ground_of(const Surface* surface, const Outline* line) noexcept nogil:
    cdef Colour[GROUND_POINTS] colours
    cdef int k
    for k in range(GROUND_POINTS):
        colours[k] = colour_at(surface, on_rim(line, k // 2, 0.25 + 0.5 * (k % 2)))
    return commonest(colours, GROUND_POINTS)


cdef bint is_bare_between(const Surface* surface, const Outline* own, const Outline* other) noexcept nogil:
    """Whether one colour runs from a cell to the next: through the middle, or above or below leader dots."""
    cdef Colour first = ground_of(surface, own), last = ground_of(surface, other), here
    cdef Point start = own.centre + own.axis * (own.length / 2), end = other.centre - other.axis * (other.length / 2)
    cdef Point aside = 0.4j * own.axis * own.height
    cdef int bare = 0, k, path
    for k in range(PATH_SAMPLES):
        for path in range(-1, 2):
            here = colour_at(surface, start + (end - start) * ((k + 0.5) / PATH_SAMPLES) + aside * path)
            if min(difference(here, first), difference(here, last)) <= SAME_COLOUR:
                bare += 1
                break
    return difference(first, last) <= MOST_DRIFT and bare >= LEAST_BARE * PATH_SAMPLES


def share_board(Outlines lines, picture, pairs):
    """For each pair of a cell and the next, whether they may be on one board. Thin rules do not part them."""
    cdef Surface surface = surface_of(picture)
    cdef const Outline* own
    cdef const Outline* other
    verdicts = []
    for first, second in pairs:
        own, other = lines.get(first), lines.get(second)
        verdicts.append(
            gap_between(own, other).real <= CLOSE * max(own.height, other.height)
            or surface.pixels != NULL and is_bare_between(&surface, own, other)
        )
    return verdicts
